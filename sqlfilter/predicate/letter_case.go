package predicate

import (
	"encoding/binary"
	"unicode"
	"unicode/utf8"

	"example.com/tablefs/format/vector"
)

// LetterCase is upper or lower case.
type LetterCase struct {
	convert func(rune) rune
	first   byte // of the ASCII letters that it changes
}

var LowerCase, UpperCase = LetterCase{unicode.ToLower, 'A'}, LetterCase{toUpper, 'a'}

// toUpper gives ß the capital that Unicode's table of single letters leaves out.
func toUpper(r rune) rune {
	if r == 'ß' {
		return 'ẞ'
	}
	return unicode.ToUpper(r)
}

// Append converts ASCII eight bytes at a time.
func (to LetterCase) Append(dst, text []byte) []byte {
	const ones, highBits, letters = 0x0101010101010101, 0x8080808080808080, 26
	toFirst := uint64(0x80-to.first) * ones // sets the high bit from the first letter on
	for ; len(text) >= 8; text = text[8:] {
		word := binary.LittleEndian.Uint64(text)
		if word&highBits != 0 {
			break
		}
		changed := (word + toFirst) &^ (word + toFirst - letters*ones) & highBits
		dst = binary.LittleEndian.AppendUint64(dst, word^changed>>2)
	}
	for len(text) > 0 {
		if c := text[0]; c < utf8.RuneSelf {
			dst, text = append(dst, c^byte(vector.Bit(c-to.first < letters))<<5), text[1:]
			continue
		}
		r, n := utf8.DecodeRune(text)
		dst, text = utf8.AppendRune(dst, to.convert(r)), text[n:]
	}
	return dst
}
