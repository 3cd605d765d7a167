package loader_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/unicode"

	"example.com/tablefs/fs/mounttest"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/limits"
	"example.com/tablefs/loader"
)

type sheetRows = [][]any

// workbookOf writes rows to Sheet1, and then applies the changes.
func workbookOf(tb failer, rows sheetRows, changes ...func(*excelize.File) error) []byte {
	f := excelize.NewFile()
	for i, row := range rows {
		must(tb, f.SetSheetRow("Sheet1", "A"+strconv.Itoa(i+1), &row))
	}
	for _, change := range changes {
		must(tb, change(f))
	}
	content, err := f.WriteToBuffer()
	must(tb, err)
	return content.Bytes()
}

func formatted(column string, builtIn int, custom string) func(*excelize.File) error {
	return func(f *excelize.File) error {
		style := &excelize.Style{NumFmt: builtIn}
		if custom != "" {
			style.CustomNumFmt = &custom
		}
		id, err := f.NewStyle(style)
		return errors.Join(err, f.SetColStyle("Sheet1", column, id))
	}
}

// rewritten edits the XML of Sheet1, for cells that excelize does not write.
func rewritten(tb failer, content []byte, old, replacement string) []byte {
	from, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	must(tb, err)
	var out, part bytes.Buffer
	to := zip.NewWriter(&out)
	for _, file := range from.File {
		r, err := file.Open()
		must(tb, err)
		part.Reset()
		_, err = part.ReadFrom(r)
		must(tb, err)
		w, err := to.Create(file.Name)
		must(tb, err)
		_, err = w.Write(bytes.ReplaceAll(part.Bytes(), []byte(old), []byte(replacement)))
		must(tb, err)
	}
	must(tb, to.Close())
	return out.Bytes()
}

