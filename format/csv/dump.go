package csv

import (
	"bytes"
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
	stray        bool // one that no dump would have
}

func findDumpSigns(text []byte, separator byte) dumpSigns {
	signs, breaks := dumpSigns{null: -1, escape: -1}, string([]byte{separator, '\r', '\n'})
	for from := 0; !signs.stray; {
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
		case !hasOnlyEscapes(field):
			signs.stray = true
		case !bytes.HasSuffix(text[start:at], []byte(":")) || bytes.HasPrefix(text[at:], []byte(`\\`)): // or else it is C:\temp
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

// checkNotDump refuses backslashes that could as well be escapes as text.
func (s *Scanner) checkNotDump() *Error {
	signs := findDumpSigns(s.block.text, s.Separator)
	if at := max(signs.null, signs.escape); at >= 0 && !signs.stray {
		return badLine(s.block.lineAt(at), "the backslash may be an escape, as in a database's dump; "+
			"set escape to backslash to decode such escapes, or to none to keep them")
	}
	return nil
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
