package drop

import (
	"path"
	"slices"
	"strings"

	"example.com/tablefs/internal/fault"
)

var (
	delimitedExtensions  = []string{".csv", ".tsv", ".psv", ".tab", ".txt", ".dat"}
	jsonExtensions       = []string{".jsonl", ".ndjson"}
	binaryExtensions     = []string{".parquet", ".xlsx"}
	compressedExtensions = []string{".gz", ".zst"}
)

// Loads reports whether a file of this name loads when its writer has finished.
// Any other is taken for an upload in progress, and waits for a rename.
func Loads(name string) bool {
	name = strings.ToLower(path.Base(name))
	if strings.HasPrefix(name, ".") {
		return false
	}
	extension := path.Ext(name)
	if slices.Contains(compressedExtensions, extension) {
		inner := path.Ext(strings.TrimSuffix(name, extension))
		return slices.Contains(slices.Concat(delimitedExtensions, jsonExtensions), inner)
	}
	return slices.Contains(slices.Concat(delimitedExtensions, jsonExtensions, binaryExtensions), extension)
}

// requireReadable refuses the formats that the loader would misread as delimited text.
func requireReadable(name string) error {
	extension := strings.ToLower(path.Ext(name))
	if slices.Contains(binaryExtensions, extension) {
		return fault.BadData.Errorf("cannot load %q: %s files are not supported; send it as uncompressed CSV", name, extension)
	}
	return nil
}
