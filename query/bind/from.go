package bind

import (
	"fmt"
	"slices"
	"strings"

	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/limits"
	"example.com/tablefs/query/plan"
	"example.com/tablefs/query/relation"
	"example.com/tablefs/sqlfilter"
	"example.com/tablefs/sqlfilter/binding"
	"example.com/tablefs/sqlfilter/syntax"
)

// input is what FROM gives, or a part of it.
type input struct {
	node    plan.Node
	columns binding.Scope // what * and a bare name see
	tables  []namedScope
}

type namedScope struct {
	name  string
	scope binding.Scope
}

func (in *input) table(name string) (binding.Scope, bool) {
	for _, t := range in.tables {
		if strings.EqualFold(t.name, name) {
			return t.scope, true
		}
	}
	return nil, false
}

func newScan(name string, table relation.Relation, slots *plan.Slots) (*plan.Scan, binding.Scope) {
	shown, hidden := table.Schema()
	scope := binding.NewScope(shown, hidden...)
	scan := &plan.Scan{Table: name, Relation: table, Read: make([]plan.Column, len(scope))}
	for i := range scope {
		scan.Read[i] = slots.New(scope[i].Column)
		scan.Read[i].Sample = sqlfilter.Stored(scope[i].Column, relation.Sampler(table))
		scope[i].Expr = scan.Read[i]
	}
	return scan, scope
}

// ordinals makes a scan read each row's number within its load.
func (b *binder) ordinals(scan *plan.Scan) binding.Entry {
	entry := binding.Entry{Column: types.RowColumn, Hidden: true, Expr: readPart(scan, types.RowColumn, &b.slots)}
	entry.Name = syntax.OrdinalName
	return entry
}

// readPart makes a scan read part of a nested column, which it can do without the rest.
func readPart(scan *plan.Scan, part types.Column, slots *plan.Slots) plan.Column {
	for _, read := range scan.Read {
		if read.Column.ID == part.ID && read.Column.Path == part.Path {
			return read
		}
	}
	column := slots.New(part)
	column.Sample = sqlfilter.Stored(part, relation.Sampler(scan.Relation))
	scan.Read = append(scan.Read, column)
	return column
}

func (b *binder) source(s syntax.Source, around surroundings) (input, error) {
	if err := b.count(); err != nil {
		return input{}, err
	}
	start := int(b.slots)
	var r result
	var alias syntax.Alias
	var err error
	switch s := s.(type) {
	case *syntax.Join:
		return b.join(s, around)
	case *syntax.Derived:
		alias = s.Alias
		r, err = b.query(s.Query, around, asTable)
	case *syntax.TableName:
		if alias = s.Alias; alias.Name == "" {
			alias.Name = s.Name
		}
		r, err = b.named(s.Name, around)
		if scan, ok := r.node.(*plan.Scan); ok && s.Ordinals {
			r.scope = append(r.scope, b.ordinals(scan))
		}
	}
	if err == nil {
		err = rename(r.scope, alias)
	}
	if err != nil {
		return input{}, err
	}
	in := newInput(b.stored(r, start), alias.Name)
	from := &origin{s, around, in.columns}
	for _, slot := range sqlfilter.Columns(expressionsIn(in.columns)...) {
		b.origins[slot] = from
	}
	return in, nil
}

func newInput(r result, name string) input {
	for i, distinct := range r.scope.Schema().DistinctNames() {
		r.scope[i].Name = distinct
	}
	for i := range r.scope {
		r.scope[i].Table = name
	}
	if name == "" {
		return input{node: r.node, columns: r.scope}
	}
	return input{r.node, r.scope, []namedScope{{name, r.scope}}}
}

func rename(scope binding.Scope, alias syntax.Alias) error {
	if len(alias.Columns) == 0 {
		return nil
	}
	if have := len(scope.Schema()); len(alias.Columns) > have {
		return fault.Invalid.Errorf("%s has %d columns, but %d names are given for them", syntax.QuoteName(alias.Name), have, len(alias.Columns))
	}
	for i, name := range alias.Columns {
		if err := binding.CheckName(name); err != nil {
			return err
		}
		scope[i].Name = name
	}
	return nil
}

// find looks among the latest WITH queries.
func (t *commonTable) find(name string, latest int) *commonTable {
	for ; t != nil && latest > 0; t, latest = t.with, latest-1 {
		if strings.EqualFold(t.Name, name) {
			return t
		}
	}
	return nil
}

// named reads a WITH query, a view or a table.
func (b *binder) named(name string, around surroundings) (result, error) {
	if table := around.with.find(name, limits.QueryParts); table != nil {
		defer b.expand()()
		r, err := b.query(table.Query, table.surroundings, asTable)
		if err != nil {
			return r, err
		}
		return r, rename(r.scope, table.Alias)
	}
	return b.saved(name)
}

// saved reads a view or a table.
func (b *binder) saved(name string) (result, error) {
	if planner, ok := b.catalog.(Planner); ok {
		if root, outputs, found, err := planner.Planned(name, &b.slots); found || err != nil {
			return result{node: root, scope: scopeOf(outputs)}, err
		}
	}
	switch view, isView, err := b.catalog.View(name); {
	case err != nil:
		return result{}, err
	case isView:
		return b.view(name, view)
	}
	table, err := b.catalog.Table(name)
	if lister, ok := b.catalog.(Lister); ok && err != nil {
		if name, err = Respell(lister, name, err); err == nil {
			return b.saved(name)
		}
	}
	if err != nil {
		return result{}, err
	}
	scan, scope := newScan(name, table, &b.slots)
	for _, column := range scan.Read {
		b.scans[column.Index] = scan
	}
	return result{node: scan, scope: scope}, nil
}

func (b *binder) view(name string, q *syntax.Query) (result, error) {
	outer := b.views
	defer func() { b.views = outer }()
	b.views = append(b.views, name)
	if first := slices.Index(outer, name); first >= 0 {
		return result{}, fault.Invalid.Errorf("the view %s uses itself (%s); break the cycle",
			syntax.QuoteName(name), strings.Join(b.views[first:], " uses "))
	}
	defer b.expand()()
	r, err := b.inOwnZone(name, q)
	if err != nil {
		if adviser, ok := b.catalog.(Adviser); ok {
			err = adviser.Advise(name, err)
		}
		return r, fmt.Errorf("in the view %s: %w", syntax.QuoteName(name), err)
	}
	return r, nil
}

// expand has terms counted until done is called.
func (b *binder) expand() (done func()) {
	b.expanding++
	return func() { b.expanding-- }
}
