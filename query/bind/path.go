package bind

import (
	"cmp"
	"slices"
	"time"

	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/limits"
	"example.com/tablefs/query/plan"
	"example.com/tablefs/query/relation"
	"example.com/tablefs/sqlfilter"
	"example.com/tablefs/sqlfilter/binding"
	"example.com/tablefs/sqlfilter/syntax"
)

// Path is a table or a view, and the steps taken from it. It is immutable.
// A plain select: needs no node: its expressions are written into what follows.
type Path struct {
	root  plan.Node
	scope binding.Scope
	slots plan.Slots
	scan  *plan.Scan // nil under a view
	steps int

	clock    sqlfilter.Clock
	zones    zoning
	volatile bool // the view under the steps is
}

// Table returns the path that reads a whole table.
func Table(name string, table relation.Relation) *Path {
	p := &Path{}
	p.scan, p.scope = newScan(name, table, &p.slots)
	p.root, p.zones = p.scan, zoning{}.with(p.scan)
	p.clock.Zone = p.zones.location()
	return p
}

// Over returns the path that starts from the result of a query.
func Over(q *plan.Query) *Path {
	zones := zoning{}.with(q.Root)
	clock := sqlfilter.Clock{Zone: zones.location()}
	return &Path{root: q.Root, scope: scopeOf(q.Outputs), slots: q.Slots, clock: clock, zones: zones, volatile: q.Volatile}
}

func scopeOf(outputs []plan.Assignment) (scope binding.Scope) {
	for _, output := range outputs {
		scope = append(scope, binding.Entry{Column: output.Column.Column, Expr: output.Expr})
	}
	return scope
}

// Query returns the plan of the path.
func (p *Path) Query() *plan.Query {
	return newQuery(p.root, p.scope, p.slots, p.Volatile())
}

// Volatile reports whether the path has read the clock.
func (p *Path) Volatile() bool { return p.volatile || p.clock.Volatile() }

// Schema lists the columns of the result.
func (p *Path) Schema() types.Schema { return p.scope.Schema() }

// Step returns the path that is one step longer. The error is a fault.NotFound
// if the text is plainly no step, and otherwise a fault.Invalid.
func Step(previous *Path, step syntax.Step) (*Path, error) {
	s := &stepper{Path: *previous}
	if s.steps++; s.steps > limits.Steps {
		return nil, fault.Invalid.Errorf("a query may have at most %d steps", limits.Steps)
	}
	if !s.clock.Volatile() {
		s.clock.Now = time.Now()
	}
	var err error
	switch step := step.(type) {
	case *syntax.At: // it chooses the snapshot that a path starts from
		err = fault.Invalid.Errorf("at: can only be the first step under a table's query/")
	case *syntax.Filter:
		err = s.filter(step)
	case *syntax.Select:
		err = s.selectColumns(step)
	case *syntax.Order:
		err = s.order(step)
	case *syntax.Limit:
		s.window(0, step.Rows)
	case *syntax.Offset:
		s.window(step.Rows, syntax.NoLimit)
	default:
		err = fault.Internal.Errorf("cannot bind a %T", step)
	}
	if err = cmp.Or(err, s.zones.check(&s.clock)); err != nil {
		return nil, err
	}
	if s.scan != previous.scan {
		s.root = withScan(s.root, s.scan)
	}
	return &s.Path, nil
}

// stepper is a path while a step changes it.
type stepper struct {
	Path
	groups *grouping // set where an aggregate may be called
}

func (s *stepper) expressions(text string) binding.Binder {
	return binding.Binder{Scope: s.scope, Text: text, Hooks: &stepHooks{s, text}, Clock: &s.clock, InPath: true}
}

type stepHooks struct {
	*stepper
	text string
}

func (h *stepHooks) Bind(n syntax.Node) (sqlfilter.Expr, error) {
	call, err := aggregateCall(n)
	if call == nil {
		return nil, err
	}
	groups := h.groups
	if groups == nil {
		return nil, fault.Invalid.Errorf("the aggregate function %s cannot be used here; "+
			"compute it in a select: step, name it with AS, and use the name in a later step", call.Name)
	}
	h.groups = nil
	defer func() { h.groups = groups }()
	return groups.call(call, h.expressions(h.text))
}

