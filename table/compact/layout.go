package compact

import (
	"maps"
	"slices"

	"example.com/tablefs/format/types"
	"example.com/tablefs/segment"
	"example.com/tablefs/segment/history"
	"example.com/tablefs/segment/manifest"
)

// A layout is the columns that a segment must keep: those of every retained version that may show it.
type layout map[types.ColumnID]keptColumn

type keptColumn struct {
	types.Column // as it is to be stored, under its latest name
	// readAs has the column in each type that retained versions give it. With more than one, values stay
	// in the type they were stored in, since converting them for one would spoil them for another.
	readAs []types.Column
}

func (k keptColumn) find(t types.Type) int {
	return slices.IndexFunc(k.readAs, func(c types.Column) bool { return c.Type == t })
}

func sameType(a, b types.Column) bool { return a.Type == b.Type }

// group is neighbours that can share one layout.
type group struct {
	segments []*manifest.Segment
	layout   layout
}

// groupByLayout leaves out the segments that no one layout can hold.
func groupByLayout(table *segment.Snapshot, segments []*manifest.Segment, schemas []history.VersionedSchema) (groups []*group, err error) {
	var open *group
	for _, s := range segments {
		l, ok, err := layoutOf(table, s, schemas)
		switch {
		case err != nil:
			return nil, err
		case !ok:
			open = nil
		case open != nil && open.layout.agrees(l):
			open.segments = append(open.segments, s)
			maps.Copy(open.layout, l)
		default:
			open = &group{[]*manifest.Segment{s}, l}
			groups = append(groups, open)
		}
	}
	return groups, nil
}

func layoutOf(table *segment.Snapshot, s *manifest.Segment, newestFirst []history.VersionedSchema) (l layout, ok bool, err error) {
	l = layout{}
	for _, version := range newestFirst {
		for _, column := range version.Schema {
			kept, known := l[column.ID]
			if !known {
				kept.Column = column
			}
			if kept.find(column.Type) < 0 {
				kept.readAs = append(kept.readAs, column)
			}
			l[column.ID] = kept
		}
		if version.Since <= s.Version {
			break
		}
	}
	for id, kept := range l {
		if len(kept.readAs) == 1 {
			continue
		}
		stored, err := storedTypes(table, s, id)
		if err != nil || len(stored) > 1 {
			return nil, false, err
		}
		stored = append(stored, kept.readAs[len(kept.readAs)-1].Type)
		name := kept.Name
		if i := kept.find(stored[0]); i >= 0 {
			kept.Column = kept.readAs[i] // with its default in that type
		}
		kept.Name, kept.Type = name, stored[0]
		l[id] = kept
	}
	return l, true, nil
}

func storedTypes(table *segment.Snapshot, s *manifest.Segment, id types.ColumnID) (stored []types.Type, err error) {
	files, err := table.Files(s)
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		for blocklet := range file.Blocklets() {
			info, err := file.Info(blocklet, id)
			if err != nil {
				return nil, err
			}
			if info.HasValues() && !slices.Contains(stored, info.Type) {
				stored = append(stored, info.Type)
			}
		}
	}
	return stored, nil
}

func (l layout) agrees(other layout) bool {
	for id, theirs := range other {
		if ours, shared := l[id]; shared && (ours.Type != theirs.Type || !slices.EqualFunc(ours.readAs, theirs.readAs, sameType)) {
			return false
		}
	}
	return true
}

// schema puts the present columns first, so that a name in a property does not find a dropped one.
func (l layout) schema(newestFirst []history.VersionedSchema) (schema types.Schema) {
	left := maps.Clone(l)
	for _, version := range newestFirst {
		for _, column := range version.Schema {
			if kept, found := left[column.ID]; found {
				schema = append(schema, kept.Column)
				delete(left, column.ID)
			}
		}
	}
	return append(schema, types.LoadColumn, types.FileColumn, types.RowColumn)
}
