package csv

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"golang.org/x/text/transform"

	"example.com/tablefs/format/charset"
)

// stream is the text of a file as UTF-8, with a way to put some of it back.
type stream struct {
	pending []byte // read before rest
	rest    io.Reader
	offset  int64
	decoded bool
}

// newStream leaves UTF-8 alone, since passing it through a decoder would only copy it.
func newStream(file io.Reader, declared *charset.Charset) (*stream, error) {
	s := &stream{rest: file}
	head := make([]byte, len(charset.Mark))
	n, _, err := s.read(head)
	if err != nil {
		return nil, err
	}
	actual, mark := charset.Of(head[:n], declared)
	if head = head[mark:n]; actual.Converts() {
		s.rest, s.decoded = transform.NewReader(io.MultiReader(bytes.NewReader(head), file), actual.NewDecoder()), true
	} else {
		s.pending = head
	}
	s.offset = 0
	return s, nil
}

// read fills dst unless the text ends first. Unlike io.ReadFull, it keeps the
// end of the text apart from a source's own io.ErrUnexpectedEOF.
func (s *stream) read(dst []byte) (n int, atEnd bool, err error) {
	n = copy(dst, s.pending)
	if s.pending = s.pending[n:]; len(s.pending) == 0 {
		s.pending = nil
	}
	for n < len(dst) && err == nil {
		var more int
		more, err = s.rest.Read(dst[n:])
		n += more
	}
	s.offset += int64(n)
	if errors.Is(err, io.EOF) {
		return n, true, nil
	}
	return n, false, err
}

// readInto appends up to n bytes to a block's text.
func (s *stream) readInto(b *Block, n int) (atEnd bool, err error) {
	b.reserve(n)
	n, atEnd, err = s.read(b.text[len(b.text):][:n])
	b.text = b.text[:len(b.text)+n]
	return atEnd, err
}

// unread puts back a copy of the text that was read last.
func (s *stream) unread(text []byte) {
	s.pending = slices.Concat(text, s.pending)
	s.offset -= int64(len(text))
}

// skipTo moves forward to an offset, without reading if the file can seek.
func (s *stream) skipTo(offset int64) (err error) {
	held := min(offset-s.offset, int64(len(s.pending)))
	gap := offset - s.offset - held
	s.pending, s.offset = s.pending[held:], offset
	if seeker, ok := s.rest.(io.Seeker); ok {
		_, err = seeker.Seek(gap, io.SeekCurrent)
	} else {
		_, err = io.CopyN(io.Discard, s.rest, gap)
	}
	return err
}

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
