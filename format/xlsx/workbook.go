package xlsx

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/limits"
)

type workbook struct {
	tabs         []tab
	epoch        int64 // the date of serial 0
	shared       *SharedText
	formats      []numberFormat // by style
	lostStyles   error          // for a number that has a style, and so may be a date
	uncalculated bool           // see outline.uncalculated
}

type tab struct {
	name   string
	part   *zip.File
	hidden bool
}

// Open surveys the named sheet, or with no name the only one that holds anything. It fills shared.
func Open(ctx context.Context, file io.ReaderAt, size int64, name string, leftOut LeftOut, shared *SharedText) (*Sheet, error) {
	all, err := readParts(file, size)
	if err != nil {
		return nil, damaged(err)
	}
	w := &workbook{shared: shared}
	if err := w.readOutline(ctx, all); err != nil {
		return nil, damaged(err)
	}
	chosen, notes, err := w.choose(ctx, name)
	if err != nil {
		return nil, err
	}
	s := &Sheet{Name: chosen.name, Notes: notes, workbook: w, part: chosen.part}
	return s, s.survey(ctx, leftOut)
}

var (
	errTooLarge = fault.TooLarge.Errorf("unzipped, the workbook is past the limit of %d GiB; save it as CSV", limits.WorkbookBytes>>30)
	errHeld     = fault.TooLarge.Errorf("the workbook's shared text is past the limit of %d MiB; save it as CSV", limits.WorkbookHeldBytes>>20)
)

// damaged explains an error from a library, unless the fault is not in the file.
func damaged(err error) error {
	_, unreadable := errors.AsType[*fs.PathError](err)
	if err == nil || unreadable || fault.KindOf(err) != "" || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return fault.BadData.Errorf("the file is damaged or is not an xlsx workbook (%.200v); save it again", err)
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
	doubtful := false
	for err == nil {
		if err = cells.next(); err == nil {
			if _, kind, err := w.value(&cells.cell, '.'); kind != empty || err != nil {
				return true, nil
			}
			doubtful = doubtful || cells.mayBePlaceholder()
		}
	}
	if errors.Is(err, io.EOF) {
		return doubtful && cells.recalculate, nil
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
