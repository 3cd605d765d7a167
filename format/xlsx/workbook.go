package xlsx

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/limits"
)

type workbook struct {
	parts   map[string]*zip.File // by lower-case name
	outline *excelize.File       // all but the cells
	tabs    []tab
	epoch   int64 // the date of serial 0
	shared  *SharedText
	formats map[int]numberFormat // by style
}

type tab struct {
	name   string
	part   *zip.File
	hidden bool
}

// Open surveys the named sheet, or with no name the only one that holds anything. It fills shared.
func Open(ctx context.Context, file io.ReaderAt, size int64, name string, shared *SharedText) (*Sheet, error) {
	archive, err := zip.NewReader(file, size)
	if err != nil {
		return nil, damaged(err)
	}
	w := &workbook{shared: shared, parts: map[string]*zip.File{}, formats: map[int]numberFormat{}}
	room := uint64(limits.WorkbookBytes)
	for _, part := range archive.File {
		if part.UncompressedSize64 > room {
			return nil, errTooLarge
		}
		room -= part.UncompressedSize64
		w.parts[strings.ToLower(strings.ReplaceAll(part.Name, `\`, "/"))] = part
	}
	if err := w.readOutline(); err != nil {
		return nil, damaged(err)
	}
	if err := w.readTabs(ctx); err != nil {
		return nil, damaged(err)
	}
	chosen, notes, err := w.choose(ctx, name)
	if err != nil {
		return nil, err
	}
	s := &Sheet{Name: chosen.name, Notes: notes, workbook: w, part: chosen.part}
	return s, s.survey(ctx)
}

var (
	errTooLarge = fault.TooLarge.Errorf("unzipped, the workbook is past the limit of %d GiB; save it as CSV", limits.WorkbookBytes>>30)
	errHeld     = fault.TooLarge.Errorf("the workbook's shared text or styles are past the limit of %d MiB; save it as CSV", limits.WorkbookHeldBytes>>20)
)

// damaged explains an error from a library, unless the fault is not in the file.
func damaged(err error) error {
	_, unreadable := errors.AsType[*fs.PathError](err)
	if err == nil || unreadable || fault.KindOf(err) != "" || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return fault.BadData.Errorf("the file is damaged or is not an xlsx workbook (%.200v); save it again", err)
}

// readOutline gives excelize an archive without the cells, since it holds all that it is given in memory.
func (w *workbook) readOutline() (err error) {
	var outline bytes.Buffer
	archive, size := zip.NewWriter(&outline), uint64(0)
	for name, part := range w.parts {
		if !slices.Contains([]string{"[content_types].xml", ".rels", "workbook.xml", "workbook.xml.rels", "styles.xml"}, path.Base(name)) {
			continue
		}
		if size += max(part.UncompressedSize64, min(part.CompressedSize64, limits.WorkbookBytes)); size > limits.WorkbookHeldBytes {
			return errHeld
		}
		if err := verify(part); err != nil {
			return err
		}
		if err := archive.Copy(part); err != nil {
			return err
		}
	}
	if err := archive.Close(); err != nil {
		return err
	}
	if w.outline, err = excelize.OpenReader(&outline); err != nil {
		return err
	}
	properties, err := w.outline.GetWorkbookProps()
	if w.epoch = epoch1900; properties.Date1904 != nil && *properties.Date1904 {
		w.epoch = epoch1904
	}
	return err
}

// verify checks a part's size and checksum, which excelize does not.
func verify(part *zip.File) error {
	content, err := part.Open()
	if err == nil {
		_, err = io.Copy(io.Discard, content)
	}
	return err
}

// readTabs finds the part of each worksheet, and reads the text that they share.
func (w *workbook) readTabs(ctx context.Context) error {
	index := w.parts["xl/_rels/workbook.xml.rels"]
	if index == nil || w.outline.WorkBook == nil {
		return errors.New("it lists no sheets")
	}
	content, err := index.Open()
	if err != nil {
		return err
	}
	var links struct {
		Relationship []struct {
			ID     string `xml:"Id,attr"`
			Type   string `xml:",attr"`
			Target string `xml:",attr"`
		}
	}
	if err := xml.NewDecoder(content).Decode(&links); err != nil {
		return err
	}
	parts, charts := map[string]*zip.File{}, map[string]bool{}
	var shared *zip.File
	for _, link := range links.Relationship {
		name, absolute := strings.CutPrefix(strings.ToLower(link.Target), "/")
		if !absolute {
			name = path.Join("xl", name)
		}
		parts[link.ID], charts[link.ID] = w.parts[name], path.Base(link.Type) != "worksheet"
		if path.Base(link.Type) == "sharedStrings" {
			shared = w.parts[name]
		}
	}
	for _, sheet := range w.outline.WorkBook.Sheets.Sheet {
		switch {
		case charts[sheet.ID] || sheet.ID == "":
		case parts[sheet.ID] == nil:
			return fmt.Errorf("sheet %q is missing", sheet.Name)
		default:
			w.tabs = append(w.tabs, tab{sheet.Name, parts[sheet.ID], sheet.State == "hidden" || sheet.State == "veryHidden"})
		}
	}
	if len(w.tabs) == 0 {
		return errors.New("it lists no sheets")
	}
	return w.shared.read(ctx, shared)
}

func (w *workbook) choose(ctx context.Context, name string) (chosen tab, notes []string, err error) {
	if name != "" {
		i := slices.IndexFunc(w.tabs, func(t tab) bool { return strings.EqualFold(t.name, name) })
		if i < 0 {
			return tab{}, nil, fault.BadData.Errorf("the workbook has no sheet %q; set sheet to one of %s", name, listTabs(w.tabs))
		}
		return w.tabs[i], nil, nil
	}
	var shown, hidden []tab
	for _, t := range w.tabs {
		switch filled, err := w.holdsValues(ctx, t); {
		case err != nil:
			return tab{}, nil, damaged(err)
		case filled && t.hidden:
			hidden = append(hidden, t)
		case filled:
			shown = append(shown, t)
		}
	}
	switch all := slices.Concat(shown, hidden); {
	case len(all) == 0:
		return w.tabs[0], nil, nil
	case len(all) == 1:
		return all[0], nil, nil
	case len(shown) == 1:
		return shown[0], []string{"skipped hidden sheets: " + listTabs(hidden)}, nil
	default:
		return tab{}, nil, fault.BadData.Errorf("%d sheets of the workbook hold data; set sheet to one of %s", len(all), listTabs(all))
	}
}

func (w *workbook) holdsValues(ctx context.Context, t tab) (bool, error) {
	cells, err := openCells(ctx, t.part)
	for err == nil {
		if err = cells.next(); err == nil {
			if _, kind, err := w.value(&cells.cell, '.'); kind != empty || err != nil {
				return true, nil
			}
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return false, err
}

func listTabs(tabs []tab) string {
	const most = 20
	var names []string
	for _, t := range tabs[:min(len(tabs), most)] {
		names = append(names, fmt.Sprintf("%.40q", t.name))
	}
	if len(tabs) > most {
		names = append(names, "...")
	}
	return strings.Join(names, ", ")
}
