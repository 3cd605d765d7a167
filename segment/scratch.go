package segment

import (
	"os"

	"example.com/tablefs/internal/disk"
)

// Scratch returns a temporary file that has no name, for a reader of the table.
// It lies in the store, or in the system's folder for such files if the store is
// read-only. The caller closes it.
func (t *Table) Scratch() (disk.File, error) {
	if !t.store.readOnly {
		return t.NewStage("", 0).Scratch()
	}
	return disk.Unnamed(os.TempDir())
}

// Scratch is Table.Scratch for a query that reads any number of tables.
func (s *Store) Scratch() (disk.File, error) {
	if s.readOnly {
		return disk.Unnamed(os.TempDir())
	}
	return disk.Unnamed(s.path(tablesDir))
}
