package publish

import (
	"context"
	"maps"
	"slices"
	"strconv"

	"github.com/google/uuid"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/segment"
	"example.com/tablefs/segment/history"
	"example.com/tablefs/table/publish/delta"
)

// commit is a version of the copy whose files are written.
type commit struct {
	info    delta.CommitInfo
	actions []delta.Action
	rows    int64
}

// prepare returns nil if the copy is in step.
func (p *publisher) prepare(ctx context.Context, log *delta.Log, snapshot *segment.Snapshot) (*commit, error) {
	if len(snapshot.Schema()) == 0 {
		return nil, fault.Invalid.Errorf("it has no columns yet; load a file or declare them first")
	}
	schema, err := delta.MapSchema(snapshot.Schema())
	if err != nil {
		return nil, err
	}
	s, err := newSource(snapshot)
	if err != nil {
		return nil, err
	}
	todo, err := s.plan(log, p.options.FileBytes)
	if err != nil {
		return nil, err
	}
	lineage, err := history.Lineage(snapshot.History())
	if err != nil {
		return nil, err
	}
	state := map[string]string{
		versionKey: strconv.FormatUint(snapshot.Version(), 10), lineageKey: lineage, stateKey: snapshot.Fingerprint().Digest,
	}
	changed := !maps.Equal(state, log.Latest.Parameters)
	if !changed && log.Metadata.Name == p.table.Name() && len(todo.stale)+len(todo.wanted) == 0 {
		return nil, nil
	}
	added, rows, err := p.writeFiles(ctx, s, schema, log.Version+1, todo.wanted)
	if err != nil {
		return nil, err
	}
	files := maps.Clone(log.Files)
	for _, path := range todo.stale {
		delete(files, path)
	}
	c := &commit{rows: rows, actions: p.definition(log, schema, append(slices.Collect(maps.Values(files)), added...))}
	c.info = delta.CommitInfo{Timestamp: p.now().UnixMilli(), Operation: "WRITE", Parameters: state}
	if !changed && len(added) > 0 {
		c.info.Operation = "OPTIMIZE"
	}
	for _, path := range todo.stale {
		c.actions = append(c.actions, delta.Action{Remove: &delta.Remove{Path: path, DeletionTimestamp: c.info.Timestamp, DataChange: changed}})
	}
	for _, add := range added {
		add.DataChange, c.actions = changed, append(c.actions, delta.Action{Add: add})
	}
	return c, nil
}

// definition returns the actions that bring the protocol and the metadata up to date, given the files that the table will have.
func (p *publisher) definition(log *delta.Log, schema *delta.Schema, files []*delta.Add) (actions []delta.Action) {
	if protocol := schema.Protocol(); protocol.MinReaderVersion > log.Protocol.MinReaderVersion {
		actions = append(actions, delta.Action{Protocol: &protocol})
	}
	metadata := log.Metadata
	if !log.Exists() {
		metadata = delta.Metadata{
			ID: uuid.NewString(), CreatedTime: p.now().UnixMilli(), PartitionColumns: []string{},
			Format: delta.Format{Provider: "parquet", Options: map[string]string{}},
		}
	}
	settings := schema.Skipping(files)
	settings[tableKey] = p.table.Key()
	if name := p.table.Name(); metadata.Name != name || metadata.Schema != schema.JSON || !maps.Equal(metadata.Configuration, settings) {
		metadata.Name, metadata.Schema, metadata.Configuration = name, schema.JSON, settings
		actions = append(actions, delta.Action{Metadata: &metadata})
	}
	return actions
}

func (c *commit) count(r *Result) {
	r.Committed, r.RowsWritten = true, r.RowsWritten+c.rows
	for _, action := range c.actions {
		if action.Add != nil {
			r.FilesWritten, r.BytesWritten = r.FilesWritten+1, r.BytesWritten+action.Add.Size
		} else if action.Remove != nil {
			r.FilesRemoved++
		}
	}
}
