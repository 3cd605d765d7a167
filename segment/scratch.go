package segment

import (
	"path/filepath"

	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/scratch"
)

// Scratch returns a temporary file that has no name, for a query. It lies in the store, or
// in the system's folder for such files if the store is read-only. The caller closes it.
func (s *Store) Scratch() (disk.File, error) {
	if s.readOnly {
		return scratch.InTempDir()
	}
	return s.unnamed(filepath.Join(s.dir, tablesDir, s.newKey().String()+scratchSuffix))
}

func (s *Store) unnamed(path string) (disk.File, error) {
	file, err := s.fsys.Open(path, disk.Create)
	if err == nil {
		_ = s.fsys.Remove(path) // the file serves as well with its name
	}
	return file, err
}
