package charset

import (
	"encoding/binary"
	"unicode/utf8"

	"golang.org/x/text/transform"

	"example.com/tablefs/internal/fault"
)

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
