package charset

import (
	"bytes"

	"golang.org/x/text/transform"
)

const (
	replacement = "\uFFFD"
	// damage is as long as replacement, and is not UTF-8.
	damage = "\xff\xff\xff"

	ebcdicLineFeed, ebcdicNewLine = "\x25", "\x15"
)

// NewDecoder converts text that has no byte-order mark to UTF-8. Invalid text becomes invalid UTF-8,
// so one check serves every charset. The decoder holds nothing back: it takes only what it has room to convert.
func (c *Charset) NewDecoder() transform.Transformer {
	switch {
	case !c.Converts():
		return transform.Nop
	case c.lineFeed == ebcdicLineFeed:
		return ebcdicDecoder{c.encoding.NewDecoder()}
	}
	return strictDecoder{c.encoding.NewDecoder(), c.replacement}
}

// strictDecoder tells the U+FFFD that x/text puts for invalid bytes from one that the text holds.
type strictDecoder struct {
	transform.Transformer
	genuine string // how the encoding spells U+FFFD, if it can
}

func (d strictDecoder) Transform(dst, src []byte, atEOF bool) (nDst, nSrc int, err error) {
	nDst, nSrc, err = d.Transformer.Transform(dst, src, atEOF)
	for text := dst[:nDst]; ; {
		at := bytes.Index(text, []byte(replacement))
		if at < 0 {
			return nDst, nSrc, err
		}
		if d.genuine == "" {
			copy(text[at:], damage)
		} else {
			// Such encodings have no state, so decoding again with less room finds the character's bytes.
			_, start, _ := d.Transformer.Transform(text[:at], src, atEOF)
			_, length, _ := d.Transformer.Transform(text[at:][:len(replacement)], src[start:], atEOF)
			if string(src[start:][:length]) != d.genuine {
				copy(text[at:], damage)
			}
			src = src[start+length:]
		}
		text = text[at+len(replacement):]
	}
}

// ebcdicDecoder reads NL, with which mainframes end a line, as a line feed. No byte is invalid in EBCDIC.
type ebcdicDecoder struct{ transform.Transformer }

func (d ebcdicDecoder) Transform(dst, src []byte, atEOF bool) (nDst, nSrc int, err error) {
	return d.Transformer.Transform(dst, bytes.ReplaceAll(src, []byte(ebcdicNewLine), []byte(ebcdicLineFeed)), atEOF)
}