func TestWorkbooks(t *testing.T) {
	simple := sheetRows{{"k", "n"}, {"a", 1}, {"b", 777}}
	withCell := func(xml string) []byte { return rewritten(t, workbookOf(t, simple), `><v>777</v>`, xml) }
	withFormula := func(rows sheetRows) []byte { return rewritten(t, workbookOf(t, rows), `><v>777</v>`, `><f>1+1</f>`) }
	second := func(f *excelize.File) error {
		_, err := f.NewSheet("Other")
		return errors.Join(err, f.SetSheetCol("Other", "C2", &[]any{"x", 5}))
	}
	hide := func(f *excelize.File) error { return f.SetSheetVisible("Other", false) }
	from1904 := func(f *excelize.File) error {
		return f.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: new(true)})
	}
	for _, c := range []struct {
		first, properties string
		file              []byte
		want              string
	}{
		{"", "", workbookOf(t, nil), ": "},
		{"", "", workbookOf(t, sheetRows{{"zip", "id", "ok", "x"}, {"00731", "12", true, 0.30000000000000004}, {"10115", "13", false, 1.234}}),
			"STRING STRING BOOLEAN DECIMAL(4,3): zip|id|ok|x/00731|12|true|0.300/10115|13|false|1.234"},
		{"", "", workbookOf(t, sheetRows{{"Sales in May"}, {}, {"k", "n"}, {"a", 1}, {}, {"b, \"c\"", 2}, {"Total", 3}}), "STRING BIGINT: k|n/a|1/b, \"c\"|2"},
		{"", "", workbookOf(t, sheetRows{{"a", "b", "c", "d", "e"}, {45292, 45292.5, 0.75, 1.5625, 0.125}},
			formatted("A", 14, ""), formatted("B", 0, "dd.mm.yyyy"), formatted("C", 20, ""), formatted("D", 0, "[h]:mm"), formatted("E", 0, `[Red]0.0 "days"`)),
			"DATE TIMESTAMP STRING STRING DECIMAL(4,3): a|b|c|d|e/2024-01-01|2024-01-01 12:00:00|18:00:00|37:30:00|0.125"},
		{"", "", workbookOf(t, sheetRows{{"a"}, {1}, {61}}, formatted("A", 14, "")), "DATE: a/1900-01-01/1900-03-01"},
		{"", "", workbookOf(t, sheetRows{{"a"}, {1}}, formatted("A", 14, ""), from1904), "DATE: a/1904-01-02"},
		{"", "decimal_mark=comma delimiter=tab", workbookOf(t, sheetRows{{"k", "n"}, {"a", 1.234}, {"b", "2,5"}}), "STRING DECIMAL(4,3): k|n/a|1.234/b|2.500"},
		{"", "", withCell(`><f>1+1</f><v>2</v>`), "STRING BIGINT: k|n/a|1/b|2"},
		{"", "", withCell(` t="e"><v>#N/A</v>`), "STRING BIGINT: k|n/a|1/b|"},
		{"", "", withCell(` t="inlineStr"><is><r><t>x_x0021_</t></r><r><t>y</t></r><rPh><t>z</t></rPh></is>`), "STRING STRING: k|n/a|1/b|x!y"},
		{"k,n\nz,0\n", "", withCell(` t="e"><v>#DIV/0!</v>`), `line 3, column "n": "#DIV/0!" is not a BIGINT`},
		{"k,n\nz,0\n", "", workbookOf(t, sheetRows{{"k", "n"}, {"a\nb\nc", 1}, {"d", 2}, {"e\nf", "x"}, {"g", 2}}), `line 4, column "n"`},
		{"k,n\nz,0\n", "bad_records=ignore", withCell(` t="e"><v>#DIV/0!</v>`), "STRING BIGINT: k|n/z|0/a|1"},
		{"", "", withCell(`><f>1+1</f>`), "cell B3 has a formula that was never calculated"},
		{"", "", withCell(` t="str"><f>A1</f>`), "cell B3 has a formula that was never calculated"},
		{"", "skip_footer=1", withCell(`><f>1+1</f>`), "STRING BIGINT: k|n/a|1"},
		{"", "skip_footer=1", rewritten(t, withCell(`><f>1+1</f><v>0</v>`), `<calcPr `, `<calcPr fullCalcOnLoad="1" `), "STRING BIGINT: k|n/a|1"},
		{"", "skip_footer=1", rewritten(t, withCell(`><f>1+1</f><v>0</v>`), `</sheetData>`, `</sheetData><sheetCalcPr fullCalcOnLoad="1"/>`), "STRING BIGINT: k|n/a|1"},
		{"", "skip_footer=1", withFormula(sheetRows{{"k", "n"}, {"a", 1}, {"b", 777}, {}, {"end"}}), "cell B3 has a formula"},
		{"", "skip_footer=2", withFormula(sheetRows{{"k", "n"}, {"a", 1}, {nil, 777}, {}, {"end"}}), "STRING BIGINT: k|n/a|1"},
		{"", "skip_footer=2", withFormula(sheetRows{{"k", 777}, {"a", 1}}), "cell B1 has a formula"},
		{"", "skip_rows=1", withFormula(sheetRows{{"As of", 777}, {"k", "n"}, {"a", 1}}), "STRING BIGINT: k|n/a|1"},
		{"", "skip_rows=1", withFormula(sheetRows{{"As of"}, {"k", 777}, {"a", 1}}), "cell B2 has a formula"},
		{"", "", withCell(` t="str"><f>""</f><v></v>`), "STRING BIGINT: k|n/a|1/b|"},
		{"", "", withCell(`><f>1-1</f><v>0</v>`), "STRING BIGINT: k|n/a|1/b|0"},
		{"", "", rewritten(t, withCell(`><f>1+1</f><v>0</v>`), `<calcPr `, `<calcPr fullCalcOnLoad="1" `), "cell B3 has a formula that was never calculated"},
		{"", "", rewritten(t, withCell(`><f>1+1</f><v>0</v>`), `</sheetData>`, `</sheetData><sheetCalcPr fullCalcOnLoad="true"/>`), "cell B3 has a formula"},
		{"", "", withCell(` t="inlineStr"><v>1.0</v><is><t>x.</t></is>`), "STRING STRING: k|n/a|1/b|x."},
		{"", "", withCell(`><v>2</v><is><t>two</t></is>`), "STRING BIGINT: k|n/a|1/b|2"},
		{"", "", withCell(`><is><t>two</t></is>`), "STRING STRING: k|n/a|1/b|two"},
		{"", "", withCell(` s="" t=""><v>2</v>`), "STRING BIGINT: k|n/a|1/b|2"},
		{"", "", withCell(`><v>2</x>`), "damaged"},
		{"", "", workbookOf(t, simple, second), `set sheet to one of "Sheet1", "Other"`},
		{"", "sheet=other", workbookOf(t, simple, second), "BIGINT: x/5"},
		{"", "sheet=none", workbookOf(t, simple), `no sheet "none"`},
		{"", "", workbookOf(t, nil, second), "BIGINT: x/5"},
		{"", "", workbookOf(t, simple, second, hide), "STRING BIGINT: k|n/a|1/b|777"},
	} {
		for _, options := range []loader.Options{{}, tiny} {
			loaded := &table{options: options}
			if c.first != "" {
				must(t, loaded.load(c.first))
			}
			err := loaded.set(t, c.properties).loadBinary("a.xlsx", c.file)
			if got := loaded.summary(t); err == nil && got != c.want || err != nil && !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %s, %v; want %s", got, err, c.want)
			}
		}
	}
	checkDamage(t, "a.xlsx", workbookOf(t, simple), 200)

	one, other := new(table).set(t, "sheet=Sheet1"), new(table).set(t, "sheet=Other")
	both := workbookOf(t, simple, second)
	must(t, errors.Join(one.loadBinary("a.xlsx", both), other.loadBinary("a.xlsx", both)))
	if one.last.Hash == other.last.Hash {
		t.Error("another sheet would be taken for a duplicate")
	}
}

