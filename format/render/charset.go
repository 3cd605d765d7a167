package render

import (
	"encoding/binary"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/transform"

	"example.com/tablefs/internal/fault"
)

// charset is a text encoding other than plain UTF-8.
type charset struct {
	name       string
	encoding   encoding.Encoding // nil for UTF-8
	marked     bool              // the file starts with a byte-order mark
	keepsASCII bool
}

// findCharset prefers IANA's names to those of browsers, for which ascii and
// latin1 mean windows-1252 and so would let other characters through.
func findCharset(value string) (*charset, error) {
	c := &charset{name: strings.ToLower(value)}
	switch c.name {
	case "utf-8", "utf8":
		return nil, nil
	case "utf-8-bom", "utf-8-sig":
		return &charset{marked: true}, nil
	case "ascii":
		c.name = "us-ascii"
	case "utf-16": // whose encoder would mark every piece of the file
		c.name = "utf-16le"
	}
	if c.encoding, _ = ianaindex.IANA.Encoding(c.name); c.encoding == nil {
		c.encoding, _ = htmlindex.Get(c.name)
	}
	if c.encoding != nil && c.encoding != encoding.Replacement {
		const sample = "a,\\~\n"
		text, err := c.encoding.NewEncoder().String(sample)
		c.keepsASCII, c.marked = text == sample, len(text) == 2*len(sample)
		if err == nil && len(text) <= 2*len(sample) {
			return c, nil
		}
	}
	return nil, fault.Invalid.Errorf("encoding cannot be %q; give a name such as utf-8, utf-8-bom, windows-1252, shift_jis or utf-16le", value)
}

func (c *charset) converts() bool { return c != nil && c.encoding != nil }

// convert encodes the end of text, which is whole lines, in place. Spare is a buffer to reuse.
func (c *charset) convert(text []byte, start int, spare *[]byte) ([]byte, error) {
	if !c.converts() || c.keepsASCII && isASCII(text[start:]) {
		return text, nil
	}
	*spare = append((*spare)[:0], text[start:]...)
	text, n, err := transform.Append(c.encoding.NewEncoder(), text[:start], *spare)
	if err != nil {
		lacking, _ := utf8.DecodeRune((*spare)[n:])
		return text, fault.Invalid.Errorf("the encoding %s has no %q (%[2]U); choose another, such as utf-8, or replace the character", c.name, lacking)
	}
	return text, nil
}

// header encodes the start of a file.
func (c *charset) header(text []byte) ([]byte, error) {
	if c != nil && c.marked {
		text = append([]byte("\uFEFF"), text...)
	}
	return c.convert(text, 0, new([]byte))
}

func isASCII(text []byte) bool {
	var seen uint64
	for ; len(text) >= 8; text = text[8:] {
		seen |= binary.LittleEndian.Uint64(text)
	}
	for _, b := range text {
		seen |= uint64(b)
	}
	return seen&0x8080808080808080 == 0
}
