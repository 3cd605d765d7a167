package drop

import (
	"path"
	"slices"
	"strings"

	"example.com/tablefs/loader"
)

// Loads reports whether a file of this name loads when its writer has finished.
// Any other is taken for an upload in progress, and waits for a rename.
func Loads(name string) bool {
	kind, compressed := loader.KindOf(name)
	return kind != loader.Unknown && (kind != loader.Binary || !compressed) && !strings.HasPrefix(path.Base(name), ".") && !Ignored(name)
}

// isDelimited reports whether a file of this name is delimited text that is not compressed.
func isDelimited(name string) bool {
	kind, compressed := loader.KindOf(name)
	return kind == loader.Delimited && !compressed
}

func isKind(name string, wanted loader.Kind) bool {
	kind, _ := loader.KindOf(name)
	return kind == wanted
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
	switch kind, compressed := loader.KindOf(name); {
	case compressed:
	case kind == loader.Delimited:
		return lineEnds
	case kind == loader.JSONLines:
		return lineEnds + "}"
	}
	return ""
}
