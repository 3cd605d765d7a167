package result

import (
	"bytes"
	"encoding/binary"
	"io"

	"github.com/klauspost/compress/zstd"

	"example.com/tablefs/format/deflate"
	"example.com/tablefs/format/render"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
)

// Gzip returns a format of text in one gzip member. The style must have no footer.
func Gzip(styleOf func(types.Schema) (render.Style, error)) Format {
	return Buffered(func(out io.Writer, schema types.Schema) (*compressedText, error) {
		const header = "\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\xff" // DEFLATE, with no name or time
		if _, err := io.WriteString(out, header); err != nil {
			return nil, err
		}
		stream := &deflate.Stream{Out: out}
		w := &compressedText{newPart: func() compressor { return &gzipPart{stream: stream} }}
		w.end = func() error {
			if err := stream.Close(); err != nil {
				return err
			}
			return binary.Write(out, binary.LittleEndian, [2]uint32{stream.CRC, uint32(stream.Size)})
		}
		return w, w.start(styleOf(schema))
	})
}

// Zstd returns a format of text with a zstd frame to each group. The style must have no footer.
func Zstd(styleOf func(types.Schema) (render.Style, error)) Format {
	return Buffered(func(out io.Writer, schema types.Schema) (*compressedText, error) {
		w := &compressedText{newPart: func() compressor { return &zstdPart{out: out} }, end: func() error { return nil }}
		return w, w.start(styleOf(schema))
	})
}

// compressor is an Encoder of bytes.
type compressor interface {
	io.Writer
	Seal() error
	Flush() error
}

type compressedText struct {
	style   render.Style
	newPart func() compressor
	end     func() error
}

func (w *compressedText) start(style render.Style, err error) error {
	if w.style = style; err != nil {
		return err
	}
	header := w.newPart()
	if _, err := header.Write(style.Header); err != nil {
		return err
	}
	if err := header.Seal(); err != nil {
		return err
	}
	return header.Flush()
}

func (w *compressedText) NewEncoder() *textEncoder {
	return &textEncoder{compressor: w.newPart(), printer: render.Printer{Style: w.style}}
}

func (w *compressedText) Close() error { return w.end() }

type textEncoder struct {
	compressor
	printer render.Printer
	text    []byte
}

func (e *textEncoder) Append(batch *vector.Batch) error {
	e.text = e.printer.Append(e.text[:0], batch)
	if err := e.printer.Err(); err != nil {
		return err
	}
	_, err := e.Write(e.text)
	return err
}

type gzipPart struct {
	deflate.Part
	stream *deflate.Stream
}

func (p *gzipPart) Flush() error { return p.stream.Add(&p.Part) }

type zstdPart struct {
	out     io.Writer
	encoder *zstd.Encoder
	frame   bytes.Buffer
	begun   bool
}

func (p *zstdPart) Write(text []byte) (n int, err error) {
	if p.encoder == nil {
		p.encoder, err = zstd.NewWriter(&p.frame, zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedFastest),
			zstd.WithWindowSize(1<<20), zstd.WithZeroFrames(true))
		if err != nil {
			return 0, err
		}
	}
	p.begun = true
	return p.encoder.Write(text)
}

func (p *zstdPart) Seal() error {
	if !p.begun {
		return nil
	}
	return p.encoder.Close()
}

func (p *zstdPart) Flush() error {
	if !p.begun {
		return nil
	}
	_, err := p.frame.WriteTo(p.out)
	p.encoder.Reset(&p.frame)
	p.begun = false
	return err
}
