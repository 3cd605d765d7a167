package csv

import (
	"fmt"
	"io"
	"slices"

	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/limits"
)

const (
	// stepBytes are read and indexed together, while they are in the second-level cache.
	stepBytes = 256 << 10
)

// MaxBlockBytes holds the longest row and its CRLF.
func MaxBlockBytes() int { return limits.Row.Bytes() + 2 }

// Reader cuts a file into blocks. It is not safe for concurrent use, but its
// Layout and the blocks that it has filled are.
type Reader struct {
	Layout *Layout
	// Notes says what was inferred or skipped. It is complete once Next has returned io.EOF.
	Notes []string
	// Trailer outlines the rows that skip_footer left out, if any. It too is complete at the end.
	Trailer string
	// Most, if not 0, is a bound on the size of the text. It saves memory for a small file.
	Most int64

	open    func() io.Reader
	options Options
	hints   Hints
	text    *stream
	indexer indexer
	body    Extent // where the rows start
	line    int64  // of the next block
	held    int    // bytes that the last block left for the next
	done    bool

	head       [][][]byte // the first rows
	headerRows int
	reviewed   bool
	omitted    []int64 // the offsets of the records that the review left out
	refusal    *Error  // of the row at refusedAt, which the review could not judge
	refusedAt  int64
}

// Open reads the start of a file and works out its layout. Each call of open
// must give the file from its first byte; most files are opened only once.
func Open(open func() io.Reader, options Options, hints Hints) (*Reader, error) {
	text, err := newStream(open(), options.Encoding)
	if err != nil {
		return nil, err
	}
	r := &Reader{open: open, options: options, hints: hints, text: text, line: 1}
	if err := r.readLayout(); err != nil {
		return nil, err
	}
	r.Layout.decoded = text.decoded
	r.body = Extent{Offset: text.offset, Line: r.line}
	r.done = len(r.Layout.Names) == 0
	if hints.Review && !r.done {
		if err = r.reviewAll(r.text); err == nil {
			r.text, err = r.reopen()
		}
	}
	return r, err
}

// reopen returns the text from the first row on.
func (r *Reader) reopen() (*stream, error) {
	text, err := newStream(r.open(), r.options.Encoding)
	if err == nil {
		err = text.skipTo(r.body.Offset)
	}
	return text, err
}

func (r *Reader) note(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

// mark tells a block what the review, if there was one, left out of it.
func (r *Reader) mark(b *Block) {
	first, _ := slices.BinarySearch(r.omitted, b.Offset)
	b.omitted, b.reviewed = r.omitted[first:], r.reviewed || r.Layout.bare || len(r.Layout.Names) == 1
}

// Done reports whether the last block has been read.
func (r *Reader) Done() bool { return r.done }

// NextBytes is the most text that the next block will hold.
func (r *Reader) NextBytes() int { return min(max(r.hints.BlockBytes, 2*r.held, 1), MaxBlockBytes()) }

// Next reads the next block, or returns io.EOF. A block is empty if its records
// need more room; NextBytes has then grown. Faults in the records are left for
// the Scanner to find, so that they come to light in the order of their lines.
// For the same reason, an *Error comes with the block of the rows before it.
func (r *Reader) Next(b *Block) error {
	if r.done {
		return io.EOF
	}
	size := r.NextBytes()
	b.Extent = Extent{Offset: r.text.offset, Line: r.line}
	atEnd, err := r.fill(b, r.text, size)
	if err != nil {
		return err
	}
	var cut int
	if r.done = atEnd; atEnd {
		cut, err = r.footerStart(b)
	} else if cut, err = r.cut(b, size == MaxBlockBytes()); err == nil {
		rest := b.text[cut:]
		r.text.unread(rest)
		r.line += r.indexer.lines - countLines(rest)
		r.held = len(rest)
	}
	if err == nil && r.refusal != nil && r.refusedAt < b.Offset+int64(cut) {
		cut, err = int(max(r.refusedAt-b.Offset, 0)), r.refusal
	}
	r.mark(b)
	r.done = r.done || err != nil
	b.text, b.Length = b.text[:cut], cut
	return err
}

// fill reads and indexes up to size bytes.
func (r *Reader) fill(b *Block, text *stream, size int) (atEnd bool, err error) {
	b.text = b.text[:0]
	r.indexer.start(b, r.Layout.Dialect)
	for len(b.text) < size && !atEnd {
		room := Room(size, len(b.text), r.Most)
		b.reserve(room)
		if atEnd, err = text.readInto(b, min(stepBytes, room)); err != nil {
			return false, err
		}
		r.indexer.advance()
	}
	if atEnd {
		b.endLine()
	}
	r.indexer.finish()
	return atEnd, nil
}

// Room returns how many more bytes to allow for in a block that is to have size and has filled,
// given a bound on the whole text or 0. A buffer for a whole block would cost a small file a garbage collection.
func Room(size, filled int, most int64) int {
	if int64(filled) <= most && most > 0 && most < int64(size) {
		size = int(most) + 1 // to meet the end
	} else if filled == 0 {
		size = min(size, stepBytes)
	}
	return size - filled
}

// cut returns where to end a block that is not the last. It leaves enough rows
// for the next that the last block is sure to hold the whole footer.
func (r *Reader) cut(b *Block, largest bool) (int, error) {
	keep := r.options.SkipFooter.Value + tailRows
	whole := len(b.text)
	if b.text[whole-1] == '\r' {
		whole-- // its LF may be yet to come
	}
	whole = b.startOf(whole)
	cut := r.rowsBefore(b, whole, keep)
	if cut == 0 && len(b.text) >= vector.BatchBytes { // the rows are too long to hold so many
		cut = r.rowsBefore(b, whole, r.options.SkipFooter.Value+1)
	}
	switch {
	case cut > 0 || !largest:
		return cut, nil
	case whole == 0:
		b.overlong, r.done = true, true
		return len(b.text), nil
	case r.rowsBefore(b, whole, r.options.SkipFooter.Value) == 0:
		return 0, badLine(b.Line, "the rows that skip_footer covers are longer than %v; remove them from the file", limits.Row).tooLarge()
	}
	if last := r.rowsBefore(b, whole, max(r.options.SkipFooter.Value, 1)); last > 0 {
		return last, nil
	}
	return whole, nil
}

// rowsBefore steps back from the start of a record over n rows that are not blank.
func (r *Reader) rowsBefore(b *Block, start, n int) int {
	for n > 0 && start > 0 {
		end := lastEndBefore(b.recordEnds, start)
		start = b.startOf(end)
		if !r.Layout.skips(b.text[start:end]) {
			n--
		}
	}
	return start
}

// Replay reads some blocks of a file a second time.
type Replay struct {
	reader Reader
}

// Replay opens the file again.
func (r *Reader) Replay() (*Replay, error) {
	text, err := newStream(r.open(), r.options.Encoding)
	return &Replay{Reader{Layout: r.Layout, text: text, reviewed: true, omitted: r.omitted}}, err
}

// Read fills a block as Next did. Extents must come in the order of the file.
func (p *Replay) Read(b *Block, extent Extent) error {
	r := &p.reader
	if err := r.text.skipTo(extent.Offset); err != nil {
		return err
	}
	b.Extent = extent
	r.mark(b)
	if _, err := r.fill(b, r.text, extent.Length); err != nil {
		return err
	}
	if len(b.text) != extent.Length {
		return ErrChanged
	}
	return nil
}
