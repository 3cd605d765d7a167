package drop

import (
	"bytes"
	"cmp"
	"context"
	stdcsv "encoding/csv"
	"errors"
	"fmt"
	"io"

	"example.com/tablefs/format/charset"
	"example.com/tablefs/format/csv"
	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/loader"
	"example.com/tablefs/segment"
)

// convertFile loads a file, or the rows that were appended to one that has loaded and gone.
func (t *transaction) convertFile(ctx context.Context, in *input, request loader.Request) (err error) {
	in.source, in.start, in.columns = cmp.Or(in.sent, in.source), 0, columns{}
	request.Name, request.Source = in.name, in.source
	if in.appended && !in.blank {
		if err := t.continueFile(ctx, in, &request); err != nil {
			return err
		}
	}
	switch err := in.convert(ctx, request, loader.Load); {
	case err != nil && in.start != 0 && errors.Is(err, fault.BadData):
		return fmt.Errorf("%w; these rows were appended to load %d and read as the rest of its file, so append them again once mended", err, in.start)
	case err != nil || t.group != nil || in.blank || !isDelimited(in.name):
		return err
	}
	request.Source = in.source
	if head, err := loader.ReadHead(ctx, request); err == nil { // the file has been read, and only appends and resends need this
		in.columns, in.fields = columnsOf(head, in.result.Schema), head.Columns(in.result.Schema)
	}
	return nil
}

// continueFile puts the earlier file's header above appended rows. Text with a header of its own stays a file of its own.
func (t *transaction) continueFile(ctx context.Context, in *input, request *loader.Request) error {
	if !isDelimited(in.name) && !isJSONLines(in.name) {
		return nil
	}
	load, err := t.to.lastWritten(in.name)
	if err != nil || load.Bytes == 0 {
		return err
	}
	earlier := decodeExtra(load.Extra)
	names := earlier.columns.namesIn(request.Schema)
	if isDelimited(in.name) {
		// A fault in the text is left for the load to report.
		if head, err := loader.ReadHead(ctx, *request); err == nil && namesColumns(head, append(request.Schema.Names(), names...)) {
			return nil
		}
	}
	if t.to.Overwrite {
		return refuseAppend(in, load, "that would replace every row with these; append in incoming/, or write the whole file with >")
	}
	if isDelimited(in.name) {
		if err := in.putBelow(ctx, names, load, &request.Options.Layout); err != nil {
			return err
		}
	}
	in.start = cmp.Or(earlier.start, load.ID)
	return nil
}

// lastWritten returns the record of what a sender would now be appending to, or a zero one.
func (to Destination) lastWritten(name string) (segment.Load, error) {
	for load, err := range to.Table.LoadsNamed(name) {
		addedNothing := decodeExtra(load.Extra).appended && (load.Status == segment.Rejected || load.Bytes == 0)
		if err != nil || load.File == name && sees(to.UID, load) && !addedNothing {
			return load, err
		}
	}
	return segment.Load{}, nil
}

// namesColumns reports whether at least half of a header is known names.
func namesColumns(head loader.Head, known types.NameList) bool {
	matches := 0
	for _, name := range head.Names {
		if known.Has(name) {
			matches++
		}
	}
	return head.Named && matches > 0 && 2*matches >= len(head.Names)
}

// putBelow makes the input's source start with the header of an earlier load, and sets the layout to match.
func (in *input) putBelow(ctx context.Context, names []string, load segment.Load, layout *csv.Options) error {
	const sendWhole = "write the pieces to a name that ends in .part, and rename it when it is whole"
	var first [len(charset.Mark) + 1]byte
	size, _, err := in.source.Wait(ctx, int64(len(first)))
	if err != nil {
		return err
	}
	n, err := in.source.ReadAt(first[:min(size, int64(len(first)))], 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	actual, mark := charset.Of(first[:n], layout.Encoding)
	earlier := decodeExtra(load.Extra)
	switch {
	case load.Status == segment.Rejected:
		return refuseAppend(in, load, "that file was refused; mend it, add these rows, and send it whole")
	case earlier.columns.count == 0: // as from version 0.1.0, so the rows must speak for themselves
		return nil
	case names == nil:
		return refuseAppend(in, load, "the order of its columns is no longer known; put a header above these rows, or send them with >")
	case layout.SkipFooter.Value > 0:
		return refuseAppend(in, load, "skip_footer leaves out the last rows, and more may follow; "+sendWhole)
	case !earlier.endedLine && actual.HasPlainLines() && bytes.IndexAny(first[mark:n], "\r\n") != 0:
		return refuseAppend(in, load, "its last line had no line end, so this would continue a row that has loaded; start with a line end, or "+sendWhole)
	}
	var header bytes.Buffer
	w := stdcsv.NewWriter(&header)
	if separator := earlier.columns.separator; separator != 0 {
		w.Comma, layout.Delimiter = rune(separator), csv.Given(separator)
	}
	if err := w.WriteAll([][]string{names}); err != nil {
		return err
	}
	text, err := actual.EncodeStart(header.Bytes())
	layout.Encoding, layout.HeaderRows, layout.SkipRows = actual, csv.Given(1), csv.Given(0)
	in.sent, in.source = in.source, headed{text, in.source, int64(len(text) - mark)}
	return err
}

func refuseAppend(in *input, load segment.Load, reason string) error {
	return fault.BadData.Errorf("cannot append to %q, which was load %d: %s", in.name, load.ID, reason)
}

// headed is a source with a header in the place of any byte-order mark.
type headed struct {
	header []byte
	rows   loader.Source
	shift  int64 // from an offset in rows
}

func (h headed) ReadAt(p []byte, off int64) (int, error) {
	n := copy(p, h.header[min(off, int64(len(h.header))):])
	if n == len(p) {
		return n, nil
	}
	more, err := h.rows.ReadAt(p[n:], off+int64(n)-h.shift)
	return n + more, err
}

func (h headed) Wait(ctx context.Context, n int64) (size int64, complete bool, err error) {
	size, complete, err = h.rows.Wait(ctx, n-h.shift)
	return size + h.shift, complete, err
}
