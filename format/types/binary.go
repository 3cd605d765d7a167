package types

import (
	"encoding/hex"
	"strings"
)

// AppendBinary spells bytes as DuckDB does: printable ASCII as itself, and
// quotes, the backslash and every other byte as \xHH.
func AppendBinary[S string | []byte](dst []byte, raw S) []byte {
	const digits = "0123456789ABCDEF"
	for i := range len(raw) {
		if c := raw[i]; c >= ' ' && c <= '~' && c != '\\' && c != '\'' && c != '"' {
			dst = append(dst, c)
		} else {
			dst = append(dst, '\\', 'x', digits[c>>4], digits[c&15])
		}
	}
	return dst
}

// parseBinary refuses text outside ASCII, whose bytes would depend on its encoding.
func parseBinary(text string) (Value, bool) {
	raw := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c < 0x80 && c != '\\':
			raw = append(raw, c)
		case strings.HasPrefix(text[i:], `\x`) && i+4 <= len(text):
			var err error
			if raw, err = hex.AppendDecode(raw, []byte(text[i+2:i+4])); err != nil {
				return Value{}, false
			}
			i += 3
		default:
			return Value{}, false
		}
	}
	return Value{Text: string(raw)}, true
}
