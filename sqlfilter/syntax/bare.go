package syntax

import (
	"strings"
	"unicode"
)

// comparand reads what stands to the right of a comparison. In a path, a run
// without spaces becomes a Bare, unless it is only the start of a longer
// expression, as b is in a > b + 1.
func (p *parser) comparand() Node {
	start := p.token.Start
	if !p.inPath || p.token.kind == endToken || strings.ContainsRune(`'"(=<>`, rune(p.text[start])) {
		return p.binary(0)
	}
	end := p.runEnd(start)
	if end == start {
		return p.binary(0)
	}
	ahead := *p
	node := ahead.binary(0)
	// An attempt that got past the run stands even if it failed. So no text is
	// parsed twice, and nesting cannot make the work exponential.
	if ahead.taken > end {
		*p = ahead
		return node
	}
	bare := &Bare{Span: Span{start, end}, Text: p.text[start:end]}
	if ahead.err == nil && ahead.taken == end {
		bare.Expr = node
	}
	p.seek(end)
	return bare
}

// runEnd finds the first space, or the first bracket or comma that belongs to
// the surrounding expression.
func (p *parser) runEnd(start int) int {
	open := 0
	for i, r := range p.text[start:] {
		switch {
		case unicode.IsSpace(r), open == 0 && (r == ')' || r == ',' && p.inList):
			return start + i
		case r == '(':
			open++
		case r == ')':
			open--
		}
	}
	return len(p.text)
}
