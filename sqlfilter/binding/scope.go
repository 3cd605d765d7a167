package binding

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/spelling"
	"example.com/tablefs/sqlfilter"
	"example.com/tablefs/sqlfilter/syntax"
)

// Scope is the columns that a step may name.
type Scope []Entry

// Entry is a column and the expression that computes it from the table's own
// columns. Binding inlines that expression, so a filter that follows a select:
// still reaches the indexes.
type Entry struct {
	types.Column
	Hidden bool // it can be named, but * leaves it out
	Expr   sqlfilter.Expr
	Table  string // in a query, the name that qualifies it
}

// NewScope returns the scope of a table. Its columns are numbered in order,
// with the hidden ones last.
func NewScope(schema types.Schema, hidden ...types.Column) Scope {
	scope := make(Scope, 0, len(schema)+len(hidden))
	for i, column := range slices.Concat(schema, hidden) {
		scope = append(scope, Entry{Column: column, Hidden: i >= len(schema), Expr: &sqlfilter.ColumnRef{Index: i, Column: column}})
	}
	return scope
}

// Schema lists the columns that are not hidden.
func (s Scope) Schema() types.Schema {
	schema := make(types.Schema, 0, len(s))
	for i := range s {
		if !s[i].Hidden {
			schema = append(schema, s[i].Column)
		}
	}
	return schema
}

func (s Scope) where(keep func(*Entry) bool) (kept Scope) {
	for i := range s {
		if keep(&s[i]) {
			kept = append(kept, s[i])
		}
	}
	return kept
}

// spelledAs returns the entries with this very name, or else with it in another case.
func (s Scope) spelledAs(name string) Scope {
	if exact := s.named(name); len(exact) > 0 {
		return exact
	}
	return s.where(func(e *Entry) bool { return strings.EqualFold(e.Name, name) })
}

func (s Scope) named(name string) Scope {
	return s.where(func(e *Entry) bool { return e.Name == name })
}

// Candidates returns the entries that fit a name best.
func (s Scope) Candidates(name *syntax.Name) Scope {
	if name.Quoted {
		return s.named(name.Text)
	}
	if spelled := s.spelledAs(name.Text); len(spelled) > 0 {
		return spelled
	}
	wanted := strings.ToLower(strings.NewReplacer(".", "_", " ", "_").Replace(name.Text))
	return s.where(func(e *Entry) bool { return !e.Hidden && slug(e.Name) == wanted })
}

// slug turns "Body Mass (g)" into body_mass_g.
func slug(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark)
	}), "_")
}

var errUnquoted = errors.New("text needs single quotes")

func (s Scope) resolve(name *syntax.Name) (Entry, error) {
	found := s.Candidates(name)
	switch {
	case len(found) == 0 && (name.Quoted || s.suggest(name.Text) == ""):
		return Entry{}, fmt.Errorf("%w; %w, as in %.200s", s.Missing(name.Text), errUnquoted, syntax.QuoteString(name.Text))
	case len(found) == 0:
		return Entry{}, s.Missing(name.Text)
	}
	return found.only(name.Text)
}

// only returns the one column among the candidates for a name. A column of the
// user's hides a hidden one.
func (s Scope) only(name string) (Entry, error) {
	for _, other := range s[1:] {
		switch {
		case other.Expr == s[0].Expr || other.Hidden:
		case other.Name == s[0].Name:
			return Entry{}, fault.Invalid.Errorf("two columns are named %s; rename one with AS", syntax.QuoteExact(other.Name))
		default:
			return Entry{}, fault.Invalid.Errorf("%s fits more than one column; write %s or %s",
				name, syntax.QuoteExact(s[0].Name), syntax.QuoteExact(other.Name))
		}
	}
	return s[0], nil
}

// Missing is the error for a name that fits no column.
func (s Scope) Missing(name string) error {
	return fault.Invalid.Errorf("there is no column %s%s", syntax.QuoteExact(name), s.suggest(name))
}

// suggest ends a message with the column that a misspelt name is near to, if there is one.
func (s Scope) suggest(name string) string {
	if len(s.Schema()) == 0 {
		return "; the table has no columns until a file is loaded"
	}
	s = s.where(func(e *Entry) bool { return !e.Hidden || strings.HasPrefix(name, "_") || slug(e.Name) == slug(name) })
	slugs := make([]string, len(s))
	for i := range s {
		slugs[i] = slug(s[i].Name)
	}
	if i, found := spelling.Nearest(slug(name), slugs); found {
		return "; the nearest is " + syntax.QuoteName(s[i].Name)
	}
	return ""
}
