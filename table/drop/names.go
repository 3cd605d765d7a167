package drop

import (
	"path"
	"slices"
	"strings"

	"example.com/tablefs/segment/family"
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
	if strings.HasPrefix(name, ".") || Ignored(name) {
		return false
	}
	extension := path.Ext(name)
	if slices.Contains(compressedExtensions, extension) {
		inner := path.Ext(strings.TrimSuffix(name, extension))
		return slices.Contains(slices.Concat(delimitedExtensions, jsonExtensions), inner)
	}
	return slices.Contains(slices.Concat(delimitedExtensions, jsonExtensions, binaryExtensions), extension)
}

// isDelimited reports whether a file of this name is delimited text that is not compressed.
func isDelimited(name string) bool {
	return slices.Contains(delimitedExtensions, strings.ToLower(path.Ext(name)))
}

func isJSONLines(name string) bool {
	return slices.Contains(jsonExtensions, family.Parse(name).Extension)
}

// ignoredNames matches what office programs, file managers and Hadoop leave beside a file.
var ignoredNames = []string{"~$*", ".~lock.*#", "._*", ".ds_store", "thumbs.db", "desktop.ini", "*.crc"}

// Ignored reports whether a file of this name neither loads nor waits.
func Ignored(name string) bool {
	name = strings.ToLower(path.Base(name))
	return slices.ContainsFunc(ignoredNames, func(pattern string) bool {
		matches, _ := path.Match(pattern, name) // fails only for a bad pattern
		return matches
	})
}

// rowEnds returns the bytes with which a row can end in a file of this name, or none
// if its format shows by itself that it was cut off.
func rowEnds(name string) string {
	const lineEnds = "\n\r\x1a"
	switch extension := strings.ToLower(path.Ext(name)); {
	case slices.Contains(delimitedExtensions, extension):
		return lineEnds
	case slices.Contains(jsonExtensions, extension):
		return lineEnds + "}"
	}
	return ""
}
