package bind

import (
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

// Catalog finds what FROM names. It gives the same relation each time it is asked for a table.
type Catalog interface {
	Table(name string) (relation.Relation, error)
	// View reports false if the name is not a view's.
	View(name string) (*syntax.Query, bool, error)
}

// Planner is a Catalog that has ready plans for some names. It is asked first.
type Planner interface {
	Planned(name string, slots *plan.Slots) (root plan.Node, outputs []plan.Assignment, found bool, err error)
}

// Adviser is a Catalog that can add, to the error of a view's query, how to mend that view.
type Adviser interface {
	Advise(view string, err error) error
}

// binder holds what the parts of one statement share.
type binder struct {
	catalog Catalog
	slots   plan.Slots
	scans   map[int]*plan.Scan // by the slots that they fill
	wholes  map[int]int        // for the slot of a part, that of its nested column
	origins map[int]*origin    // by the slots that they fill
	views   []string           // those being expanded, outermost first

	now       time.Time
	clock     *sqlfilter.Clock          // of the innermost view, or of the statement
	zones     map[string]*time.Location // of each view that has been bound, and under "" of the statement
	misplaced bool                      // something was bound in another zone than its own
	volatile  bool

	// A view or WITH query is bound anew at each use, so a short text can stand for a vast plan.
	depth, relations int
	expanding, terms int
}

// surroundings is what a query sees besides its own FROM.
type surroundings struct {
	text  string
	with  *commonTable
	outer *block
}

// commonTable is a WITH query. Its surroundings lead on to the earlier ones.
type commonTable struct {
	syntax.CommonTable
	surroundings
}

// result is a node, and the columns of a result as expressions over the node's.
type result struct {
	node  plan.Node
	scope binding.Scope
	correlation
}

// Select returns the plan of a query.
func Select(q *syntax.Query, catalog Catalog) (*plan.Query, error) {
	now, zones := time.Now(), map[string]*time.Location{}
	if clock, ok := catalog.(interface{ Now() time.Time }); ok {
		now = clock.Now()
	}
	b := newBinder(catalog, now, zones)
	r, err := b.inOwnZone("", q)
	if err == nil && b.misplaced {
		b = newBinder(catalog, now, zones)
		r, err = b.inOwnZone("", q)
	}
	if err != nil {
		return nil, err
	}
	columns, err := new(finisher).finish(r.node)
	if err == nil {
		err = requireColumns(columns, expressionsIn(r.scope)...)
	}
	if err != nil {
		return nil, err
	}
	for i := range r.scope {
		r.scope[i].Column = derived(r.scope[i].Name, r.scope[i].Expr)
	}
	return newQuery(r.node, r.scope, b.slots, b.volatile), nil
}

func newBinder(catalog Catalog, now time.Time, zones map[string]*time.Location) *binder {
	return &binder{catalog: catalog, now: now, zones: zones, scans: map[int]*plan.Scan{}, wholes: map[int]int{}, origins: map[int]*origin{}}
}

func newQuery(root plan.Node, scope binding.Scope, slots plan.Slots, volatile bool) *plan.Query {
	q := &plan.Query{Root: root, Slots: slots, Volatile: volatile, Outputs: make([]plan.Assignment, 0, len(scope))}
	for _, entry := range scope {
		if !entry.Hidden {
			q.Outputs = append(q.Outputs, plan.Assignment{Column: q.Slots.New(entry.Column), Expr: entry.Expr})
		}
	}
	return q
}

// derived describes a column that holds an expression. A copy of a column keeps
// what is known of its values, but is no longer the table's, and may gain nulls.
func derived(name string, expr sqlfilter.Expr) types.Column {
	column := types.Column{Name: name, Type: expr.Type(), Declared: sqlfilter.Chosen(expr)}
	if ref, ok := expr.(plan.Column); ok {
		column.Unit = ref.Column.Unit
	}
	return column
}

// slotFor returns a new column that holds an expression.
func slotFor(slots *plan.Slots, name string, expr sqlfilter.Expr) plan.Column {
	column := slots.New(derived(name, expr))
	column.Sample = sqlfilter.SamplerOf(expr)
	return column
}

func (b *binder) query(q *syntax.Query, around surroundings, use use) (result, error) {
	defer func() { b.depth-- }()
	if b.depth++; b.depth > limits.QueryDepth {
		return result{}, fault.Invalid.Errorf("queries and views are nested more than %d deep; simplify the query", limits.QueryDepth)
	}
	around.text = q.Text
	for i, table := range q.With {
		if earlier := around.with.find(table.Name, i); earlier != nil {
			return result{}, fault.Invalid.Errorf("WITH defines %s twice; rename one", syntax.QuoteName(table.Name))
		}
		if err := b.count(); err != nil {
			return result{}, err
		}
		around.with = &commonTable{table, around}
	}
	windowed := q.Offset > 0 || q.Limit != syntax.NoLimit && (use != asExistence || q.Limit == 0)
	if windowed {
		use = asTable
	}
	r, err := b.body(q.Body, q.OrderBy, around, use)
	if windowed {
		r.node = &plan.Limit{Input: r.node, Offset: q.Offset, Rows: q.Limit}
	}
	return r, err
}

func (b *binder) body(body syntax.Body, order []syntax.OrderItem, around surroundings, use use) (r result, err error) {
	if err := b.count(); err != nil {
		return r, err
	}
	k := b.newBlock(around)
	switch body := body.(type) {
	case *syntax.Block:
		return k.selectBlock(body, order, use)
	case *syntax.Query:
		if len(order) == 0 {
			return b.query(body, around, use)
		}
		r, err = b.query(body, around, asTable)
	case *syntax.Values:
		r, err = k.values(body)
	case *syntax.Compound:
		r, err = b.compound(body, around)
	}
	if err != nil || len(order) == 0 {
		return r, err
	}
	return k.orderResult(r, order)
}

// count notes one more table, SELECT or WITH query.
func (b *binder) count() error {
	if b.relations++; b.relations > limits.QueryParts {
		return tooLarge(limits.QueryParts, "tables and subqueries")
	}
	if b.slots > limits.QueryColumns {
		return tooLarge(limits.QueryColumns, "columns")
	}
	return nil
}

func tooLarge(limit int, what string) error {
	return fault.Invalid.Errorf("with each use of a view or WITH query written out, this has over %d %s; "+
		"simplify it, or save a part with CREATE TABLE AS", limit, what)
}

// slotOf is where a column came into the query, which for a part is with its nested column.
func (b *binder) slotOf(column plan.Column) int {
	if whole, isPart := b.wholes[column.Index]; isPart {
		return whole
	}
	return column.Index
}

// formula binds SQL in which a and b stand for the operands.
func formula(sql string, operands ...sqlfilter.Expr) (sqlfilter.Expr, error) {
	return formulaAt(nil, sql, operands...)
}

// formulaAt is formula for operands that may mix times with and without an offset.
func formulaAt(clock *sqlfilter.Clock, sql string, operands ...sqlfilter.Expr) (sqlfilter.Expr, error) {
	n, err := syntax.ParseExpr(sql)
	if err != nil {
		return nil, err
	}
	scope := make(binding.Scope, len(operands))
	for i, operand := range operands {
		scope[i] = entryOf(string(rune('a'+i)), operand)
	}
	return binding.Binder{Scope: scope, Text: sql, Clock: clock}.Expr(n)
}

func entryOf(name string, expr sqlfilter.Expr) binding.Entry {
	return binding.Entry{Column: derived(name, expr), Expr: expr}
}

func filtered(node plan.Node, conditions ...sqlfilter.Expr) plan.Node {
	if len(conditions) == 0 {
		return node
	}
	return &plan.Filter{Input: node, Conditions: conditions}
}

// stored gives each of a result's columns a slot, so that an outer join can make
// it null. Columns that have one from start on keep it.
func (b *binder) stored(r result, start int) result {
	project := &plan.Project{Input: r.node}
	for i, entry := range r.scope {
		if column, ok := entry.Expr.(plan.Column); !ok || b.slotOf(column) < start {
			column = slotFor(&b.slots, entry.Name, entry.Expr)
			project.Compute = append(project.Compute, plan.Assignment{Column: column, Expr: entry.Expr})
			r.scope[i].Expr, r.node = column, project
		}
	}
	return r
}
