package syntax

import (
	"strconv"
	"strings"
)

// clauseWords end an item or a table, so they are no alias without AS or quotes.
var clauseWords = strings.Fields(`SELECT FROM WHERE GROUP HAVING ORDER LIMIT OFFSET FETCH UNION INTERSECT EXCEPT
	WINDOW QUALIFY INTO ON USING JOIN INNER LEFT RIGHT FULL CROSS NATURAL SEMI ANTI ASOF POSITIONAL LATERAL
	TABLESAMPLE PIVOT UNPIVOT COLLATE WITH FOR`)

func readQuery(p *parser) *Query {
	defer p.restore(p.deepen())
	calls, inQuery, start := p.calls, p.inQuery, p.token.Start
	p.calls, p.inQuery = nil, true
	q := &Query{Text: p.text, Limit: NoLimit}
	if p.accept("WITH") {
		if p.at("RECURSIVE") && !p.peek().is("AS") {
			p.fail("WITH RECURSIVE is not supported")
		}
		q.With = list(p, readCommonTable)
	}
	q.Body = readCompound(p, readIntersection, "UNION", "EXCEPT")
	if p.acceptAll("ORDER BY") {
		q.OrderBy = list(p, readOrderItem)
	}
	readWindow(p, q)
	p.refuse("FETCH", "FOR", "COLLATE")
	q.Span, p.calls, p.inQuery = p.from(start), calls, inQuery
	return q
}

// readSubquery reads a query whose opening parenthesis has been taken.
func readSubquery(p *parser) *Query {
	q := readQuery(p)
	p.expect(")")
	return q
}

func readCommonTable(p *parser) CommonTable {
	alias := readNamedColumns(p)
	p.expect("AS")
	_ = p.accept("MATERIALIZED") || p.acceptAll("NOT MATERIALIZED") // Hints, which change no result.
	p.expect("(")
	return CommonTable{alias, readSubquery(p)}
}

func readWindow(p *parser, q *Query) {
	limited := p.accept("LIMIT")
	if limited && !p.accept("ALL") {
		q.Limit = readWholeNumber(p, "LIMIT")
	}
	if p.accept("OFFSET") {
		q.Offset = readWholeNumber(p, "OFFSET")
		if !limited && p.accept("LIMIT") {
			q.Limit = readWholeNumber(p, "LIMIT")
		}
	}
}

func readWholeNumber(p *parser, clause string) int64 {
	t := p.countToken()
	n, err := strconv.ParseInt(t.text, 10, 64)
	if err != nil || t.kind != numberToken {
		p.fail("%s takes a whole number of rows, as in %[1]s 10", clause)
	}
	return n
}

func readIntersection(p *parser) Body { return readCompound(p, readTerm, "INTERSECT") }

func readCompound(p *parser, branch func(*parser) Body, keywords ...string) Body {
	defer p.restore(p.depth)
	body := branch(p)
	var last *Compound
	for p.at(keywords...) {
		if op := readSetOp(p); last == nil || last.Op != op {
			p.deepen()
			last = &Compound{op, []Body{body}}
			body = last
		}
		last.Branches = append(last.Branches, branch(p))
	}
	return body
}

func readSetOp(p *parser) SetOp {
	op := SetOp(strings.ToUpper(p.next().text))
	if !p.accept("DISTINCT") && p.accept("ALL") {
		if op != Union {
			p.fail("%s ALL is not supported", op)
		}
		op = UnionAll
	}
	if p.acceptAll("BY NAME") {
		p.fail("%s BY NAME is not supported; list the columns in the same order", op)
	}
	return op
}

func readTerm(p *parser) Body {
	switch first := p.pending; {
	case first != nil:
		p.pending = nil
		return first
	case p.accept("("):
		return readSubquery(p)
	case p.accept("VALUES"):
		return readValues(p)
	}
	p.expect("SELECT")
	return readBlock(p)
}

func readValues(p *parser) *Values {
	rows := list(p, func(*parser) []Node { return enclosed(p, (*parser).expr) })
	for i, row := range rows {
		if len(row) != len(rows[0]) {
			p.fail("row %d of VALUES has %d values, but the first has %d", i+1, len(row), len(rows[0]))
		}
	}
	return &Values{rows}
}

