package xlsx

import (
	"fmt"
	"strings"

	"example.com/tablefs/format/types"
)

// The styles of cells, after the general one and that of text.
const (
	dateStyle = iota + 2
	secondStyle
	millisecondStyle
	firstExactStyle // then one for each scale

	mostDecimals = 20
)

const (
	declaration   = `<?xml version="1.0" encoding="UTF-8" standalone="yes"?>` + "\n"
	schemas       = "http://schemas.openxmlformats.org/"
	mainSpace     = ` xmlns="` + schemas + `spreadsheetml/2006/main"`
	relationKinds = schemas + "officeDocument/2006/relationships"
	relations     = `<Relationships xmlns="` + schemas + `package/2006/relationships">`
	contentKinds  = "application/vnd.openxmlformats-officedocument.spreadsheetml."
)

type fixedPart struct{ name, content string }

// fixedParts are the files of a workbook other than its sheet.
func fixedParts() []fixedPart {
	return []fixedPart{
		{"[Content_Types].xml", `<Types xmlns="` + schemas + `package/2006/content-types">` +
			`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>` +
			`<Default Extension="xml" ContentType="application/xml"/>` +
			`<Override PartName="/xl/workbook.xml" ContentType="` + contentKinds + `sheet.main+xml"/>` +
			`<Override PartName="/xl/styles.xml" ContentType="` + contentKinds + `styles+xml"/>` +
			`<Override PartName="/xl/worksheets/sheet1.xml" ContentType="` + contentKinds + `worksheet+xml"/></Types>`},
		{"_rels/.rels", relations + `<Relationship Id="rId1" Type="` + relationKinds + `/officeDocument" Target="xl/workbook.xml"/></Relationships>`},
		{"xl/workbook.xml", `<workbook` + mainSpace + ` xmlns:r="` + relationKinds + `"><sheets><sheet name="Sheet1" sheetId="1" r:id="rId1"/></sheets></workbook>`},
		{"xl/_rels/workbook.xml.rels", relations + `<Relationship Id="rId1" Type="` + relationKinds + `/worksheet" Target="worksheets/sheet1.xml"/>` +
			`<Relationship Id="rId2" Type="` + relationKinds + `/styles" Target="styles.xml"/></Relationships>`},
		{"xl/styles.xml", styleSheet()},
	}
}

func styleSheet() string {
	const textFormat, firstCustomFormat = 49, 164
	const style = `<xf numFmtId="%d" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>`
	codes := []string{`yyyy\-mm\-dd`, `yyyy\-mm\-dd\ hh:mm:ss`, `yyyy\-mm\-dd\ hh:mm:ss.000`, "0"}
	for scale := 1; scale <= mostDecimals; scale++ {
		codes = append(codes, "0."+strings.Repeat("0", scale))
	}
	formats, styles := "", fmt.Sprintf(style+style, 0, textFormat)
	for i, code := range codes {
		formats += fmt.Sprintf(`<numFmt numFmtId="%d" formatCode="%s"/>`, firstCustomFormat+i, code)
		styles += fmt.Sprintf(style, firstCustomFormat+i)
	}
	return fmt.Sprintf(`<styleSheet`+mainSpace+`><numFmts count="%d">%s</numFmts>`+
		`<fonts count="1"><font><sz val="11"/><name val="Calibri"/></font></fonts>`+
		`<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>`+
		`<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>`+
		`<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs><cellXfs count="%d">%s</cellXfs>`+
		`<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>`,
		len(codes), formats, dateStyle+len(codes), styles)
}

// sheetStart makes columns wide enough that no number or date shows as ####.
func sheetStart(schema types.Schema) []byte {
	start := []byte(declaration + "<worksheet" + mainSpace + ">")
	if len(schema) > 0 {
		start = append(start, "<cols>"...)
		for i, column := range schema {
			width := 12
			if t := column.Type; t.IsExact() {
				width = max(width, min(t.Digits(), shownDigits+int(t.Scale))+3)
			} else if t.Kind != types.Date && t.Kind != types.Boolean {
				width = 24
			}
			start = fmt.Appendf(start, `<col min="%d" max="%[1]d" width="%d" customWidth="1"/>`, i+1, width)
		}
		start = append(start, "</cols>"...)
	}
	return append(start, "<sheetData>"...)
}
