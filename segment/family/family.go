// Package family tells which names are those of one file after it has been copied, compressed or rotated.
// History files are indexed by it, so a change to its rules needs a new segment.keysVersion.
package family

import (
	"path"
	"strings"
)

// Key is the same for all the names of a family.
type Key struct{ Dir, Stem, Extension string }

// Name is a file's name taken apart.
type Name struct {
	Key
	// Plain is the name without the extension of a codec.
	Plain string
	// Rotation is the ".1" of app.1.csv, or empty.
	Rotation string
}

// copyWords are what file managers add to the name of a copy.
var copyWords = []string{"copy", "kopie", "copie", "copia", "cópia", "kopia", "копия", "コピー", "副本"}

// Parse allocates nothing for a name in lower case, since a drop parses those of all recent loads.
func Parse(file string) Name {
	name := Name{Plain: file}
	if codec := path.Ext(file); strings.EqualFold(codec, ".gz") || strings.EqualFold(codec, ".zst") {
		name.Plain = file[:len(file)-len(codec)]
	}
	name.Dir, name.Stem = path.Split(strings.ToLower(name.Plain))
	name.Extension = path.Ext(name.Stem)
	name.Stem = strings.TrimSuffix(name.Stem, name.Extension)
	for shorter := withoutCopyMark(name.Stem); shorter != name.Stem && shorter != ""; shorter = withoutCopyMark(shorter) {
		name.Stem = shorter
	}
	// A count after another number is part of a date, a version or an address.
	if stem, found := cutCount(name.Stem, "."); found && strings.Trim(stem[strings.LastIndexByte(stem, '.')+1:], digits) != "" {
		name.Stem, name.Rotation = stem, name.Stem[len(stem):]
	}
	return name
}

// Resembles reports whether two names are of one file. Numbered names with no original
// among them, as part.1.csv and part.2.csv, are more often several files than one rotated.
func (n Name) Resembles(other Name) bool {
	return n.Key == other.Key && (n.Rotation == other.Rotation || n.Rotation == "" || other.Rotation == "")
}

// withoutCopyMark removes one of "x (1)", "x(1)", "x (copy)", "x - copy", "x copy", "x copy 2" and "copy of x".
func withoutCopyMark(stem string) string {
	if !strings.ContainsAny(stem, " )") {
		return stem
	}
	marked, bracketed := strings.CutSuffix(stem, ")")
	before := " "
	if bracketed {
		if rest, found := cutCount(marked, "("); found {
			return strings.TrimSuffix(rest, " ")
		}
		before = " ("
	}
	marked, _ = cutCount(marked, " ")
	for _, word := range copyWords {
		if rest, found := strings.CutSuffix(marked, word); found && strings.HasSuffix(rest, before) {
			return strings.TrimSuffix(strings.TrimSuffix(rest, before), " -")
		}
	}
	return strings.TrimPrefix(stem, "copy of ")
}

const digits = "0123456789"

// cutCount removes a separator and a number that is neither padded nor as long as a year.
func cutCount(text, separator string) (rest string, found bool) {
	rest = strings.TrimRight(text, digits)
	count := text[len(rest):]
	if rest, found = strings.CutSuffix(rest, separator); !found || count == "" || len(count) > 3 || len(count) > 1 && count[0] == '0' {
		return text, false
	}
	return rest, true
}
