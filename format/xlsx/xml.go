package xlsx

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/xml"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"example.com/tablefs/internal/limits"
)

// tokens streams one part of the archive.
type tokens struct {
	ctx     context.Context
	input   io.LimitedReader // renewed for each element, which bounds what one can take
	decoder *xml.Decoder
}

func openTokens(ctx context.Context, part *zip.File) (*tokens, error) {
	content, err := openPart(part)
	t := &tokens{ctx: ctx, input: io.LimitedReader{R: content}}
	t.decoder = newDecoder(&t.input)
	return t, err
}

// nextElement returns the next start tag, or io.EOF once the part has passed its checksum.
func (t *tokens) nextElement() (xml.StartElement, error) {
	t.input.N = int64(limits.Row.Bytes())
	for t.ctx.Err() == nil {
		token, err := t.decoder.Token()
		if start, is := token.(xml.StartElement); is || err != nil {
			return start, err
		}
	}
	return xml.StartElement{}, context.Cause(t.ctx)
}

// contents are those of a cell or a shared text. Some writers give a cell both a value and a text.
type contents struct {
	value, text                []byte
	hasValue, hasText, formula bool
}

// readContents reads the element that has just begun, without phonetic guides. It reuses the buffers of c.
func (t *tokens) readContents(c *contents) error {
	*c = contents{value: c.value[:0], text: c.text[:0]}
	var wanted *[]byte
	guide := false
	for depth := 1; depth > 0; {
		token, err := t.decoder.Token()
		switch token := token.(type) {
		case nil:
			return err
		case xml.StartElement:
			name := token.Name.Local
			depth, wanted, guide, c.formula = depth+1, nil, guide || name == "rPh", c.formula || name == "f"
			if name == "v" {
				wanted, c.hasValue = &c.value, true
			} else if name == "t" && !guide {
				wanted, c.hasText = &c.text, true
			}
		case xml.EndElement:
			depth, wanted, guide = depth-1, nil, guide && token.Name.Local != "rPh"
		case xml.CharData:
			if wanted != nil {
				*wanted = append(*wanted, token...)
			}
		}
	}
	return nil
}

// escapes are UTF-16 code units, which stand for the characters that XML cannot hold.
var escapes = regexp.MustCompile(`(?:_x[0-9A-Fa-f]{4}_)+`)

func unescape(text []byte) []byte {
	if !bytes.Contains(text, []byte("_x")) {
		return text
	}
	return escapes.ReplaceAllFunc(text, func(run []byte) []byte {
		var units []uint16
		for ; len(run) > 0; run = run[len("_x0000_"):] {
			unit, _ := strconv.ParseUint(string(run[2:6]), 16, 16) // the pattern vouches for it
			units = append(units, uint16(unit))
		}
		return []byte(string(utf16.Decode(units)))
	})
}

// cell is a cell as the file has it.
type cell struct {
	row, column int // from 1
	typ         string
	style       int
	content     []byte
	formula     bool
	valued      bool // it has an element for its content, which may be empty
}

func (c *cell) name() string {
	name := strconv.Itoa(c.row)
	for n := c.column; n > 0; n = (n - 1) / 26 {
		name = string(rune('A'+(n-1)%26)) + name
	}
	return name
}

// placeOf reads a name such as AB12 or $AB$12.
func placeOf(name string) (column, row int, err error) {
	rest := strings.ReplaceAll(name, "$", "")
	for ; rest != "" && (rest[0]|' ')-'a' < 26 && column <= sheetColumns; rest = rest[1:] {
		column = 26*column + int((rest[0]|' ')-'a') + 1
	}
	row, err = strconv.Atoi(rest)
	return column, row, err
}

// cells streams the cells of a sheet, in rising order.
type cells struct {
	*tokens
	cell
	started     bool // the sheet's data has begun
	held        contents
	recalculate bool // the sheet asks for it, after its data
}

func openCells(ctx context.Context, part *zip.File) (*cells, error) {
	t, err := openTokens(ctx, part)
	return &cells{tokens: t}, err
}

func (c *cells) next() error {
	for {
		element, err := c.nextElement()
		switch name := element.Name.Local; {
		case err != nil:
			return err
		case name == "sheetData":
			c.started = true
		case name == "row" && c.started:
			if err := c.startRow(element); err != nil {
				return err
			}
		case name == "c" && c.started:
			return c.readCell(element)
		case name == "sheetCalcPr":
			c.recalculate = slices.ContainsFunc(element.Attr, asksForCalculation)
		case name == "extLst": // its rows are the anchors of drawings
			if err := c.decoder.Skip(); err != nil {
				return err
			}
		case name == "anchor":
			c.started = false
		}
	}
}

func asksForCalculation(attribute xml.Attr) bool {
	return attribute.Name.Local == "fullCalcOnLoad" && (attribute.Value == "1" || attribute.Value == "true")
}

func (c *cells) startRow(element xml.StartElement) (err error) {
	row := c.row + 1
	for _, attribute := range element.Attr {
		if attribute.Name.Local == "r" && attribute.Value != "" {
			row, err = strconv.Atoi(attribute.Value)
		}
	}
	if err != nil || row <= c.row || row > sheetRows {
		return fmt.Errorf("the row after row %d is out of place", c.row)
	}
	c.row, c.column = row, 0
	return nil
}

func (c *cells) readCell(element xml.StartElement) (err error) {
	column, row := c.column+1, c.row
	c.typ, c.style = "n", 0
	for _, attribute := range element.Attr {
		if attribute.Value == "" {
			continue
		}
		switch attribute.Name.Local {
		case "r":
			column, row, err = placeOf(attribute.Value)
		case "s":
			c.style, err = strconv.Atoi(attribute.Value)
		case "t":
			c.typ = attribute.Value
		}
		if err != nil {
			return err
		}
	}
	if row != c.row || row == 0 || column <= c.column || column > sheetColumns {
		return fmt.Errorf("a cell of row %d is out of place", c.row)
	}
	c.column = column
	if err := c.readContents(&c.held); err != nil {
		return err
	}
	c.content, c.formula, c.valued = c.held.value, c.held.formula, c.held.hasValue || c.held.hasText
	if c.held.hasText && (c.typ == "inlineStr" || len(c.held.value) == 0) {
		c.content, c.typ = c.held.text, "inlineStr"
	}
	return nil
}
