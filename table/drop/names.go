package drop

import (
	"path"
	"slices"
	"strings"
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
