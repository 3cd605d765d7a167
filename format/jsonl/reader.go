package jsonl

import (
	"bytes"
	"errors"
	"io"
	"math"

	"example.com/tablefs/format/charset"
	"example.com/tablefs/format/csv"
	"example.com/tablefs/format/vector"
)

const (
	// stepBytes are read and checked together, while they are in the second-level cache.
	stepBytes = 256 << 10
	// sampleBytes at the start of a file give its keys.
	sampleBytes = 1 << 20
	// padding is the room after a block's text, which lets its readers load whole vectors.
	padding = 128
)

// ErrNewKey says that a line has a key which the start of the file did not show.
// Read the file again with Options.AllKeys.
var ErrNewKey = errors.New("a key first appears late in the file")

// Options steer a Reader.
type Options struct {
	Encoding   *charset.Charset // applies when there is no byte-order mark; nil means UTF-8
	BlockBytes int              // the usual size of a block
	LongRows   func() error     // as in csv.Hints
	AllKeys    bool             // go through the whole file for its keys before reading it
}

// Block is a run of whole lines. Its buffer is reused when it is read into again.
type Block struct {
	csv.Extent
	data     []byte // the text, then padding, then the strings that a scanner has unescaped
	keys     *keys
	lines    int
	suspect  bool // the text may be invalid
	overlong bool // the text is the start of one line that is past the limit
}

// Reader cuts a file into blocks. It is not safe for concurrent use, but the blocks that it has filled are.
type Reader struct {
	Text csv.Text
	// Partial says that the keys are from the start of the file only.
	Partial bool
	// Most is as in a csv.Reader.
	Most int64

	open    func() io.Reader
	options Options
	keys    *keys
	line    int64 // of the next block
	held    int   // bytes that the last block left for the next
	done    bool
}

// Open finds the keys of a file. Each call of open must give the file from its first byte.
func Open(open func() io.Reader, options Options) (*Reader, error) {
	r := &Reader{open: open, options: options, keys: &keys{columns: map[string]int{}}, line: 1}
	var err error
	if r.Text, err = csv.OpenText(open(), options.Encoding); err != nil {
		return nil, err
	}
	survey := *r
	survey.options.BlockBytes = min(options.BlockBytes, sampleBytes)
	last, err := survey.findKeys()
	if err != nil {
		return nil, err
	}
	r.Partial, r.done = !survey.done, len(r.keys.names) == 0
	if last.Offset > 0 {
		r.Text, err = csv.OpenText(open(), options.Encoding)
	} else {
		r.Text.Unread(last.data[:last.Length])
	}
	return r, err
}

// Keys lists the file's keys in the order in which they first appear.
func (r *Reader) Keys() []string { return r.keys.names }

// Done reports whether the last block has been read.
func (r *Reader) Done() bool { return r.done }

// NextBytes is the most text that the next block will hold.
func (r *Reader) NextBytes() int {
	return min(max(r.options.BlockBytes, 2*r.held, 1), csv.MaxBlockBytes())
}

// Next reads the next block. It is empty if its line needs more room; NextBytes has then grown.
func (r *Reader) Next(b *Block) error {
	size := r.NextBytes()
	b.Extent = csv.Extent{Offset: r.Text.Offset(), Line: r.line}
	atEnd, err := r.fill(b, size)
	if err != nil {
		return err
	}
	b.Length = len(b.data)
	if whole := bytes.LastIndexByte(b.data, '\n') + 1; atEnd || whole == 0 && size == csv.MaxBlockBytes() {
		r.done = true
	} else {
		r.Text.Unread(b.data[whole:])
		b.Length, r.held = whole, len(b.data)-whole
	}
	r.line += int64(b.lines)
	b.seal()
	return nil
}

func (r *Reader) fill(b *Block, size int) (atEnd bool, err error) {
	b.data, b.keys, b.lines, b.suspect = b.data[:0], r.keys, 0, false
	for len(b.data) < size && !atEnd && err == nil {
		start := len(b.data)
		room := csv.Room(size, start, r.Most)
		n := min(stepBytes, room)
		b.data = vector.Reserve(b.data, room+2*padding)
		n, atEnd, err = r.Text.Fill(b.data[start:][:n])
		b.data = b.data[:start+n]
		b.lines += bytes.Count(b.data[start:], []byte{'\n'})
		b.suspect = b.suspect || csv.FirstInvalid(b.data[start:]) != math.MaxInt
	}
	return atEnd, err
}

// seal pads the text with line ends, so that every scan stops, even in a last line that has none.
func (b *Block) seal() {
	b.overlong = b.Length == csv.MaxBlockBytes() && b.lines == 0
	b.data = append(b.data[:b.Length], lineEnds...)
}

var lineEnds = bytes.Repeat([]byte{'\n'}, padding)

// Replay opens the file again, for Reread.
func (r *Reader) Replay() (*Reader, error) {
	text, err := csv.OpenText(r.open(), r.options.Encoding)
	return &Reader{Text: text, keys: r.keys}, err
}

// Reread fills a block as Next did. Extents must come in the order of the file.
func (r *Reader) Reread(b *Block, at csv.Extent) error {
	if err := r.Text.SkipTo(at.Offset); err != nil {
		return err
	}
	b.Extent = at
	if _, err := r.fill(b, at.Length); err != nil {
		return err
	}
	if len(b.data) != at.Length {
		return csv.ErrChanged
	}
	b.seal()
	return nil
}
