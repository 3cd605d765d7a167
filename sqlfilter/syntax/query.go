package syntax

import (
	"example.com/tablefs/internal/fault"
)

// Query is a whole SELECT, as a statement or nested in one.
type Query struct {
	Span
	Text    string // the statement, which every span refers to
	With    []CommonTable
	Body    Body
	OrderBy []OrderItem
	Limit   int64 // NoLimit if there is none
	Offset  int64
}

// NoLimit is the Limit of a query that keeps every row.
const NoLimit = 1<<63 - 1

// Source is the SQL of the query alone.
func (q *Query) Source() string { return q.Text[q.Start:q.End] }

// Explain asks for the plan of a query.
type Explain struct{ Query *Query }

func (*Query) statement()   {}
func (*Explain) statement() {}

// CommonTable is one query named by WITH.
type CommonTable struct {
	Alias
	Query *Query
}

// Alias names a table, and may rename its first columns.
type Alias struct {
	Name    string
	Columns []string
}

// Body is a *Block, *Values, *Compound, or a *Query in parentheses.
type Body interface{ body() }

// Block is one SELECT, up to its HAVING.
type Block struct {
	Distinct   bool
	Items      []SelectItem
	From       Source // may be nil, as may Where and Having
	Where      Node
	GroupBy    []Node
	GroupByAll bool
	Having     Node
}

// Values is rows written out. All have the same length.
type Values struct{ Rows [][]Node }

// SetOp combines the rows of queries.
type SetOp string

// The set operators.
const (
	UnionAll  SetOp = "UNION ALL"
	Union     SetOp = "UNION"
	Intersect SetOp = "INTERSECT"
	Except    SetOp = "EXCEPT"
)

// Compound applies one operator to two or more branches, from the left.
type Compound struct {
	Op       SetOp
	Branches []Body
}

func (*Block) body()    {}
func (*Values) body()   {}
func (*Compound) body() {}
func (*Query) body()    {}

// OrderItem is one term of ORDER BY or of an order: step.
type OrderItem struct {
	Expr                   Node
	Descending, NullsFirst bool
	Calls                  []string // as in SelectItem
	SignedSum              bool     // a step's -a+b, whose sign may be meant for a alone
}

// Source is what FROM reads: a *TableName, *Derived or *Join.
type Source interface{ source() }

// TableName refers to a table, a view or a WITH query.
type TableName struct {
	Name  string
	Alias Alias
	// Ordinals adds the hidden column OrdinalName: each row's number within its load.
	Ordinals bool
}

// OrdinalName is not UTF-8, so no statement can spell it and no column have it.
const OrdinalName = "\xffrow"

// Derived is a subquery in FROM.
type Derived struct {
	Query *Query
	Alias Alias
}

// JoinKind is the keyword before JOIN.
type JoinKind string

// The kinds of join. A comma is a CrossJoin.
const (
	CrossJoin JoinKind = "CROSS"
	InnerJoin JoinKind = "INNER"
	LeftJoin  JoinKind = "LEFT"
	RightJoin JoinKind = "RIGHT"
	FullJoin  JoinKind = "FULL"
)

// Join has either On or Using, unless it is a CrossJoin.
type Join struct {
	Kind        JoinKind
	Left, Right Source
	On          Node
	Using       []*Name
}

func (*TableName) source() {}
func (*Derived) source()   {}
func (*Join) source()      {}

// Subquery is a query in parentheses that stands for its one value.
type Subquery struct {
	Span
	Query *Query
}

// Exists is EXISTS (Query).
type Exists struct {
	Span
	Query *Query
}

// InQuery is Operand IN (Query).
type InQuery struct {
	Span
	Operand Node
	Query   *Query
}

// ParseQuery reads a text that holds one query, perhaps with comments and a final ';'.
func ParseQuery(text string, arguments ...Argument) (q *Query, err error) {
	parse := func(statement string) error {
		if q != nil {
			return fault.Invalid.Errorf("expected one query, but %.80q follows it", statement)
		}
		p, err := newStatementParser(statement, arguments)
		if err != nil {
			return err
		}
		if q = readQuery(p); p.token.kind != endToken {
			p.expected("the end of the query")
		}
		return p.err
	}
	var splitter Splitter
	if err = splitter.Feed([]byte(text), parse); err == nil {
		err = splitter.End(parse)
	}
	switch {
	case err != nil:
		return nil, err
	case q == nil:
		return nil, fault.Invalid.Errorf("there is no query; write one that starts with SELECT")
	}
	return q, nil
}
