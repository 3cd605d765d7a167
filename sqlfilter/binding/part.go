package binding

import (
	"strings"

	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/sqlfilter"
	"example.com/tablefs/sqlfilter/syntax"
)

// bindPart takes one step into a nested value. The suffix spells the step.
func bindPart(b Binder, whole sqlfilter.Expr, step types.Step, t types.Type, suffix string) (sqlfilter.Expr, error) {
	if ref, ok := whole.(*sqlfilter.ColumnRef); ok && b.Hooks != nil {
		part := types.Column{ID: ref.Column.ID, Name: ref.String() + suffix, Type: t, Declared: ref.Column.Chosen(), Path: ref.Column.Path.Then(step)}
		if stored := b.Hooks.Part(ref, part); stored != nil {
			return stored, nil
		}
	}
	return (&sqlfilter.Operation{
		Node:          sqlfilter.NewNode(t, whole),
		Kernel:        func(c *sqlfilter.Call) error { return pick(c, step) },
		Spell:         func() string { return sqlfilter.Enclose(whole) + suffix },
		SelfContained: true,
	}).Build()
}

func pick(c *sqlfilter.Call, step types.Step) error {
	for row := range c.Out.Len() {
		if c.Out.IsNull(row) {
			continue
		}
		value, err := types.FromJSON(c.Out.Type, step.Pick(c.Args[0].Bytes(row)))
		if err != nil {
			return c.Failed(err)
		}
		c.Out.Set(row, value)
	}
	return nil
}

func bindSubscript(b Binder, whole sqlfilter.Expr, n *syntax.Subscript) (sqlfilter.Expr, error) {
	t := whole.Type()
	if t.Kind == types.Null {
		return sqlfilter.NewConstant(t, types.NullValue), nil
	}
	if !t.IsNested() {
		return nil, fault.Invalid.Errorf("%s is a %s; only an ARRAY, a MAP or a STRUCT takes [ ]", sqlfilter.Enclose(whole), t)
	}
	expr, err := b.bindAsSQL(n.Index)
	index, ok := expr.(*sqlfilter.Constant)
	switch {
	case err != nil || !ok || index.Value.Null:
		return nil, fault.Invalid.Errorf("in %s, write a constant between the brackets, as in a[1] or m['key']", b.source(n))
	case t.Kind == types.Struct:
		return bindField(b, whole, &syntax.Name{Text: types.Text(index.Typ, index.Value), Quoted: true})
	case t.Kind == types.Array && !index.Typ.IsInteger():
		return nil, fault.Invalid.Errorf("%s is an ARRAY, so it takes a whole number, counting from 1, and not %s", sqlfilter.Enclose(whole), index)
	}
	text := types.Text(index.Typ, index.Value)
	if t.Kind == types.Map && !t.Key().IsString() && t.Key().Kind != types.Null {
		key, err := types.Parse(t.Key(), text)
		if err != nil {
			return nil, fault.Invalid.Errorf("%s cannot be a key of %s: %w", index, sqlfilter.Enclose(whole), err)
		}
		text = types.Text(t.Key(), key)
	}
	return bindPart(b, whole, types.Step{Into: t.Kind, Text: text}, t.Element(), "["+index.String()+"]")
}

// bindField follows a name, or without quotes each of the names between its dots.
func bindField(b Binder, whole sqlfilter.Expr, name *syntax.Name) (sqlfilter.Expr, error) {
	t, first, rest := whole.Type(), name.Text, ""
	i := t.FieldIndex(first)
	if !name.Quoted {
		first, rest, _ = strings.Cut(first, ".")
		i = t.FindField(first)
	}
	switch {
	case t.Kind == types.Null:
		return sqlfilter.NewConstant(t, types.NullValue), nil
	case t.Kind == types.Map:
		return nil, fault.Invalid.Errorf("%s is a MAP; write %[1]s[%s]", sqlfilter.Enclose(whole), syntax.QuoteString(first))
	case i < 0:
		return nil, fault.Invalid.Errorf("%s has no field %s; it is a %.500s", sqlfilter.Enclose(whole), syntax.QuoteExact(first), t)
	}
	field := t.Fields()[i]
	part, err := bindPart(b, whole, types.Step{Into: types.Struct, Text: field.Name}, field.Type, "."+syntax.QuoteName(field.Name))
	if err != nil || rest == "" {
		return part, err
	}
	return bindField(b, part, &syntax.Name{Text: rest})
}
