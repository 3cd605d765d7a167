package csv

import (
	"bufio"
	"errors"
	"io"

	"golang.org/x/text/transform"

	"example.com/tablefs/format/charset"
)

// Span is a part of the decoded text of a file.
type Span struct{ Start, End int64 }

// Span locates a row of the page, with its line end.
func (s *Scanner) Span(row int) Span {
	start := s.block.Offset + int64(s.rows[row].start)
	return Span{start, start + int64(len(s.Record(row)))}
}

// Excerpt copies parts of a file as they were before decoding. Encoding the text
// again would not do, since decoding has replaced whatever was invalid.
type Excerpt struct {
	file    *bufio.Reader
	decoder transform.Transformer
	offset  int64 // in the decoded text
	scratch [4096]byte
}

// OpenExcerpt starts on a file, whose text was decoded or else UTF-8, and copies its byte-order mark.
func OpenExcerpt(to io.Writer, file io.Reader, declared *charset.Charset, decoded bool) (*Excerpt, error) {
	e := &Excerpt{file: bufio.NewReaderSize(file, stepBytes), decoder: transform.Nop}
	head, err := e.file.Peek(len(e.scratch))
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	actual, mark := charset.Of(head, declared)
	if decoded {
		e.decoder = actual.NewDecoder()
	}
	_, err = io.CopyN(to, e.file, int64(mark))
	return e, err
}

// Excerpt opens the file again, and copies all that precedes its rows.
func (r *Reader) Excerpt(to io.Writer) (*Excerpt, error) {
	e, err := OpenExcerpt(to, r.open(), r.options.Encoding, r.Layout.decoded)
	if err != nil {
		return nil, err
	}
	return e, e.advance(to, r.body.Offset)
}

// Copy writes the bytes behind a span. Spans must come in the order of the file, and may reach past its end.
func (e *Excerpt) Copy(to io.Writer, span Span) error {
	if err := e.advance(io.Discard, span.Start); err != nil {
		return err
	}
	return e.advance(to, span.End)
}

// advance gives the decoder room for no text beyond the offset, so that it stops at the matching byte.
func (e *Excerpt) advance(to io.Writer, offset int64) error {
	for e.offset < offset {
		raw, err := e.file.Peek(len(e.scratch))
		atEnd := errors.Is(err, io.EOF)
		if err != nil && !atEnd {
			return err
		}
		if len(raw) == 0 {
			return nil
		}
		decoded, used, _ := e.decoder.Transform(e.scratch[:min(offset-e.offset, int64(len(e.scratch)))], raw, atEnd)
		if used == 0 {
			return ErrChanged
		}
		if _, err := to.Write(raw[:used]); err != nil {
			return err
		}
		_, _ = e.file.Discard(used) // they are in the buffer
		e.offset += int64(decoded)
	}
	return nil
}
