package drop

import "strings"

// extra is what a load's record keeps for judging later files. Each flag is one character.
type extra struct {
	grew      bool // the load carries on the rows of the one it replaced
	endedLine bool // its file is known to have ended with a line end
}

const grewMark, endedLineMark = "+", "$"

func (e extra) encode() (text string) {
	if e.grew {
		text += grewMark
	}
	if e.endedLine {
		text += endedLineMark
	}
	return text
}

func decodeExtra(text string) extra {
	return extra{grew: strings.Contains(text, grewMark), endedLine: strings.Contains(text, endedLineMark)}
}
