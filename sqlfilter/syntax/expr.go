package syntax

import (
	"example.com/tablefs/format/types"
)

// The rules run from the loosest operator to the tightest:
//
//	OR, AND, NOT, IS, comparisons (with IN, BETWEEN and LIKE), ||, + -, * / %, AT TIME ZONE, sign, :: [] .

var comparisons = map[string]Op{
	"=": Equal, "==": Equal, "<>": NotEqual, "!=": NotEqual,
	"<": Less, "<=": LessOrEqual, ">": Greater, ">=": GreaterOrEqual,
}

var binaryLevels = [][]string{{"||"}, {"+", "-"}, {"*", "/", "%"}}

func (p *parser) expr() Node {
	defer p.restore(p.deepen())
	return p.logical(Or, func() Node { return p.logical(And, p.negation) })
}

func (p *parser) logical(op Op, term func() Node) Node {
	start := p.token.Start
	terms := []Node{term()}
	for p.accept(string(op)) {
		terms = append(terms, term())
	}
	if len(terms) == 1 {
		return terms[0]
	}
	return &Logical{p.from(start), op, terms}
}

func (p *parser) negation() Node {
	start := p.token.Start
	if !p.accept("NOT") {
		return p.is()
	}
	defer p.restore(p.deepen())
	operand := p.negation()
	return &Not{p.from(start), operand}
}

func negatedIf(negated bool, node Node) Node {
	if negated {
		return &Not{node.Where(), node}
	}
	return node
}

// is reads a value and the tests that follow it, each of which applies to all that is before it.
func (p *parser) is() Node {
	defer p.restore(p.depth)
	start := p.token.Start
	node := p.comparison()
	for p.at("IS", "ISNULL", "NOTNULL") || p.atNotNull() {
		p.deepen()
		node = p.compared(start, p.test(start, node))
	}
	return node
}

func (p *parser) atNotNull() bool { return p.at("NOT") && p.peek().is("NULL") }

func (p *parser) test(start int, operand Node) Node {
	if !p.accept("IS") {
		negated := p.acceptAll("NOT NULL") || p.next().is("NOTNULL")
		return negatedIf(negated, &Is{p.from(start), operand, types.NullValue})
	}
	negated, value := p.accept("NOT"), types.NullValue
	switch {
	case p.at("TRUE", "FALSE"):
		value = types.BoolValue(p.next().is("TRUE"))
	case p.accept("DISTINCT"):
		p.expect("FROM")
		other := p.comparison()
		return negatedIf(negated, &Call{Span: p.from(start), Name: DistinctCall, Args: []Node{operand, other}})
	case !p.accept("NULL") && !p.accept("UNKNOWN"):
		p.expected("NULL, TRUE, FALSE or DISTINCT FROM")
	}
	return negatedIf(negated, &Is{p.from(start), operand, value})
}

func (p *parser) comparison() Node {
	start := p.token.Start
	return p.compared(start, p.predicate(start, p.binary(0)))
}

// compared reads = or its like and a right side, if they follow.
func (p *parser) compared(start int, left Node) Node {
	op, ok := comparisons[p.token.text]
	if !ok || p.token.kind != symbolToken {
		return left
	}
	p.next()
	right := p.comparand()
	return &Comparison{p.from(start), op, left, right}
}

// predicate reads IN, BETWEEN or LIKE and the rest of it, if one follows.
func (p *parser) predicate(start int, left Node) Node {
	if p.atNotNull() {
		return left
	}
	negated := p.accept("NOT")
	switch {
	case p.accept("IN"):
		p.expect("(")
		if p.atSubquery() {
			q := readSubquery(p)
			return negatedIf(negated, &InQuery{p.from(start), left, q})
		}
		defer p.restore(p.deepen())
		items := p.inItems()
		p.expect(")")
		return negatedIf(negated, &In{p.from(start), left, items})
	case p.accept("BETWEEN"):
		low := p.comparand()
		p.expect("AND")
		high := p.comparand()
		return negatedIf(negated, &Between{p.from(start), left, low, high})
	case p.at("LIKE", "ILIKE"):
		return negatedIf(negated, p.like(start, left))
	case p.at("SIMILAR", "GLOB", "REGEXP", "RLIKE", "~"):
		p.fail("the operator %s is not supported; use LIKE", p.token.text)
	case negated:
		p.expected("IN, BETWEEN or LIKE")
	}
	return left
}

func (p *parser) like(start int, operand Node) Node {
	like := &Like{Operand: operand, IgnoreCase: p.next().is("ILIKE")}
	like.Pattern = p.comparand()
	if p.accept("ESCAPE") {
		if p.token.kind != stringToken {
			p.expected("a character in single quotes")
		}
		like.Escape = p.next().text
	}
	like.Span = p.from(start)
	return like
}

func (p *parser) binary(level int) Node {
	if level == len(binaryLevels) {
		return p.zoned()
	}
	defer p.restore(p.depth)
	start := p.token.Start
	node := p.binary(level + 1)
	for p.at(binaryLevels[level]...) {
		p.deepen()
		op := Op(p.next().text)
		right := p.binary(level + 1)
		node = &Binary{p.from(start), op, node, right}
	}
	return node
}

// zoned reads AT TIME ZONE as the function that it stands for.
func (p *parser) zoned() Node {
	defer p.restore(p.depth)
	start := p.token.Start
	node := p.signed()
	for p.at("AT") && p.acceptAll("AT TIME ZONE") {
		p.deepen()
		zone := p.signed()
		node = &Call{Span: p.from(start), Name: "timezone", Args: []Node{zone, node}}
	}
	return node
}

func (p *parser) signed() Node {
	if !p.at("-", "+") {
		return p.casts()
	}
	defer p.restore(p.deepen())
	sign := p.next()
	operand := p.signed()
	// The sign is part of a literal, or the least BIGINT could not be written.
	if number, ok := operand.(*Number); ok && numberLength(number.Text) > 0 {
		return &Number{p.from(sign.Start), sign.text + number.Text}
	}
	return &Signed{p.from(sign.Start), sign.is("-"), operand}
}

func (p *parser) casts() Node {
	defer p.restore(p.depth)
	start := p.token.Start
	node := p.primary()
	for p.at("::") || p.at("[", ".") && p.token.Start == p.taken {
		p.deepen()
		node = p.suffix(start, node)
	}
	return node
}

func (p *parser) suffix(start int, operand Node) Node {
	switch p.next().text {
	case "::":
		to := p.typeName()
		return &Cast{Span: p.from(start), Operand: operand, To: to}
	case "[":
		index := p.binary(0)
		p.expect("]")
		return &Subscript{p.from(start), operand, index}
	}
	if p.token.kind != wordToken && p.token.kind != quotedNameToken {
		p.expected("the name of a field")
	}
	name := p.next()
	return &Field{p.from(start), operand, &Name{name.Span, name.text, name.kind == quotedNameToken}}
}
