package csv

import (
	"io"

	"example.com/tablefs/format/charset"
)

// Text is a file decoded to UTF-8, for other formats of lines to read as this one does.
type Text struct{ stream *stream }

// OpenText starts on a file. The encoding, which may be nil, applies if there is no byte-order mark.
func OpenText(file io.Reader, declared *charset.Charset) (Text, error) {
	s, err := newStream(file, declared)
	return Text{s}, err
}

// Fill fills dst unless the text ends first.
func (t Text) Fill(dst []byte) (n int, atEnd bool, err error) { return t.stream.read(dst) }

// Unread puts back a copy of the text that was read last.
func (t Text) Unread(text []byte) { t.stream.unread(text) }

// SkipTo moves forward to an offset.
func (t Text) SkipTo(offset int64) error { return t.stream.skipTo(offset) }

// Offset is the position in the decoded text.
func (t Text) Offset() int64 { return t.stream.offset }

// Decoded reports whether the file is converted as it is read.
func (t Text) Decoded() bool { return t.stream.decoded }

// MostFileBytes bounds the bytes of the file that are read to get so many of text.
func (t Text) MostFileBytes(textBytes int) int64 {
	return (&Layout{decoded: t.Decoded()}).MostFileBytes(textBytes)
}

// InvalidText is the error for a line in which FirstInvalid finds a character.
func InvalidText(line int64) *Error { return invalidText(line) }
