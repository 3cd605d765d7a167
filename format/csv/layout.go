package csv

import (
	"bytes"

	"example.com/tablefs/format/cell"
)

// Dialect is the punctuation of a file.
type Dialect struct {
	Separator byte
	Quote     byte // 0 for none
	Escape    byte // 0 when a quote is escaped only by doubling it
	Dump      bool // a backslash also escapes outside quotes, as in the text dumps of PostgreSQL and MySQL
	Spaced    bool // a space after a separator is not part of the field
}

// Layout is the shape of the table in a file.
type Layout struct {
	Dialect
	// Names has the text of each column's header, trimmed. A name may be empty or
	// repeated. There are no columns if the file holds nothing.
	Names     []string
	HasHeader bool
	Line      int64 // of the header, or of the first row

	fields        int  // in each row: a field for each name, then any that must be empty
	unnamedFields bool // the header has those further fields too
	decoded       bool // the text has been converted to UTF-8
	bare          bool // see Bare
	headers       repeatedHeaders
	looks         []cell.Look // what each column mostly holds near the top
	mayBeDump     bool        // and nothing has said whether it is
	startsTyped   bool        // the first of several columns holds values, not words
	named         bool        // most of those rows fill the first column
}

// Decoded reports whether the file's text is converted to UTF-8 as it is read.
func (l *Layout) Decoded() bool { return l.decoded }

// MostFileBytes bounds the bytes of the file that are read to get so many of text.
func (l *Layout) MostFileBytes(textBytes int) int64 {
	const decoderBuffer = 4096
	if l.decoded {
		return 2*int64(textBytes) + decoderBuffer // UTF-16 takes two for one
	}
	return int64(textBytes)
}

// Hints is what the caller knows beyond the file and its properties.
type Hints struct {
	Columns     []string // of the table that the file is for
	Separator   byte     // that the file's name suggests, or 0
	KeepUnnamed bool     // see ErrUnnamedColumn
	Review      bool     // see ErrNeedsReview
	Trailer     string   // Reader.Trailer of an earlier file
	BlockBytes  int      // the usual size of a block
	// LongRows, if set, is called before Open holds more than a block.
	LongRows func() error
}

// endOfFile is the character with which old systems close a text file.
const endOfFile = "\x1a"

// isBlank reports whether a record has nothing in any field. In a file of one
// column, "" is the way to write a null, and spaces are a value.
func (d Dialect) isBlank(record []byte, oneColumn bool) bool {
	if len(record) == 0 || string(record) == endOfFile {
		return true
	}
	for i := 0; i < len(record); i++ {
		switch c := record[i]; {
		case c == d.Separator, c == ' ', c == '\t':
		case c == d.Quote && d.Quote != 0 && i+1 < len(record) && record[i+1] == c && d.standsAlone(record, i, i+2):
			i++
		default:
			return false
		}
	}
	return !oneColumn || bytes.IndexByte(record, d.Separator) >= 0
}

// standsAlone reports whether record[start:end] is a whole field.
func (d Dialect) standsAlone(record []byte, start, end int) bool {
	before := record[:start]
	if d.Spaced {
		before = bytes.TrimRight(before, " ")
	}
	return (start == 0 || len(before) > 0 && before[len(before)-1] == d.Separator) &&
		(end == len(record) || record[end] == d.Separator)
}
