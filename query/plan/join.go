package plan

import (
	"slices"
	"strings"

	"example.com/tablefs/sqlfilter"
)

// JoinKind says which rows a join gives.
type JoinKind uint8

const (
	Inner  JoinKind = iota // a cross join if it has no keys and no condition
	Left                   // and each unmatched left row, with nulls
	Right                  // and each unmatched right row
	Full                   // and both
	Semi                   // each left row that has a match
	Anti                   // each left row that has none
	Exists                 // each left row, with Mark true or false
	In                     // each left row, with Mark as SQL's IN on the first key, which may be null
	Single                 // as Left, but a second match is an error: a scalar subquery
)

// Join pairs the rows whose keys are equal and for which the condition is true.
type Join struct {
	Kind        JoinKind
	Left, Right Node
	Keys        []JoinKey
	Condition   sqlfilter.Expr // may be nil
	Mark        Column         // for Exists and In
	Keep        []Column       // the inputs' columns that are passed on
	BuildLeft   bool           // hold the left side in the hash table, since it is the smaller
}

// JoinKey is an expression over each side, both of one type.
type JoinKey struct {
	Left, Right sqlfilter.Expr
	NullsEqual  bool
}

func (n *Join) Columns() []Column {
	if n.Mark != nil {
		return append(slices.Clip(n.Keep), n.Mark)
	}
	return n.Keep
}

var joinNames = map[JoinKind]string{
	Inner: "inner", Left: "left", Right: "right", Full: "full", Semi: "semi",
	Anti: "anti", Exists: "exists", In: "in", Single: "scalar",
}

func (n *Join) String() string {
	var terms []string
	for _, key := range n.Keys {
		terms = append(terms, key.Left.String()+" = "+key.Right.String())
	}
	if n.Condition != nil {
		terms = append(terms, "("+n.Condition.String()+")")
	}
	held := "second"
	if n.BuildLeft {
		held = "first"
	}
	return joinNames[n.Kind] + " join" + clause(" on ", strings.Join(terms, " AND ")) + ", holding its " + held + " input"
}

func (n *Join) Inputs() []Node { return []Node{n.Left, n.Right} }

func (n *Join) With(inputs []Node) Node {
	join := *n
	join.Left, join.Right = inputs[0], inputs[1]
	return &join
}

func (n *Join) Exprs() (exprs []sqlfilter.Expr) {
	if n.Condition != nil {
		exprs = append(exprs, n.Condition)
	}
	for _, key := range n.Keys {
		exprs = append(exprs, key.Left, key.Right)
	}
	return exprs
}

func (n *Join) Narrow(needed Needs) Node {
	join := *n
	join.Keep = needed.Among(n.Keep)
	return &join
}
