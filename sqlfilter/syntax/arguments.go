package syntax

import (
	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
)

// Argument is the value of a ? in a statement. It goes straight into the tree, and is never read as SQL.
type Argument struct {
	Type  types.Type
	Value types.Value
	// InUTC marks a TIMESTAMPTZ that also stands for the DATE or TIMESTAMP that it shows in UTC.
	InUTC bool
	// Items are the elements of an ARRAY, which IN (?) takes for its list.
	Items []Argument
}

// newStatementParser gives each ? its argument by position, since the grammar reads some text twice.
func newStatementParser(text string, arguments []Argument) (*parser, error) {
	p := newParser(text, 0)
	if len(arguments) == 0 {
		return p, checkEncoding(text)
	}
	p.arguments = make(map[int]Argument, len(arguments))
	marks := 0
	for t := p.token; t.kind != endToken; t = scan(text, t.End) {
		if t.is("?") {
			p.arguments[t.Start] = arguments[min(marks, len(arguments)-1)]
			marks++
		}
	}
	if marks != len(arguments) {
		return nil, fault.Invalid.Errorf("the statement has %d ? outside quotes, but the number of arguments is %d", marks, len(arguments))
	}
	return p, checkEncoding(text)
}

// placeholder reads a ? as the literal of its argument. The group keeps
// the grammar from joining a sign to it, or taking it for a keyword's text.
func (p *parser) placeholder() Node {
	argument, given := p.arguments[p.token.Start]
	if !given {
		p.unexpected("a column or a value", "; it stands for an argument of the Go API, and none was given")
	}
	span := p.next().Span
	return &Group{span, argument.literal(span)}
}

// inItems reads the list of IN, where an ARRAY's ? on its own stands for its elements.
func (p *parser) inItems() (items []Node) {
	argument := p.arguments[p.token.Start]
	if argument.Type.Kind != types.Array || !scan(p.text, p.token.End).is(")") {
		return list(p, (*parser).comparand)
	}
	span := p.next().Span
	for _, item := range argument.Items {
		items = append(items, &Group{span, item.literal(span)})
	}
	return items
}

func (a Argument) literal(span Span) Node {
	if a.Value.Null || a.Type.Kind == types.Null {
		return &Null{span}
	}
	switch text := types.Text(a.Type, a.Value); {
	case a.Type.Kind == types.Boolean:
		return &Bool{span, a.Value.Int != 0}
	case a.Type.IsExact():
		return &Number{span, text}
	case a.Type.IsString() || a.Type.IsNested(): // quoted JSON takes the nested type that it meets
		return &String{span, text}
	default:
		return &Cast{Span: span, Operand: &String{span, text}, To: a.Type, InUTC: a.InUTC}
	}
}

// StoredIn returns the value for a column: the node itself, unless it is an argument that InUTC applies to.
func StoredIn(value Node, column types.Type) Node {
	if group, ok := value.(*Group); ok && column.IsTime() && column.Kind != types.TimestampTZ {
		if cast, ok := group.Inner.(*Cast); ok && cast.InUTC {
			return &Cast{Span: cast.Span, Operand: value, To: types.Of(types.Timestamp)}
		}
	}
	return value
}

// countToken takes the next token, or for a ? the number that it stands for.
func (p *parser) countToken() token {
	t := p.next()
	if a, given := p.arguments[t.Start]; given && a.Type.IsExact() && !a.Value.Null && a.Value.Int128().Hi >= 0 {
		t.kind, t.text = numberToken, types.Text(a.Type, a.Value)
	}
	return t
}

// refuseArguments fails a statement whose text is saved, since that would lose them.
func (p *parser) refuseArguments(statement Statement) {
	switch statement.(type) {
	case *CreateView, *CreateMaterialized:
		if len(p.arguments) > 0 {
			p.fail("a view is saved as text, so it cannot have a ?; pass the value when you query the view")
		}
	}
}

// OneStatement returns the only statement of a text, as a Splitter gives it.
func OneStatement(text string) (only string, err error) {
	take := func(statement string) error {
		if only != "" {
			return fault.Invalid.Errorf("arguments go with one statement, but %.80q follows it; run each on its own", statement)
		}
		only = statement
		return nil
	}
	var splitter Splitter
	if err = splitter.Feed([]byte(text), take); err == nil {
		err = splitter.End(take)
	}
	return only, err
}
