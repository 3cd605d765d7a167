package syntax

import (
	"fmt"
	"slices"
	"strings"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/limits"
)

// parser reads one text. After the first error it sees only the end of the
// text, so every rule returns promptly and needs no check of its own.
type parser struct {
	text   string
	token  token // the next one
	taken  int   // where the previous token ended
	depth  int
	inPath bool // values may go unquoted
	inList bool // a comma ends an unquoted value
	err    error

	arguments map[int]Argument // by the position of each ?

	inQuery bool     // an expression may hold a subquery
	calls   []string // the functions that the current item has called
	pending *Query   // the first branch of the next query, if it has been read already
}

func newParser(text string, at int) *parser {
	p := &parser{text: text}
	p.seek(at)
	return p
}

// ParseExpr reads an expression in plain SQL, where every value is quoted as usual.
func ParseExpr(text string) (Node, error) {
	p := newParser(text, 0)
	node := p.expr()
	return node, p.finish()
}

func (p *parser) seek(at int) {
	if p.err == nil {
		p.taken, p.token = at, scan(p.text, at)
	}
}

func (p *parser) next() token {
	t := p.token
	p.seek(t.End)
	return t
}

func (p *parser) peek() token { return scan(p.text, p.token.End) }

func (p *parser) at(texts ...string) bool { return slices.ContainsFunc(texts, p.token.is) }

func (p *parser) accept(text string) bool {
	found := p.token.is(text)
	if found {
		p.next()
	}
	return found
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.expected(text)
	}
}

func (p *parser) from(start int) Span { return Span{start, p.taken} }

func (p *parser) fail(format string, args ...any) {
	if p.err == nil {
		p.err = fault.Invalid.Errorf(format, args...)
		p.token = token{Span: Span{len(p.text), len(p.text)}}
	}
}

func (p *parser) expected(what string) { p.unexpected(what, "") }

func (p *parser) unexpected(what, hint string) {
	place := "at the start"
	if p.taken > 0 {
		place = fmt.Sprintf("after `%s`", lastPart(p.text[:p.taken]))
	}
	switch p.token.kind {
	case unclosedToken:
		p.fail("the quote in `%.256s` is never closed; write a quote inside quotes twice", p.token.text)
	case endToken:
		p.fail("expected %s %s", what, place)
	default:
		p.fail("expected %s %s, found `%.256s`%s", what, place, p.text[p.token.Start:p.token.End], hint)
	}
}

// lastPart shortens a long statement to what locates an error. A path step is never so long.
func lastPart(text string) string {
	const most = 256
	if len(text) <= most {
		return text
	}
	return "..." + strings.ToValidUTF8(text[len(text)-most:], "")
}

func (p *parser) finish() error {
	if p.token.kind != endToken {
		p.unexpected("an operator or the end",
			`; with spaces or punctuation, a value needs 'single quotes' and a column name "double quotes"`)
	}
	return p.err
}

// deepen counts one more level of the tree. Callers restore the depth that it returns.
func (p *parser) deepen() (before int) {
	if p.depth++; p.depth > limits.ExpressionDepth {
		p.fail("the expression is nested more than %d deep; simplify it", limits.ExpressionDepth)
	}
	return p.depth - 1
}

func (p *parser) restore(depth int) { p.depth = depth }

// list reads one or more items with commas between them.
func list[T any](p *parser, item func(*parser) T) []T {
	outer := p.inList
	p.inList = true
	items := []T{item(p)}
	for p.accept(",") {
		items = append(items, item(p))
	}
	p.inList = outer
	return items
}

// acceptAll takes a run of keywords, or none of them.
func (p *parser) acceptAll(keywords string) bool {
	ahead := *p
	for keyword := range strings.FieldsSeq(keywords) {
		if !ahead.accept(keyword) {
			return false
		}
	}
	*p = ahead
	return true
}

// identifier reads a name. Its place tells it from a keyword, so any word will do.
func (p *parser) identifier(what string) string {
	if p.token.kind != wordToken && p.token.kind != quotedNameToken {
		p.expected(what)
	}
	return p.next().text
}

// refuse fails if one of these keywords is next.
func (p *parser) refuse(keywords ...string) {
	if p.at(keywords...) {
		p.fail("%s is not supported", strings.ToUpper(p.token.text))
	}
}

// atQuery reports whether a query begins here. In a path, select may be a column's name.
func (p *parser) atQuery() bool {
	following := p.peek()
	switch {
	case p.at("SELECT"):
		return following.kind != symbolToken || following.is("*") || p.inQuery && !following.is(")")
	case p.at("VALUES"):
		return following.is("(")
	}
	return p.at("WITH") && (following.kind == wordToken || following.kind == quotedNameToken) &&
		!slices.ContainsFunc(operatorWords, following.is)
}

// atSubquery is atQuery inside an expression, where only a query may hold another.
func (p *parser) atSubquery() bool {
	if !p.inQuery && p.at("SELECT") && p.atQuery() {
		p.fail("subqueries are not supported here; write the query as a view")
	}
	return p.inQuery && p.atQuery()
}
