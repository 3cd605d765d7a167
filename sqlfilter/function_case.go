package sqlfilter

import (
	"unicode"
	"unicode/utf8"

	"example.com/tablefs/format/types"
)

var (
	lowerFunction = caseFunction(unicode.ToLower)
	upperFunction = caseFunction(unicode.ToUpper)
)

func caseFunction(convert func(rune) rune) function {
	return function{
		parameters: []parameter{someText},
		result:     returns(types.String),
		kernel: func(c *call) error {
			for i := range c.out.Spans {
				if !c.out.IsNull(i) {
					c.text = appendInCase(c.text[:0], c.args[0].Bytes(i), convert)
					c.out.SetBytes(i, c.text)
				}
			}
			return nil
		},
	}
}

func appendInCase(dst, text []byte, convert func(rune) rune) []byte {
	for len(text) > 0 {
		r, n := utf8.DecodeRune(text)
		dst, text = utf8.AppendRune(dst, convert(r)), text[n:]
	}
	return dst
}
