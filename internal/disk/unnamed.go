package disk

import "os"

// Unnamed creates a file in a directory of the real file system that others may
// share, and removes its name.
func Unnamed(dir string) (File, error) {
	file, err := os.CreateTemp(dir, "tablefs-")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		Release(file)
		return nil, err
	}
	return osFile{file}, nil
}