func (h *stepHooks) Part(whole plan.Column, part types.Column) plan.Column {
	if h.scan == nil || !slices.Contains(h.scan.Read, whole) {
		return nil
	}
	longer := *h.scan
	longer.Read = slices.Clip(longer.Read)
	h.scan = &longer
	return readPart(h.scan, part, &h.slots)
}

func (s *stepper) filter(step *syntax.Filter) error {
	condition, err := s.expressions(step.Text).Filter(step)
	if err != nil {
		return err
	}
	if last, ok := s.root.(*plan.Filter); ok {
		s.root = filtered(last.Input, append(slices.Clip(last.Conditions), condition)...)
	} else {
		s.root = filtered(s.root, condition)
	}
	return nil
}

func (s *stepper) window(offset, rows int64) {
	limit := plan.Limit{Input: s.root, Rows: syntax.NoLimit}
	if last, ok := s.root.(*plan.Limit); ok {
		limit = *last
	}
	if limit.Offset += min(offset, syntax.NoLimit-limit.Offset); limit.Rows != syntax.NoLimit {
		limit.Rows = max(limit.Rows-offset, 0)
	}
	if limit.Rows = min(limit.Rows, rows); limit.Offset > 0 || limit.Rows != syntax.NoLimit {
		s.root = &limit
	}
}

func (s *stepper) order(step *syntax.Order) error {
	keys := make([]plan.SortKey, len(step.Items))
	for i, item := range step.Items {
		expr, err := s.expressions(step.Text).Expr(item.Expr)
		if err != nil {
			return err
		}
		text := source(step.Text, item.Expr)
		if item.SignedSum && !slices.ContainsFunc(s.scope, func(e binding.Entry) bool { return e.Expr == expr }) {
			return fault.Invalid.Errorf("in -%s, the sign could be a direction or belong to the first term; "+
				"write -(%[1]s) to descend, or (-%[1]s)", text)
		}
		if number, ok := item.Expr.(*syntax.Number); ok {
			position, err := ordinal("order:", number, len(s.Schema()))
			if err != nil {
				return err
			}
			expr, text = s.scope[position].Expr, syntax.QuoteName(s.scope[position].Name)
		}
		if keys[i], err = sortKey(item, expr, text); err != nil {
			return err
		}
	}
	s.root = &plan.Sort{Input: s.root, Keys: keys}
	return nil
}

func (s *stepper) selectColumns(step *syntax.Select) error {
	if err := checkKeyword(step.BeforeSign, s.scope); err != nil {
		return err
	}
	groups := &grouping{slots: &s.slots}
	s.groups = groups
	selected, err := s.expressions(step.Text).Select(step.Items)
	switch {
	case err != nil:
		return err
	case len(groups.Calls) > 0:
		// Each group differs in a selected column, so DISTINCT has nothing left to do.
		return s.group(groups, selected)
	case step.Distinct:
		r := result{node: s.root, scope: selected}
		r.groupByAll(&s.slots)
		s.root, s.scope = r.node, r.scope
		return nil
	}
	for _, entry := range s.scope {
		if entry.Hidden {
			selected = append(selected, entry)
		}
	}
	s.scope = selected
	return nil
}

// group makes a key of each selected column that calls no aggregate.
func (s *stepper) group(groups *grouping, selected binding.Scope) error {
	for _, entry := range selected {
		if columns := sqlfilter.Refs(entry.Expr); len(columns) > 0 && !slices.ContainsFunc(columns, groups.gives) {
			groups.key(entry.Name, entry.Expr)
		}
	}
	for i, entry := range selected {
		expr, err := groups.over(entry.Expr, func(c plan.Column) bool { return !groups.gives(c) }, "select it as a column of its own")
		if err != nil {
			return err
		}
		selected[i] = entryOf(entry.Name, expr)
	}
	groups.Input = s.root
	s.root, s.scope = &groups.Aggregate, selected
	return nil
}

// withScan copies a path's nodes, with another scan at the bottom.
func withScan(node plan.Node, scan *plan.Scan) plan.Node {
	if len(node.Inputs()) == 0 {
		return scan
	}
	return plan.MapInputs(node, func(input plan.Node) plan.Node { return withScan(input, scan) })
}
