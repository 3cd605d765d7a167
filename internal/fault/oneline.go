package fault

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// OneLine escapes every unprintable character of a message, so that users' text
// inside it can neither forge a line of a log nor steer a terminal.
func OneLine(message string) string {
	var line strings.Builder
	for len(message) > 0 {
		r, size := utf8.DecodeRuneInString(message)
		character := message[:size]
		if !strconv.IsGraphic(r) || r == utf8.RuneError && size == 1 {
			character = strings.Trim(strconv.Quote(character), `"`)
		}
		line.WriteString(character)
		message = message[size:]
	}
	return line.String()
}