func readBlock(p *parser) *Block {
	b := &Block{Distinct: p.accept("DISTINCT")}
	if b.Distinct && p.at("ON") {
		p.fail("DISTINCT ON is not supported; use GROUP BY")
	} else if !b.Distinct {
		p.accept("ALL")
	}
	b.Items = list(p, readBlockItem)
	p.refuse("INTO", "COLLATE")
	if p.accept("FROM") {
		b.From = readSources(p)
	}
	if p.accept("WHERE") {
		b.Where = p.expr()
	}
	if p.acceptAll("GROUP BY") {
		if b.GroupByAll = p.accept("ALL"); !b.GroupByAll {
			b.GroupBy = list(p, readGroupKey)
		}
	}
	if p.accept("HAVING") {
		b.Having = p.expr()
	}
	p.refuse("WINDOW", "QUALIFY")
	return b
}

func readGroupKey(p *parser) Node {
	if following := p.peek(); p.at("ROLLUP", "CUBE") && following.is("(") || p.at("GROUPING") && following.is("SETS") {
		p.fail("ROLLUP, CUBE and GROUPING SETS are not supported; use UNION ALL")
	}
	return p.expr()
}

func readBlockItem(p *parser) SelectItem {
	if table, found := readStar(p); found {
		p.refuse("EXCLUDE", "REPLACE", "RENAME")
		return SelectItem{Table: table}
	}
	if p.at("FROM") {
		p.unexpected("a column or a value", `; a column of that name needs "double quotes"`)
	}
	p.calls = nil
	item := SelectItem{Expr: p.expr()}
	refuseBareUnit(p, item.Expr)
	if item.Calls = p.calls; acceptAlias(p) {
		item.Alias = readAliasName(p)
	}
	return item
}

// refuseBareUnit keeps the month of "day + 1 month" from naming a column that is one day later.
func refuseBareUnit(p *parser, item Node) {
	sum, ok := item.(*Binary)
	if !ok || sum.Op != Add && sum.Op != Subtract || p.token.kind != wordToken || len(p.token.text) < len("day") {
		return
	}
	amount, isNumber := sum.Right.(*Number)
	if _, isUnit := ParseUnit(p.token.text); isUnit && isNumber {
		p.fail("%s could be a unit or a name; write INTERVAL %s %[1]s, or AS %[1]s", p.token.text, amount.Text)
	}
}

// readStar takes * or table.*, or nothing.
func readStar(p *parser) (table string, found bool) {
	ahead := *p
	if p.token.kind == wordToken || p.token.kind == quotedNameToken {
		if table = ahead.next().text; !ahead.accept(".") {
			return "", false
		}
	}
	if found = ahead.accept("*"); found {
		*p = ahead
	}
	return table, found
}

// acceptAlias reports whether an alias is next, and takes its AS.
func acceptAlias(p *parser) bool {
	return p.accept("AS") || p.token.kind == quotedNameToken || p.token.kind == wordToken && !p.at(clauseWords...)
}

func readAliasName(p *parser) string {
	if p.token.text == "" {
		p.expected("a name")
	}
	return p.identifier("a name")
}

func readOrderItem(p *parser) OrderItem {
	p.calls = nil
	var item OrderItem
	// In a step the sign is a direction, so it serves for text and dates too.
	minus := p.inPath && p.accept("-")
	item.Expr = p.expr()
	if minus && p.at("ASC", "DESC") {
		p.fail("write either - or %s, not both", p.token.text)
	}
	if sum, ok := item.Expr.(*Binary); minus && ok && (sum.Op == Add || sum.Op == Subtract) {
		item.SignedSum = true
	}
	item.Calls, item.Descending = p.calls, minus || !p.accept("ASC") && p.accept("DESC")
	if p.accept("NULLS") {
		if item.NullsFirst = p.accept("FIRST"); !item.NullsFirst && !p.accept("LAST") {
			p.expected("FIRST or LAST")
		}
	}
	return item
}

// readCallClauses reads what may follow the arguments of a call.
func readCallClauses(p *parser, call *Call) {
	p.calls = append(p.calls, call.Name)
	if p.acceptAll("FILTER (") {
		p.accept("WHERE")
		call.Filter = p.expr()
		p.expect(")")
	}
	if following := p.peek(); p.at("OVER") && (following.is("(") || following.kind == wordToken && !following.is("FROM")) {
		p.fail("window functions (OVER) are not supported")
	}
	if p.acceptAll("WITHIN GROUP") {
		p.fail("WITHIN GROUP is not supported")
	}
}
