package segment

import "example.com/tablefs/format/types"

// OutlineWith is the table as it would be with other columns, and no rows. It serves to bind a query, not to run it.
func (s *Snapshot) OutlineWith(schema types.Schema) (*Snapshot, error) {
	d, err := s.state.definition.with(schema, nil, "")
	if err != nil {
		return nil, err
	}
	return Stamp{Definition: d.encoded}.Outline(s.Budget())
}
