// Package charset names the encodings of text, for reading and for writing. The encodings are those of x/text.
package charset

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"example.com/tablefs/internal/fault"
)

// Mark is the byte-order mark, in UTF-8.
const Mark = "\uFEFF"

// Charset is an encoding of text. Nil is plain UTF-8.
type Charset struct {
	name     string
	encoding encoding.Encoding // nil for UTF-8
	marked   bool
	// What the encoding makes of a line feed and of U+FFFD, which most lack.
	lineFeed, replacement string
	keepsASCII            bool
}

var (
	markedUTF8 = &Charset{name: "utf-8", marked: true, keepsASCII: true}
	utf16LE    = describe("utf-16le", unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM))
	utf16BE    = describe("utf-16be", unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM))
)

// spellings are names that IANA lacks, and that browsers lack too or take for a Windows code page.
var spellings = map[string]string{
	"ascii":   "us-ascii",
	"latin-1": "iso-8859-1", "iso8859-1": "iso-8859-1", "iso88591": "iso-8859-1",
	"iso8859-9": "iso-8859-9", "iso88599": "iso-8859-9",
}

// Find looks a name up among IANA's, and then among the further names that browsers know, such as cp1252.
func Find(value string) (*Charset, error) {
	name := strings.ToLower(strings.TrimSpace(value))
	switch name {
	case "utf-8-bom", "utf-8-sig":
		return markedUTF8, nil
	case "utf-16", "csutf16": // as Windows means it; IANA's would also mark every piece that is encoded
		return utf16LE, nil
	}
	found, _ := ianaindex.IANA.Encoding(cmp.Or(spellings[name], name))
	if found == nil {
		found, _ = htmlindex.Get(name)
	}
	switch found {
	case nil, encoding.Replacement:
		return nil, fault.Invalid.Errorf("encoding cannot be %q; give an IANA name such as utf-8, windows-1252, shift_jis or utf-16le, or utf-8-bom", value)
	case unicode.UTF8:
		return nil, nil
	}
	return describe(name, found), nil
}

func describe(name string, e encoding.Encoding) *Charset {
	spell := func(text string) string {
		spelled, _ := e.NewEncoder().String(text) // empty if the encoding lacks it
		return spelled
	}
	const sample = "a,\\~\n"
	return &Charset{
		name: name, encoding: e, marked: len(spell("\n")) > 1,
		lineFeed: spell("\n"), replacement: spell(replacement), keepsASCII: spell(sample) == sample,
	}
}

// Of returns the charset of a file that starts with head, and the length of
// its byte-order mark. A mark overrides what was declared.
func Of(head []byte, declared *Charset) (_ *Charset, markBytes int) {
	switch {
	case bytes.HasPrefix(head, []byte(Mark)):
		return nil, len(Mark)
	case bytes.HasPrefix(head, []byte("\xff\xfe")):
		return utf16LE, 2
	case bytes.HasPrefix(head, []byte("\xfe\xff")):
		return utf16BE, 2
	}
	return declared, 0
}

func (c *Charset) String() string {
	if c == nil {
		return "utf-8"
	}
	return c.name
}

// Converts reports whether the charset is other than UTF-8.
func (c *Charset) Converts() bool { return c != nil && c.encoding != nil }

// HasPlainLines reports whether text can be cut at ASCII's line ends, and the lines joined to others, without being decoded.
func (c *Charset) HasPlainLines() bool {
	return c == nil || c.keepsASCII && c.encoding != japanese.ISO2022JP // whose shifts outlast a line
}

// Encode converts the end of text, which is whole lines, in place. Spare is a buffer to reuse.
func (c *Charset) Encode(text []byte, start int, spare *[]byte) ([]byte, error) {
	if !c.Converts() || c.keepsASCII && IsASCII(text[start:]) {
		return text, nil
	}
	*spare = append((*spare)[:0], text[start:]...)
	text, n, err := transform.Append(c.encoding.NewEncoder(), text[:start], *spare)
	if err != nil {
		lacking, _ := utf8.DecodeRune((*spare)[n:])
		return text, fault.Invalid.Errorf("the encoding %s has no %q (%[2]U); choose another, such as utf-8, or replace the character", c, lacking)
	}
	return text, nil
}

// EncodeStart converts the start of a file, and gives it the byte-order mark that the charset calls for.
func (c *Charset) EncodeStart(text []byte) ([]byte, error) {
	if c != nil && c.marked {
		text = append([]byte(Mark), text...)
	}
	return c.Encode(text, 0, new([]byte))
}

// IsASCII reports whether no byte of the text is above 0x7F.
func IsASCII(text []byte) bool {
	var seen uint64
	for ; len(text) >= 8; text = text[8:] {
		seen |= binary.LittleEndian.Uint64(text)
	}
	for _, b := range text {
		seen |= uint64(b)
	}
	return seen&0x8080808080808080 == 0
}
