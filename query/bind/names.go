package bind

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/spelling"
	"example.com/tablefs/query/plan"
	"example.com/tablefs/sqlfilter/binding"
	"example.com/tablefs/sqlfilter/syntax"
)

const selectList = "the select list"

// column finds what a name stands for. It returns no expression for a field
// that is not table.column, which is then a part of a nested value.
func (k *block) column(n syntax.Node) (binding.Entry, error) {
	table, qualified := splitQualifier(n)
	name, _ := n.(*syntax.Name)
	for level := k; level != nil; level = level.outer {
		if scope, found := level.table(table); found && (len(scope.Candidates(qualified)) > 0 || isSpelled(scope, qualified)) {
			return level.among(scope).Resolve(qualified)
		}
		if name != nil && isSpelled(level.columns, name) {
			return k.inputOrAlias(level, name)
		}
	}
	if name != nil {
		if item := k.aliased(name); item != nil {
			return k.item(item)
		}
		for level := k; level != nil; level = level.outer {
			if len(level.columns.Candidates(name)) > 0 {
				return resolve(level.among(level.columns), name)
			}
		}
	}
	return k.missing(table, qualified, name)
}

// missing explains a name that fits nothing, by the nearest in the table that it means.
func (k *block) missing(table string, qualified, name *syntax.Name) (binding.Entry, error) {
	for level := k; level != nil; level = level.outer {
		if scope, found := level.table(table); found && (name != nil || !isSpelled(level.columns, &syntax.Name{Text: table})) {
			err := scope.Missing(qualified.Text)
			return binding.Entry{}, fault.Invalid.Errorf("in %s, %w", syntax.QuoteName(table), err)
		}
	}
	switch {
	case name == nil:
		return binding.Entry{}, nil
	case len(k.columns) == 0:
		return binding.Entry{}, fault.Invalid.Errorf("there is no column %.200s, since there is no FROM; text needs 'single quotes'", syntax.QuoteExact(name.Text))
	}
	return k.among(k.columns).Resolve(name)
}

func (k *block) among(scope binding.Scope) binding.Binder {
	return binding.Binder{Scope: scope, Text: k.text, Hooks: k, Clock: k.clock}
}

// splitQualifier reads a name as table.column. The table is empty if it cannot be one.
func splitQualifier(n syntax.Node) (table string, column *syntax.Name) {
	switch n := n.(type) {
	case *syntax.Name:
		if table, rest, dotted := strings.Cut(n.Text, "."); dotted && !n.Quoted {
			return table, &syntax.Name{Span: n.Span, Text: rest}
		}
	case *syntax.Field:
		if table, ok := n.Operand.(*syntax.Name); ok {
			return table.Text, n.Name
		}
	}
	return "", nil
}

func spells(name *syntax.Name, text string) bool {
	return name.Text == text || !name.Quoted && strings.EqualFold(name.Text, text)
}

// isSpelled reports whether a name is a column's own, or leads into a nested
// column. Such a name comes before a loose match, even one in a nearer query.
func isSpelled(scope binding.Scope, name *syntax.Name) bool {
	first, _ := splitQualifier(name)
	for i := range scope {
		if spells(name, scope[i].Name) || first != "" && scope[i].Type.IsNested() && strings.EqualFold(first, scope[i].Name) {
			return true
		}
	}
	return false
}

// resolve refuses a name that two tables have, whatever its letter case in each.
func resolve(among binding.Binder, name *syntax.Name) (binding.Entry, error) {
	var found binding.Scope
	for i := range among.Scope {
		if spells(name, among.Scope[i].Name) {
			found = append(found, among.Scope[i])
		}
	}
	for _, other := range found {
		if other.Table != found[0].Table {
			return other, fault.Invalid.Errorf("%s is in more than one table; write %s or %s", name.Text, fullName(found[0]), fullName(other))
		}
	}
	return among.Resolve(name)
}

// checkKeyword refuses the DISTINCT or ALL before a sign, if a column has that name.
func checkKeyword(word *syntax.Name, scope binding.Scope) error {
	if word == nil || !isSpelled(scope, word) {
		return nil
	}
	return fault.Invalid.Errorf("%s could be a keyword or a column; put what follows the keyword in parentheses, or write %s for the column",
		word.Text, syntax.QuoteExact(scope.Candidates(word)[0].Name))
}

func fullName(entry binding.Entry) string {
	if entry.Table == "" {
		return "an alias for the subquery"
	}
	return syntax.QuoteName(entry.Table) + "." + syntax.QuoteName(entry.Name)
}

// inputOrAlias prefers the column, unless grouping has put it out of reach, as
// in SELECT sum(n) AS n ... HAVING n > 1.
func (k *block) inputOrAlias(level *block, name *syntax.Name) (binding.Entry, error) {
	entry, err := resolve(level.among(level.columns), name)
	item := k.aliased(name)
	if item == nil || level != k || k.groups == nil || k.clause == selectList {
		return entry, err
	}
	isNamed := func(c plan.Column) bool { return reads(entry.Expr, func(d plan.Column) bool { return c == d }) }
	if err == nil && slices.ContainsFunc(k.groups.Keys, func(key plan.Assignment) bool { return reads(key.Expr, isNamed) }) {
		return entry, nil
	}
	return k.item(item)
}

// aliased returns the last item with an alias, if there is one.
func (k *block) aliased(name *syntax.Name) *item {
	for _, item := range slices.Backward(k.items) {
		if item.Alias != "" && !item.busy && spells(name, item.Alias) {
			return item
		}
	}
	return nil
}

// Lister is a Catalog whose tables and views may be named in any letter case.
type Lister interface {
	Names() ([]string, error)
}

// Respell returns the one name that differs only in letter case from a name that was not found.
// Without one it returns the failure, which names the nearest.
func Respell(catalog Lister, name string, failure error) (string, error) {
	if !errors.Is(failure, fault.NotFound) {
		return "", failure
	}
	names, err := catalog.Names()
	if err != nil || slices.Contains(names, name) {
		return "", failure
	}
	switch alike := slices.DeleteFunc(slices.Clone(names), func(n string) bool { return !strings.EqualFold(n, name) }); {
	case len(alike) == 1:
		return alike[0], nil
	case len(alike) > 1:
		return "", fault.Invalid.Errorf("%s fits more than one table; write %s or %s",
			syntax.QuoteName(name), syntax.QuoteName(alike[0]), syntax.QuoteName(alike[1]))
	}
	if i, found := spelling.Nearest(name, names); found {
		return "", fmt.Errorf("%w; the nearest is %s", failure, syntax.QuoteName(names[i]))
	}
	return "", failure
}
