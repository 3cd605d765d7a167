package delta

import (
	"bytes"
	"encoding/json"
)

// Engine marks the commits that this package writes.
const Engine = "tablefs"

// Action is one line of a commit or one row of a checkpoint. Exactly one field is set.
type Action struct {
	CommitInfo *CommitInfo `json:"commitInfo,omitempty"`
	Protocol   *Protocol   `json:"protocol,omitempty"`
	Metadata   *Metadata   `json:"metaData,omitempty"`
	Remove     *Remove     `json:"remove,omitempty"`
	Add        *Add        `json:"add,omitempty"`
}

// CommitInfo says who made a commit and why. Checkpoints leave it out.
type CommitInfo struct {
	Timestamp  int64             `json:"timestamp"` // like every time in the log, in milliseconds since 1970
	Operation  string            `json:"operation"`
	Parameters map[string]string `json:"operationParameters"`
	Engine     string            `json:"engineInfo"`
}

// Protocol is what readers and writers must support.
type Protocol struct {
	MinReaderVersion int      `json:"minReaderVersion"`
	MinWriterVersion int      `json:"minWriterVersion"`
	ReaderFeatures   []string `json:"readerFeatures,omitempty"`
	WriterFeatures   []string `json:"writerFeatures,omitempty"`
}

// Metadata defines the table.
type Metadata struct {
	ID               string            `json:"id"`
	Name             string            `json:"name"`
	Format           Format            `json:"format"`
	Schema           string            `json:"schemaString"`
	PartitionColumns []string          `json:"partitionColumns"`
	Configuration    map[string]string `json:"configuration"`
	CreatedTime      int64             `json:"createdTime"`
}

// Format names the encoding of the data files.
type Format struct {
	Provider string            `json:"provider"`
	Options  map[string]string `json:"options"`
}

// Add brings a data file into the table.
type Add struct {
	Path             string            `json:"path"` // relative, and with no character that a URI escapes
	PartitionValues  map[string]string `json:"partitionValues"`
	Size             int64             `json:"size"`
	ModificationTime int64             `json:"modificationTime"`
	DataChange       bool              `json:"dataChange"`
	Stats            string            `json:"stats"`
	Tags             map[string]string `json:"tags"`
}

// Remove takes a data file out of the table. It stays as a tombstone until the file is deleted.
type Remove struct {
	Path              string `json:"path"`
	DeletionTimestamp int64  `json:"deletionTimestamp"`
	DataChange        bool   `json:"dataChange"`
}

func encodeActions(actions []Action) ([]byte, error) {
	var lines bytes.Buffer
	encoder := json.NewEncoder(&lines)
	for _, action := range actions {
		if err := encoder.Encode(action); err != nil {
			return nil, err
		}
	}
	return lines.Bytes(), nil
}

func decodeActions(lines []byte) (actions []Action, err error) {
	for decoder := json.NewDecoder(bytes.NewReader(lines)); decoder.More(); {
		var action Action
		if err := decoder.Decode(&action); err != nil {
			return nil, err
		}
		actions = append(actions, action)
	}
	return actions, nil
}

// isOurs judges a commit by its first line alone, since the rest of another writer's may have any shape.
func isOurs(commit []byte) bool {
	var first struct {
		CommitInfo struct{ EngineInfo string }
	}
	return json.NewDecoder(bytes.NewReader(commit)).Decode(&first) == nil && first.CommitInfo.EngineInfo == Engine
}
