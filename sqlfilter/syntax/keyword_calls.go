package syntax

import (
	"slices"
	"strings"

	"example.com/tablefs/format/types"
)

// SQL's keyword forms are calls too, so that a walk over a tree needs no case
// for them. Their names are in upper case, which no typed name is.
const (
	CaseCall     = "CASE"             // condition, value, ... and the ELSE value
	CaseOfCall   = "CASE OF"          // an operand, then as CaseCall with values for conditions
	IntervalCall = "INTERVAL"         // an amount and a unit, or one text that has both
	DistinctCall = "IS DISTINCT FROM" // the two sides
)

// afterColumn are the words that show case or interval to have been a column's name.
var afterColumn = []string{
	"FROM", "FOR", "WHERE", "GROUP", "HAVING", "ORDER", "LIMIT", "OFFSET", "UNION", "EXCEPT", "INTERSECT", "ASC", "DESC", "NULLS",
	"THEN", "ELSE", "END", "ON", "JOIN", "INNER", "FULL", "CROSS",
}

// keywordForm reads the rest of a form that begins with the word t, or nothing.
func (p *parser) keywordForm(t token) Node {
	var call *Call
	switch {
	case t.is("CASE") && p.atCase():
		call = p.caseForm()
	case t.is("INTERVAL") && (p.token.kind == stringToken || p.token.kind == numberToken || p.at("(")):
		call = &Call{Name: IntervalCall, Args: []Node{p.intervalAmount()}}
		if _, isUnit := ParseUnit(p.token.text); isUnit && p.token.kind == wordToken {
			call.Args = append(call.Args, p.wordAsText())
		}
	case (t.is("CURRENT_DATE") || t.is("CURRENT_TIMESTAMP")) && !p.at("("):
		call = &Call{Name: strings.ToLower(t.text)}
	case (t.is("EXTRACT") || t.is("SUBSTRING") || t.is("POSITION") || t.is("TRIM")) && p.accept("("):
		call = p.keywordArguments(strings.ToLower(t.text))
		p.expect(")")
	default:
		return nil
	}
	call.Span = p.from(t.Start)
	return call
}

// atCase tells what follows the keyword CASE from what follows a column of that name.
func (p *parser) atCase() bool {
	if p.at("-", "+", "NOT") {
		return p.comesFirst("WHEN")
	}
	return startsOperand(p.token) && !p.at(afterColumn...)
}

// comesFirst reports whether a keyword is met before the current item or bracket ends.
func (p *parser) comesFirst(keyword string) bool {
	open := 0
	for t := p.token; t.kind != endToken && open >= 0; t = scan(p.text, t.End) {
		switch {
		case t.is("("):
			open++
		case t.is(")"):
			open--
		case open == 0 && (t.is(keyword) || t.is(",") || slices.ContainsFunc(afterColumn, t.is)):
			return t.is(keyword)
		}
	}
	return false
}

func (p *parser) intervalAmount() Node {
	defer p.restore(p.deepen())
	return p.primary()
}

func (p *parser) wordAsText() Node {
	t := p.next()
	return &String{t.Span, t.text}
}

func (p *parser) caseForm() *Call {
	call := &Call{Name: CaseCall}
	if !p.at("WHEN") {
		call.Name, call.Args = CaseOfCall, []Node{p.expr()}
	}
	p.expect("WHEN")
	for more := true; more; more = p.accept("WHEN") {
		call.Args = append(call.Args, p.expr())
		p.expect("THEN")
		call.Args = append(call.Args, p.expr())
	}
	var otherwise Node = &Null{Span{p.taken, p.taken}}
	if p.accept("ELSE") {
		otherwise = p.expr()
	}
	p.expect("END")
	call.Args = append(call.Args, otherwise)
	return call
}

func (p *parser) keywordArguments(name string) *Call {
	defer p.restore(p.deepen())
	switch name {
	case "extract":
		if p.token.kind != wordToken && p.token.kind != stringToken {
			p.expected("a part of a date, such as year")
		}
		part := p.wordAsText()
		p.expect("FROM")
		return &Call{Name: "date_part", Args: []Node{part, p.expr()}}
	case "position":
		sought := p.binary(0)
		p.expect("IN")
		return &Call{Name: "strpos", Args: []Node{p.expr(), sought}}
	case "trim":
		return p.trimArguments()
	}
	args := list(p, (*parser).expr)
	if len(args) == 1 && p.at("FROM", "FOR") {
		var start Node = &Number{Span{p.taken, p.taken}, "1"}
		if p.accept("FROM") {
			start = p.expr()
		}
		if args = append(args, start); p.accept("FOR") {
			args = append(args, p.expr())
		}
	}
	return &Call{Name: name, Args: args}
}

var trimSides = map[string]string{"BOTH": "trim", "LEADING": "ltrim", "TRAILING": "rtrim"}

func (p *parser) trimArguments() *Call {
	call := &Call{Name: "trim"}
	name, isSide := trimSides[strings.ToUpper(p.token.text)]
	if isSide && p.token.kind == wordToken && startsOperand(p.peek()) {
		call.Name = name
		p.next()
	}
	if !p.at("FROM") || !startsOperand(p.peek()) {
		call.Args = list(p, (*parser).expr)
	}
	if len(call.Args) < 2 && p.accept("FROM") {
		call.Args = append([]Node{p.expr()}, call.Args...)
	}
	return call
}

var ParserNames = map[types.Kind]string{
	types.Double: "parse_number", types.Date: "parse_date", types.Timestamp: "parse_timestamp", types.TimestampTZ: "parse_timestamptz",
}