func TestPartsAreFoundThroughRelationships(t *testing.T) {
	links := func(targets ...string) (xml string) {
		for i := 0; i < len(targets); i += 2 {
			xml += `<Relationship Id="` + targets[i] + `" Type="http://purl.oclc.org/ooxml/officeDocument/relationships/` + targets[i] + `" Target="` + targets[i+1] + `"/>`
		}
		return "<Relationships>" + xml + "</Relationships>"
	}
	shared, err := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(
		`<?xml version="1.0" encoding="UTF-16"?><sst><si><t>é</t></si><si><t>day</t></si></sst>`)
	must(t, err)
	parts := map[string]string{
		"_rels/.rels":              links("officeDocument", "book/Main.xml"),
		"book/main.xml":            `<x:workbook xmlns:x="x" xmlns:r="r"><x:sheets><x:sheet name="S" sheetId="1" r:id="worksheet"/></x:sheets></x:workbook>`,
		"book/_rels/main.xml.rels": links("worksheet", "../data/my%20cells.xml", "styles", "/look.xml", "sharedStrings", `.\words.xml`),
		"book/words.xml":           shared,
		"look.xml": `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="d/m/yy"/></numFmts>` +
			`<cellStyleXfs><xf/></cellStyleXfs><cellXfs><xf numFmtId="0"/><xf numFmtId="164"/></cellXfs></styleSheet>`,
		"xl/styles.xml": `<styleSheet/>`,
		"data/my cells.xml": `<worksheet><sheetData><row><c t="s"><v>0</v></c><c t="s"><v>1</v></c></row>` +
			`<row><c><v>45352</v></c><c s="1"><v>45352</v></c></row></sheetData></worksheet>`,
	}
	load := func() (*table, error) {
		var file bytes.Buffer
		archive := zip.NewWriter(&file)
		for name, content := range parts {
			w, err := archive.Create(name)
			must(t, err)
			_, err = w.Write([]byte(content))
			must(t, err)
		}
		must(t, archive.Close())
		loaded := new(table)
		return loaded, loaded.loadBinary("a.xlsx", file.Bytes())
	}
	if loaded, err := load(); err != nil || loaded.summary(t) != "BIGINT DATE: é|day/45352|2024-03-01" {
		t.Errorf("got %s, %v", loaded.summary(t), err)
	}
	delete(parts, "look.xml")
	if _, err := load(); !errors.Is(err, fault.BadData) {
		t.Errorf("without its styles, which tell dates from numbers: %v", err)
	}
}

func TestFormulasFromXlsxWriter(t *testing.T) {
	const script = `
import os, sys, xlsxwriter
os.chdir(sys.argv[1])
for name, mode, result in [("auto", "auto", []), ("manual", "manual", []), ("given", "auto", [None, 4])]:
    with xlsxwriter.Workbook(name) as book:
        book.set_calc_mode(mode)
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["a", "b"])
        sheet.write(1, 0, 0)
        sheet.write_formula(1, 1, "=A2+4", *result)
`
	dir := t.TempDir()
	if out, err := exec.Command(mounttest.DataPython(t), "-c", script, dir).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for name, want := range map[string]string{"auto": "never calculated", "manual": "never calculated", "given": "BIGINT BIGINT: a|b/0|4"} {
		content, err := os.ReadFile(filepath.Join(dir, name))
		must(t, err)
		loaded := new(table)
		err = loaded.loadBinary("a.xlsx", content)
		if got := loaded.summary(t); err == nil && got != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %s, %v", name, got, err)
		}
	}
}

func TestWorkbookPastTheLimit(t *testing.T) {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	_, err := archive.CreateRaw(&zip.FileHeader{Name: "xl/worksheets/sheet1.xml", UncompressedSize64: limits.WorkbookBytes + 1})
	must(t, errors.Join(err, archive.Close()))
	if err := new(table).loadBinary("a.xlsx", file.Bytes()); !errors.Is(err, fault.TooLarge) {
		t.Fatal(err)
	}
}

func TestWorkbooksFromOtherWriters(t *testing.T) {
	const script = `
import datetime as dt, os, sys, pandas, polars
os.chdir(sys.argv[1])
data = {"zip": ["00731", "é"], "n": [0.1 + 0.2, None], "ok": [True, False], "day": [dt.date(2024, 2, 29), None], "at": [dt.datetime(2024, 1, 2, 3, 4, 5)] * 2}
for engine in ["openpyxl", "xlsxwriter"]:
    pandas.DataFrame(data).to_excel(engine + ".xlsx", engine=engine, index=False)
polars.DataFrame(data).write_excel("polars.xlsx")
`
	const want = "STRING DECIMAL(2,1) BOOLEAN DATE TIMESTAMP: zip|n|ok|day|at/00731|0.3|true|2024-02-29|2024-01-02 03:04:05/é||false||2024-01-02 03:04:05"
	dir := t.TempDir()
	if out, err := exec.Command(mounttest.DataPython(t), "-c", script, dir).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	for _, name := range []string{"openpyxl.xlsx", "xlsxwriter.xlsx", "polars.xlsx"} {
		content, err := os.ReadFile(filepath.Join(dir, name))
		must(t, err)
		loaded := new(table)
		must(t, loaded.loadBinary(name, content))
		if got := loaded.summary(t); got != want {
			t.Errorf("%s: got %s", name, got)
		}
	}
}
