package aggregate

import (
	"slices"

	"example.com/tablefs/format/types"
	"example.com/tablefs/query/plan"
	"example.com/tablefs/sqlfilter"
)

// layout says what a table of groups holds. Outside a table, a group is a row
// of its keys, then its origin, then the columns of its states.
type layout struct {
	keys    []types.Type
	feeds   []feed // the first is the input
	states  []state
	columns []plan.Column
	values  []sqlfilter.Expr // the distinct arguments of the calls
}

// feed is a source of rows for some states: the input, or a stage that reduces
// one value of an earlier feed, and whose rows have the keys and then one value.
type feed struct {
	stage  stageKind
	source argument
}

type stageKind uint8

const (
	distinctStage stageKind = iota + 1
	medianStage
)

// state is one accumulator, which saves the columns from start up to end.
type state struct {
	kind       *stateKind
	argument   argument
	start, end int
}

// argument is one of the values of a feed.
type argument struct {
	layout      *layout
	feed, value int
	typ         types.Type
}

const noValue = -1

func newLayout(keys []types.Type) *layout {
	l := &layout{keys: keys, feeds: make([]feed, 1)}
	l.addColumns(keys...)
	l.addColumns(bigint)
	return l
}

func (l *layout) addColumns(columns ...types.Type) {
	for _, t := range columns {
		l.columns = append(l.columns, &sqlfilter.ColumnRef{Index: len(l.columns), Column: types.Column{Type: t}})
	}
}

func (l *layout) origin() int { return len(l.keys) }

// bind adds the states that a call needs.
func (l *layout) bind(call plan.Call) finisher {
	f, a := functions[call.Function], argument{layout: l, value: noValue}
	if call.Argument == nil {
		return f.bind(a)
	}
	a.typ = call.Argument.Type()
	if a.value = slices.IndexFunc(l.values, func(e sqlfilter.Expr) bool { return sqlfilter.Same(e, call.Argument) }); a.value < 0 {
		a.value, l.values = len(l.values), append(l.values, call.Argument)
	}
	if call.Distinct && !f.ignoresRepeats {
		a = a.through(distinctStage)
	}
	return f.bind(a)
}

// through returns the argument as a stage gives it.
func (a argument) through(stage stageKind) argument {
	l, f := a.layout, feed{stage, a}
	if !slices.Contains(l.feeds, f) {
		l.feeds = append(l.feeds, f)
	}
	if stage == medianStage {
		a.typ = medianType(a.typ)
	}
	return argument{layout: l, feed: slices.Index(l.feeds, f), typ: a.typ}
}

// state returns the first column of a state, which it adds unless another call has.
func (a argument) state(kind *stateKind) int {
	l := a.layout
	for _, s := range l.states {
		if s.kind == kind && s.argument == a {
			return s.start
		}
	}
	start := len(l.columns)
	l.addColumns(kind.columns(a.typ)...)
	l.states = append(l.states, state{kind, a, start, len(l.columns)})
	return start
}
