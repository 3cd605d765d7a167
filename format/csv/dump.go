package csv

import (
	"bytes"
	"slices"
	"strings"
)

// The letters that may follow a backslash in a dump, and what they stand for.
const (
	dumpLetters = "tnrbfv0Z"
	dumpBytes   = "\t\n\r\b\f\v\x00\x1a"
	dumpNull    = `\N`
)

// mayBeDump leaves out the separators of spreadsheets, whose backslashes are text.
func mayBeDump(separator byte) bool { return separator != ',' && separator != ';' && separator != '\\' }

// dumpSigns is what the backslashes of some text suggest. A position is -1 if there is no such backslash.
type dumpSigns struct {
	null, escape int
	stray        int // one that no dump would have
}

func findDumpSigns(text []byte, separator byte) dumpSigns {
	signs, breaks := dumpSigns{-1, -1, -1}, string([]byte{separator, '\r', '\n'})
	for from := 0; signs.stray < 0; {
		at := bytes.IndexByte(text[from:], '\\')
		if at < 0 {
			break
		}
		at += from
		start, end := from+bytes.LastIndexAny(text[from:at], breaks)+1, len(text)
		if length := bytes.IndexAny(text[at:], breaks); length >= 0 {
			end = at + length
		}
		from = end
		switch field := text[start:end]; {
		case string(field) == dumpNull:
			signs.null = firstOf(signs.null, at)
		case bytes.IndexByte(field, '"') >= 0: // quoted, or JSON, so its backslashes may be its own
		case at == end-1, string(field) == `\.`: // too little to go by, and pg_dump's last line
		case !hasOnlyEscapes(field), isPath(field):
			signs.stray = at
		default:
			signs.escape = firstOf(signs.escape, at)
		}
	}
	return signs
}

func firstOf(earlier, at int) int {
	if earlier < 0 {
		return at
	}
	return earlier
}

// hasOnlyEscapes allows a backslash at the end, where MySQL has escaped a tab or a line break.
func hasOnlyEscapes(field []byte) bool {
	for i := 0; i+1 < len(field); i++ {
		if field[i] == '\\' {
			if i++; field[i] != '\\' && strings.IndexByte(dumpLetters, field[i]) < 0 {
				return false
			}
		}
	}
	return true
}

// isPath matches C:\temp, whose backslash a dump would have doubled.
func isPath(field []byte) bool {
	return bytes.Contains(field, []byte(`:\`)) && !bytes.Contains(field, []byte(`:\\`))
}

// isDump judges a sample. A dump quotes no field.
func isDump(text []byte, separator byte) bool {
	signs := findDumpSigns(text, separator)
	return signs.null >= 0 && signs.stray < 0 && !slices.ContainsFunc(
		bytes.FieldsFunc(text, func(r rune) bool { return r == rune(separator) || r == '\r' || r == '\n' }),
		func(field []byte) bool { return field[0] == '"' && field[len(field)-1] == '"' })
}

// checkBackslashes refuses a block that goes against what the sample showed.
func (s *Scanner) checkBackslashes() *Error {
	signs := findDumpSigns(s.block.text, s.Separator)
	at := signs.stray
	if !s.Dump {
		if at = max(signs.null, signs.escape); signs.stray >= 0 {
			return nil
		}
	}
	if at < 0 {
		return nil
	}
	return badLine(s.block.lineAt(at), "the backslash could be text, or an escape as in a database's dump; "+
		"set escape to backslash to decode such escapes, or to none to keep them")
}

// appendDecoded keeps a backslash that escapes nothing.
func (d Dialect) appendDecoded(dst, field []byte) []byte {
	if string(field) == dumpNull {
		return dst
	}
	for i := 0; i < len(field); i++ {
		c := field[i]
		if c == '\\' && i+1 < len(field) {
			next := field[i+1]
			if letter := strings.IndexByte(dumpLetters, next); letter >= 0 {
				c, i = dumpBytes[letter], i+1
			} else if next == c || next == d.Separator || next == '\n' || next == '\r' || next == '"' && d.Quote == '"' {
				c, i = next, i+1
			}
		}
		dst = append(dst, c)
	}
	return dst
}
