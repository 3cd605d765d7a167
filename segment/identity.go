package segment

// Key names the segment's stored rows, for good. Unlike its ID it is never given
// to other rows, not even by a copy of the store that goes its own way.
func (s *Segment) Key() string { return s.key.String() }

// Key names the table, whatever it is renamed to. Only a copy of the store has a table with the same one.
func (t *Table) Key() string { return t.id.String() }

// RequireListed fails if any process has dropped the table, and brings its name up to date.
func (t *Table) RequireListed() error { return t.store.requireListed(t) }
