package drop

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"strings"

	"example.com/tablefs/format/charset"
	"example.com/tablefs/format/csv"
	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/loader"
	"example.com/tablefs/segment/history"
	"example.com/tablefs/segment/manifest"
)

// convertFile loads a file, or the rows that were appended to one that has loaded and gone.
func (t *transaction) convertFile(ctx context.Context, in *input, request loader.Request) (err error) {
	in.source, in.start, in.columns = cmp.Or(in.sent, in.source), 0, columns{}
	in.with = nil
	if t.group == nil { // nothing is appended to a stream's load
		in.with = t.to.With.reading()
	}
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
	if !isDelimited(in.name) && !isKind(in.name, loader.JSONLines) {
		return nil
	}
	load, earlier, err := t.to.lastWritten(in.name)
	if err != nil || load.Bytes == 0 {
		return err
	}
	names := earlier.Columns.namesIn(request.Schema)
	if isDelimited(in.name) {
		// Text with a header is spelled like the earlier file, but need not have its titles or its footer.
		with := maps.Clone(earlier.With)
		maps.DeleteFunc(with, func(name, _ string) bool { return name == "header" || name == "skip_rows" || name == "skip_footer" })
		with = in.with.over(with)
		if err := with.applyTo(&request.Options); err != nil {
			return err
		}
		// A fault in the text is left for the load to report.
		if head, err := loader.ReadHead(ctx, *request); err == nil && namesColumns(head, append(request.Schema.Names(), names...)) {
			in.with = with
			return nil
		}
	}
	if err := in.with.over(earlier.With).applyTo(&request.Options); err != nil {
		return err
	}
	if t.to.Overwrite {
		return refuseAppend(in, load, "that would replace every row with these; append in incoming/, or write the whole file with >")
	}
	if isDelimited(in.name) {
		if err := in.putBelow(ctx, names, load, earlier, &request.Options.Layout); err != nil {
			return err
		}
	}
	in.start, in.with = cmp.Or(earlier.Start, load.ID), earlier.With
	return nil
}

// lastWritten returns the record of what a sender would now be appending to, or a zero one.
func (to Destination) lastWritten(name string) (manifest.Load, extra, error) {
	for load, err := range history.LoadsNamed(to.Table, name) {
		if err != nil {
			return load, extra{}, err
		}
		if load.File != name || !sees(to.Sender.User, load) {
			continue
		}
		kept, err := extraOf(load)
		if addedNothing := kept.Appended && (load.Status == manifest.Rejected || load.Bytes == 0); !addedNothing {
			return load, kept, err
		}
	}
	return manifest.Load{}, extra{}, nil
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
func (in *input) putBelow(ctx context.Context, names []string, load manifest.Load, earlier extra, layout *csv.Options) error {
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
	switch {
	case load.Status == manifest.Rejected:
		return refuseAppend(in, load, "that file was refused; mend it, add these rows, and send it whole")
	case earlier.Columns.Count == 0: // as from version 0.1.0, so the rows must speak for themselves
		return nil
	case names == nil:
		return refuseAppend(in, load, "the order of its columns is no longer known; put a header above these rows, or send them with >")
	case layout.SkipFooter.Value > 0:
		return refuseAppend(in, load, "skip_footer leaves out the last rows, and more may follow; "+sendWhole)
	case !earlier.EndedLine && actual.HasPlainLines() && bytes.IndexAny(first[mark:n], "\r\n") != 0:
		return refuseAppend(in, load, "its last line had no line end, so this would continue a row that has loaded; start with a line end, or "+sendWhole)
	}
	if separator := earlier.Columns.Separator; separator != 0 {
		layout.Delimiter = csv.Given(separator)
	}
	text, err := actual.EncodeStart(headerLine(names, layout))
	layout.Encoding, layout.HeaderRows, layout.SkipRows = actual, csv.Given(1), csv.Given(0)
	in.sent, in.source = in.source, headed{text, in.source, int64(len(text) - mark)}
	return err
}

// headerLine spells names with the quote and the escape that the rows below are read with.
func headerLine(names []string, layout *csv.Options) []byte {
	separator, quote := string([]byte{cmp.Or(layout.Delimiter.Value, ',')}), cmp.Or(layout.Quote.Value, '"')
	q, escape := string([]byte{quote}), string([]byte{cmp.Or(layout.Escape.Value, quote)})
	escaper := strings.NewReplacer(q, escape+q, escape, escape+escape)
	fields := make([]string, len(names))
	for i, name := range names {
		if layout.Quote != csv.Given[byte](0) && (strings.ContainsAny(name, separator+q+escape+"\r\n") || strings.TrimSpace(name) != name) {
			name = q + escaper.Replace(name) + q
		}
		fields[i] = name
	}
	return []byte(strings.Join(fields, separator) + "\n")
}

func refuseAppend(in *input, load manifest.Load, reason string) error {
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
