package delta

import (
	"bytes"
	"encoding/json"
	"io"
	"slices"

	"example.com/tablefs/format/parquet"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
)

// checkpointSchema has a column for each kind of action. Readers expect txn, though we write none.
func checkpointSchema() types.Schema {
	text, integer, long, flag := types.Of(types.String), types.Of(types.Int), types.Of(types.BigInt), types.Of(types.Boolean)
	list, pairs, record := types.ArrayOf(text), types.MapOf(text, text), types.StructOf
	f := func(name string, t types.Type) types.Field { return types.Field{Name: name, Type: t} }
	return types.Schema{
		{Name: "txn", Type: record(f("appId", text), f("version", long), f("lastUpdated", long))},
		{Name: "add", Type: record(f("path", text), f("partitionValues", pairs), f("size", long),
			f("modificationTime", long), f("dataChange", flag), f("stats", text), f("tags", pairs))},
		{Name: "remove", Type: record(f("path", text), f("deletionTimestamp", long), f("dataChange", flag))},
		{Name: "metaData", Type: record(f("id", text), f("name", text), f("description", text),
			f("format", record(f("provider", text), f("options", pairs))), f("schemaString", text),
			f("partitionColumns", list), f("configuration", pairs), f("createdTime", long))},
		{Name: "protocol", Type: record(f("minReaderVersion", integer), f("minWriterVersion", integer),
			f("readerFeatures", list), f("writerFeatures", list))},
	}
}

const (
	checkpointGroupRows  = 4096
	checkpointSliceBytes = 4 << 20
)

func writeCheckpoint(out io.Writer, actions []Action) error {
	schema := checkpointSchema()
	w, err := parquet.NewWriter(out, schema)
	if err != nil {
		return err
	}
	encoder := w.NewEncoder()
	for group := range slices.Chunk(actions, checkpointGroupRows) {
		batch, err := checkpointBatch(schema, group)
		if err == nil {
			err = encoder.Append(batch)
		}
		if err == nil {
			err = encoder.Seal()
		}
		if err == nil {
			err = encoder.Flush()
		}
		if err != nil {
			return err
		}
	}
	return w.Close()
}

// checkpointBatch goes by way of JSON, which is how a vector holds a nested value.
func checkpointBatch(schema types.Schema, actions []Action) (*vector.Batch, error) {
	batch := &vector.Batch{Rows: len(actions)}
	for _, column := range schema {
		batch.Columns = append(batch.Columns, vector.Of(column.Type))
	}
	for _, action := range actions {
		var members map[string]json.RawMessage
		line, err := json.Marshal(action)
		if err == nil {
			err = json.Unmarshal(line, &members)
		}
		for i := 0; err == nil && i < len(schema); i++ {
			value := types.NullValue
			if member, set := members[schema[i].Name]; set {
				value, err = types.Parse(schema[i].Type, string(member))
			}
			batch.Columns[i].Append(value)
		}
		if err != nil {
			return nil, err
		}
	}
	return batch, nil
}

func readCheckpoint(data []byte) ([]Action, error) {
	file, err := parquet.Open(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, err
	}
	var lines []byte
	var cursor parquet.Cursor
	for reader := file.NewReader(checkpointSliceBytes, 1); ; {
		slice, err := reader.Next()
		if err != nil {
			return nil, err
		}
		if slice == nil {
			return decodeActions(lines)
		}
		for i, column := range file.Columns {
			cursor.Reset(slice, i)
			values, err := cursor.Next(slice.Rows)
			if err != nil {
				return nil, err
			}
			for row := range values.Spans {
				if !values.IsNull(row) {
					lines = append(append(append(lines, "{"+quote(column.Name)+":"...), values.Bytes(row)...), '}')
				}
			}
		}
	}
}
