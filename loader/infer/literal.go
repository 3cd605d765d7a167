package infer

import "example.com/tablefs/format/vector"

// SawStrings says that the next page holds a cell which its file marks as a string.
func (c *Chunk) SawStrings() { c.strings = true }

// judgeLiteral applies what a file's own marks say of a page: a number is no
// code, and a string is text, even if it is blank, unless it is a date or a time.
func (e *evidence) judgeLiteral(cells *vector.Vector, strings bool, nullWords int) {
	e.set(sureNumbers, !strings && e.numbers > 0)
	e.set(plainText, strings && int(e.moments)+nullWords < cells.Len()-cells.CountNulls())
}
