package syntax

import (
	"slices"
	"strings"
	"unicode"
)

// operatorWords are the only words that cannot name a column unquoted in an
// expression. Real files have columns called from, order, date and end.
var operatorWords = []string{"AND", "OR", "NOT", "IS", "IN", "LIKE", "ILIKE", "BETWEEN", "AS"}

func (p *parser) primary() Node {
	t := p.token
	switch {
	case t.kind == numberToken:
		return &Number{p.next().Span, t.text}
	case t.kind == stringToken:
		return &String{p.next().Span, t.text}
	case t.kind == quotedNameToken:
		return &Name{p.next().Span, t.text, true}
	case t.kind == wordToken && !p.at(operatorWords...):
		return p.word()
	case t.is("?") && !p.inPath:
		return p.placeholder()
	case p.accept("("):
		if p.atSubquery() {
			q := readSubquery(p)
			return &Subquery{p.from(t.Start), q}
		}
		inner := p.expr()
		p.expect(")")
		return &Group{p.from(t.Start), inner}
	}
	p.expected("a column or a value")
	return &Null{t.Span}
}

func (p *parser) word() Node {
	if literal := p.typedLiteral(); literal != nil {
		return literal
	}
	t := p.next()
	if form := p.keywordForm(t); form != nil {
		return form
	}
	switch {
	case t.is("NULL"):
		return &Null{t.Span}
	case t.is("TRUE"), t.is("FALSE"):
		return &Bool{t.Span, t.is("TRUE")}
	case (t.is("CAST") || t.is("TRY_CAST")) && p.accept("("):
		operand := p.expr()
		p.expect("AS")
		to := p.typeName()
		p.expect(")")
		return &Cast{p.from(t.Start), operand, to, t.is("TRY_CAST"), false}
	case p.accept("("):
		return p.call(t)
	}
	return &Name{Span: t.Span, Text: t.text}
}

// typedLiteral reads the likes of DATE '2024-01-15', or nothing.
func (p *parser) typedLiteral() Node {
	if _, isType := kindsByName[strings.ToUpper(p.token.text)]; !isType {
		return nil
	}
	ahead := *p
	to := ahead.typeName()
	if ahead.token.kind != stringToken {
		return nil
	}
	start, literal := p.token.Start, ahead.next()
	*p = ahead
	return &Cast{Span: p.from(start), Operand: &String{literal.Span, literal.text}, To: to}
}

func (p *parser) call(name token) Node {
	if p.atSubquery() {
		if !name.is("EXISTS") {
			p.fail("%.80s (SELECT ...) is not supported; use IN or EXISTS, or give the subquery parentheses of its own", name.text)
		}
		q := readSubquery(p)
		return &Exists{p.from(name.Start), q}
	}
	call := &Call{Name: strings.ToLower(name.text)}
	call.Distinct, call.BeforeSign = p.quantifier("DISTINCT", "ALL")
	if call.Star = !call.Distinct && p.accept("*"); !call.Star && (call.Distinct || !p.at(")")) {
		call.Args = list(p, (*parser).expr)
	}
	if p.at("ORDER") {
		p.fail("ORDER BY inside a function is not supported")
	}
	p.expect(")")
	readCallClauses(p, call)
	call.Span = p.from(name.Start)
	return call
}

// quantifier takes the DISTINCT or ALL that begins a list, but not a column of that name.
// Before a sign it could be either, so it is also returned as a name, for the binder to rule out.
func (p *parser) quantifier(keywords ...string) (distinct bool, beforeSign *Name) {
	if !p.at(keywords...) {
		return false, nil
	}
	word, following := p.token, p.peek()
	switch {
	case following.is("-") || following.is("+"):
		if p.inPath && following.Start == word.End { // a name such as all-time
			return false, nil
		}
		beforeSign = &Name{Span: word.Span, Text: word.text}
	case following.is("*"):
		if after := scan(p.text, following.End); startsOperand(after) || after.is("-") {
			return false, nil
		}
	case !startsOperand(following):
		return false, nil
	}
	return p.next().is("DISTINCT"), beforeSign
}

// startsOperand reports whether a token can begin an expression, and cannot continue one.
func startsOperand(t token) bool {
	if t.kind == symbolToken {
		return t.is("(") || t.is("?")
	}
	return t.kind != endToken && (t.is("NOT") || !slices.ContainsFunc(operatorWords, t.is))
}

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
