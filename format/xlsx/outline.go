package xlsx

import (
	"archive/zip"
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
)

// outline is what matters in the workbook's own part.
type outline struct {
	Properties struct {
		Date1904 bool `xml:"date1904,attr"`
	} `xml:"workbookPr"`
	Sheets []struct {
		Name  string `xml:"name,attr"`
		State string `xml:"state,attr"`
		Link  string `xml:"id,attr"`
	} `xml:"sheets>sheet"`
	Calculation struct {
		ID     string `xml:"calcId,attr"`
		OnLoad bool   `xml:"fullCalcOnLoad,attr"`
		OnSave string `xml:"calcOnSave,attr"`
	} `xml:"calcPr"`
}

// uncalculated reports whether the writer left the formulas for a spreadsheet to work out.
func (o *outline) uncalculated() bool {
	const xlsxWriter = "124519" // which in manual mode does not even ask for that
	return o.Calculation.OnLoad || o.Calculation.ID == xlsxWriter && o.Calculation.OnSave == "0"
}

var errNoSheets = errors.New("it lists no sheets")

// readOutline reads all but the cells.
func (w *workbook) readOutline(ctx context.Context, all parts) error {
	links, err := all.linksFrom("/")
	if err != nil {
		return err
	}
	part, err := all.find(links, "officeDocument", "/xl/workbook.xml")
	if err != nil || part == nil {
		return cmp.Or(err, errNoSheets)
	}
	var o outline
	if err := decode(part, &o); err != nil {
		return err
	}
	if w.epoch, w.uncalculated = epoch1900, o.uncalculated(); o.Properties.Date1904 {
		w.epoch = epoch1904
	}
	name := partName("/", part.Name)
	if links, err = all.linksFrom(name); err != nil {
		return err
	}
	if err := w.findTabs(&o, links, all); err != nil {
		return err
	}
	part, w.lostStyles = all.find(links, "styles", path.Join(path.Dir(name), "styles.xml"))
	if err := w.readStyles(part); err != nil {
		return err
	}
	part, _ = all.find(links, "sharedStrings", path.Join(path.Dir(name), "sharedstrings.xml")) // a cell that needs a missing text says so
	return w.shared.read(ctx, part)
}

func (w *workbook) findTabs(o *outline, links []link, all parts) error {
	byID := make(map[string]link, len(links))
	for _, l := range links {
		byID[l.ID] = l
	}
	for _, sheet := range o.Sheets {
		switch l, linked := byID[sheet.Link]; {
		case sheet.Link == "" || linked && !l.is("worksheet"): // a chart or a macro
		case all[l.Target] == nil:
			return fmt.Errorf("sheet %q is missing", sheet.Name)
		default:
			w.tabs = append(w.tabs, tab{sheet.Name, all[l.Target], sheet.State == "hidden" || sheet.State == "veryHidden"})
		}
	}
	if len(w.tabs) == 0 {
		return errNoSheets
	}
	return nil
}

// readStyles finds the number format of each style. A workbook need not have any.
func (w *workbook) readStyles(part *zip.File) error {
	type numbered struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	}
	var sheet struct {
		Formats []numbered `xml:"numFmts>numFmt"`
		Styles  []numbered `xml:"cellXfs>xf"`
	}
	if err := decode(part, &sheet); err != nil {
		return err
	}
	custom := map[int]numberFormat{}
	for _, format := range sheet.Formats {
		if format.Code != "" {
			custom[format.ID] = customFormat(format.Code)
		}
	}
	for _, style := range sheet.Styles {
		format, defined := custom[style.ID]
		if !defined {
			format = builtInFormat(style.ID)
		}
		w.formats = append(w.formats, format)
	}
	return nil
}
