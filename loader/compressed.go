package loader

import (
	"context"
	"errors"
	"io"
	"math"
	"sync"
	"sync/atomic"

	"github.com/dustin/go-humanize"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/limits"
)

// codec is a way to compress a text file.
type codec struct {
	name string
	open func(file io.Reader, window uint64) (io.ReadCloser, error)
}

var codecs = map[string]codec{
	".gz": {"gzip", func(file io.Reader, _ uint64) (io.ReadCloser, error) { return gzip.NewReader(file) }},
	".zst": {"zstd", func(file io.Reader, window uint64) (io.ReadCloser, error) {
		// The faster way keeps the window twice.
		decoder, err := zstd.NewReader(file, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(window < limits.WindowBytes), zstd.WithDecoderMaxWindow(window))
		if err != nil {
			return nil, err
		}
		return decoder.IOReadCloser(), nil
	}},
}

// compressed is the text inside a compressed input. Each reading of it
// decompresses on a goroutine of its own, which runs until close.
type compressed struct {
	codec
	input   *input
	window  uint64 // the most history that the codec may keep
	ahead   int    // pieces: a block's worth, so that decompression need not wait for its reader
	ctx     context.Context
	stop    context.CancelFunc
	running sync.WaitGroup
	first   *expansion   // nil until the text is asked for
	opened  bool         // first has been handed out
	passed  atomic.Int64 // bytes of the input that first has read
}

func newCompressed(ctx context.Context, l *load, c codec) *compressed {
	ctx, stop := context.WithCancel(ctx)
	return &compressed{codec: c, input: &l.input, window: windowBytesFor(l.Budget), ahead: max(1, l.Options.blockBytes()/pieceBytes), ctx: ctx, stop: stop}
}

// Content returns what Result.Bytes and Result.Hash describe: the first size bytes
// of a source, decompressed if its name says so.
func Content(name string, source io.ReaderAt, size int64) (io.ReadCloser, error) {
	file := io.NewSectionReader(source, 0, size)
	if _, extension := splitExtensions(name); extension != "" {
		return codecs[extension].open(file, limits.WindowBytes)
	}
	return io.NopCloser(file), nil
}

func (c *compressed) close() {
	c.stop()
	c.running.Wait()
}

func (c *compressed) started() *expansion {
	if c.first == nil {
		c.input.ctx = c.ctx
		c.first = c.expand(&meter{file: c.input, bytes: &c.passed})
	}
	return c.first
}

func (c *compressed) open() io.Reader {
	if c.opened {
		return c.expand(&meter{file: io.NewSectionReader(c.input.source, 0, c.passed.Load()), bytes: new(atomic.Int64)})
	}
	c.opened = true
	return c.started()
}

// await reports damage as soon as it is known, since the text before it may be nonsense.
func (c *compressed) await(ctx context.Context, n int64) (int64, error) {
	e := c.started()
	if err := e.await(ctx, n); err != nil || e.end == nil {
		return math.MaxInt64, err
	}
	if errors.Is(e.end, io.EOF) {
		return max(e.size, 1), nil
	}
	return 0, e.end
}

func (c *compressed) identity() (int64, [16]byte) {
	return c.first.size, c.first.hasher.Sum128().Bytes()
}

func (c *compressed) head(ctx context.Context) ([]byte, error) {
	if _, err := c.await(ctx, 1); err != nil || len(c.first.queue) == 0 {
		return nil, err
	}
	return c.first.queue[0].text, nil
}

func (c *compressed) expand(file *meter) *expansion {
	e := &expansion{ctx: c.ctx, pieces: make(chan *piece, c.ahead)}
	c.running.Go(func() {
		e.outcome = c.decompress(file, e)
		close(e.pieces)
	})
	return e
}

// decompress returns io.EOF if all went well.
func (c *compressed) decompress(file *meter, to *expansion) (err error) {
	defer fault.Recover(&err)
	text, err := c.codec.open(file.buffered(), c.window)
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	} else if err == nil {
		defer func() { _ = text.Close() }() // it only repeats the error of a read
	}
	for size := int64(0); err == nil; {
		p := sparePieces.Get()
		err = p.fill(text)
		if size += int64(len(p.text)); size > limits.ExpansionBytes+limits.ExpansionRatio*file.bytes.Load() {
			return fault.TooLarge.Errorf("it expands to more than the limit of %s plus %d times its size; if that is right, send it uncompressed",
				humanize.IBytes(limits.ExpansionBytes), limits.ExpansionRatio)
		}
		select {
		case to.pieces <- p:
		case <-c.ctx.Done():
			return context.Cause(c.ctx)
		}
	}
	return c.explain(err, file)
}

func (c *compressed) explain(err error, file *meter) error {
	switch {
	case file.err != nil:
		return file.err
	case errors.Is(err, io.ErrUnexpectedEOF), file.bytes.Load() == 0:
		return fault.BadData.Errorf("its %s data is cut short; send the whole file again", c.name)
	case errors.Is(err, io.EOF):
		return io.EOF
	case errors.Is(err, zstd.ErrWindowSizeExceeded), errors.Is(err, zstd.ErrDecoderSizeExceeded):
		if c.window < limits.WindowBytes {
			return fault.TooLarge.Errorf("its zstd window is past the %s that --memory allows; raise that, or compress it without --long or --ultra", humanize.IBytes(c.window))
		}
		return fault.TooLarge.Errorf("its zstd window is past the limit of %s; compress it without --long", humanize.IBytes(limits.WindowBytes))
	}
	return fault.BadData.Errorf("its %s data is damaged (%v); compress the file again", c.name, err)
}
