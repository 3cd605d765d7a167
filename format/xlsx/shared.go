package xlsx

import (
	"archive/zip"
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"encoding/xml"
	"errors"
	"io"
	"strconv"

	"example.com/tablefs/internal/limits"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/internal/scratch"
)

// SharedText is the list of texts that cells refer to by number. It must be closed once its sheet is read.
type SharedText struct {
	data   *scratch.Stream
	bounds *scratch.Stream // 0, then where each text ends in data
}

const (
	boundBytes = 4
	// freeBytes of each file stay in memory whatever the budget.
	freeBytes = 256 << 10
)

// Use keeps the texts in memory as far as the budget allows, and in scratch files beyond that.
func (s *SharedText) Use(share *memory.Share, create scratch.Create) {
	s.data = scratch.NewStream(create, &memory.Allowance{Share: share, Free: freeBytes}, scratch.ForLookups)
	s.bounds = scratch.NewStream(create, &memory.Allowance{Share: share, Free: freeBytes}, scratch.ForLookups)
}

// Close frees the texts.
func (s *SharedText) Close() {
	if s.data != nil {
		s.data.Close()
		s.bounds.Close()
	}
}

func (s *SharedText) read(ctx context.Context, part *zip.File) error {
	if part == nil {
		return nil
	}
	// The writers keep their first error for Flush.
	data, bounds := bufio.NewWriterSize(s.data, 64<<10), bufio.NewWriterSize(s.bounds, 64<<10)
	_, _ = bounds.Write(make([]byte, boundBytes))
	t, err := openTokens(ctx, part)
	var item contents
	for size, count := 0, 0; err == nil; {
		var element xml.StartElement
		if element, err = t.nextElement(); err != nil || element.Name.Local != "si" {
			continue
		}
		err = t.readContents(&item)
		n, _ := data.Write(unescape(item.text))
		if size, count = size+n, count+1; size+boundBytes*count > limits.WorkbookHeldBytes {
			return errHeld
		}
		_, _ = bounds.Write(binary.LittleEndian.AppendUint32(bounds.AvailableBuffer(), uint32(size)))
	}
	if errors.Is(err, io.EOF) {
		return errors.Join(data.Flush(), bounds.Flush())
	}
	return err
}

func (s *SharedText) at(number []byte) ([]byte, error) {
	i, err := strconv.ParseInt(string(bytes.TrimSpace(number)), 10, 64)
	if err != nil || i < 0 || i >= s.bounds.Size()/boundBytes-1 {
		return nil, errors.New("a cell refers to text that is missing")
	}
	var bounds [2 * boundBytes]byte
	if _, err := s.bounds.ReadAt(bounds[:], i*boundBytes); err != nil {
		return nil, err
	}
	start, end := binary.LittleEndian.Uint32(bounds[:]), binary.LittleEndian.Uint32(bounds[boundBytes:])
	text := make([]byte, end-start)
	_, err = s.data.ReadAt(text, int64(start))
	return text, err
}
