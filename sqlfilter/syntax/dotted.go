package syntax

import (
	"regexp"
	"strings"
	"unicode"
)

var dottedComparisons = map[string]Op{
	"eq": Equal, "ne": NotEqual, "lt": Less, "le": LessOrEqual, "gt": Greater, "ge": GreaterOrEqual,
}

const (
	dottedOperators = `eq|ne|lt|le|gt|ge|like|in`
	// Other tools' spellings are recognised in order to be explained.
	foreignOperators = `gte|lte|neq|nin|ilike|between`
)

var (
	// The column has no quote or comparison in it, which leaves host=www.ne.jp to SQL,
	// except in a key or the name of a field.
	dottedStep = regexp.MustCompile(
		`(?i)^("(?:[^"]|"")*"|(?:[^=<>'"]|\['(?:[^']|'')*'\]|\."(?:[^"]|"")*")+?)\.(` + dottedOperators + `|` + foreignOperators + `)\.`)
	sqlCondition    = regexp.MustCompile(`(?i)\s(i?like\s|between\s|in\s*\()`)
	secondCondition = regexp.MustCompile(`(?i)\s(and|or)\s+\S+(\.(` + dottedOperators + `)\.|\s*[=<>!]|\s+(is|i?like)\s)`)
)

// dotted reads a filter of the form column.operator.value, or returns nil.
func (p *parser) dotted() (Node, *Name) {
	match := dottedStep.FindStringSubmatch(p.text)
	if match == nil || match[1][0] != '"' && sqlCondition.MatchString(match[1]) {
		return nil, nil
	}
	column := &Name{Span: Span{0, len(match[1])}, Text: match[1]}
	if p.token.kind == quotedNameToken {
		column.Text, column.Quoted = p.token.text, true
	}
	operator, whole := strings.ToLower(match[2]), Span{0, len(p.text)}
	p.seek(len(match[0]))
	if op, ok := dottedComparisons[operator]; ok {
		return &Comparison{whole, op, column, p.dottedValue(len(p.text))}, column
	}
	switch operator {
	case "like":
		return &Like{Span: whole, Operand: column, Pattern: p.dottedValue(len(p.text))}, column
	case "in":
		return &In{whole, column, p.dottedList()}, column
	}
	p.fail(".%s. is not an operator; use one of %s", operator, strings.ReplaceAll(dottedOperators, "|", " "))
	return column, column
}

func (p *parser) dottedList() []Node {
	end := len(p.text)
	bracketed := strings.HasSuffix(p.text, ")") && p.accept("(")
	if bracketed {
		end--
	}
	items := list(p, func(*parser) Node { return p.dottedValue(end) })
	if bracketed {
		p.expect(")")
	}
	return items
}

// dottedValue reads a quoted value, or else everything up to end or the next
// comma of a list, inner spaces included.
func (p *parser) dottedValue(end int) Node {
	start := p.token.Start
	if p.token.kind == endToken || strings.ContainsRune(`'"`, rune(p.text[start])) {
		return p.primary()
	}
	text := p.text[start:end]
	if p.inList {
		text, _, _ = strings.Cut(text, ",")
	}
	text = strings.TrimSpace(text)
	if text == "" {
		p.expected("a value")
	}
	if secondCondition.MatchString(text) {
		p.fail("`%s` could be one value or two conditions; write %s for the value, "+
			"or give each condition a step of its own, or use SQL's operators", text, QuoteString(text))
	}
	bare := &Bare{Span: Span{start, start + len(text)}, Text: text}
	if !strings.ContainsFunc(text, unicode.IsSpace) {
		inner := newParser(p.text[:bare.End], start)
		if node := inner.binary(0); inner.finish() == nil {
			bare.Expr = node
		}
	}
	p.seek(bare.End)
	return bare
}
