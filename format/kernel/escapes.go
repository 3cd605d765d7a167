package kernel

import "encoding/binary"

// HasEscapes reports whether text has a quote, a backslash or a control character, which JSON escapes.
func HasEscapes(text []byte) bool {
	done := vectorised(len(text), 32)
	if done > 0 && hasEscapesSIMD(text[:done]) {
		return true
	}
	var marks uint64
	for text = text[done:]; len(text) >= 8; text = text[8:] {
		word := binary.LittleEndian.Uint64(text)
		marks |= ((word - ' '*eachByte) | (word ^ '"'*eachByte - eachByte) | (word ^ '\\'*eachByte - eachByte)) &^ word
	}
	for _, b := range text {
		if b < ' ' || b == '"' || b == '\\' {
			return true
		}
	}
	return marks&(0x80*eachByte) != 0
}
