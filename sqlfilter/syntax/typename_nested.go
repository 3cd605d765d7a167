package syntax

import (
	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/limits"
)

// typeAt reads a type that lies within depth others.
func (p *parser) typeAt(depth int) types.Type {
	if depth > limits.TypeDepth {
		p.fail("a type is nested more than %d deep; keep the inner part as STRING", limits.TypeDepth)
		return types.Type{}
	}
	t := p.baseType(depth)
	for t.Problem() == nil && p.at("[") && p.peek().is("]") {
		p.seek(p.peek().End)
		t = types.ArrayOf(t)
	}
	if err := t.Problem(); err != nil {
		p.fail("%v", err)
	}
	return t
}

// nestedType reads what follows ARRAY, STRUCT or MAP, in <> or in ().
func (p *parser) nestedType(kind types.Kind, depth int) types.Type {
	closer := ")"
	if kind == types.Struct && p.accept("<>") {
		return types.StructOf()
	}
	if p.accept("<") {
		closer = ">"
	} else {
		p.expect("(")
	}
	defer p.expect(closer)
	if kind == types.Struct {
		return p.structFields(closer, depth)
	}
	first := p.typeAt(depth + 1)
	if kind == types.Array {
		return types.ArrayOf(first)
	}
	p.expect(",")
	return types.MapOf(first, p.typeAt(depth+1))
}

func (p *parser) structFields(closer string, depth int) types.Type {
	var fields []types.Field
	for more := !p.at(closer); more; more = p.accept(",") {
		if p.token.kind != wordToken && p.token.kind != quotedNameToken {
			p.expected("the name of a field")
		}
		name := p.next().text
		p.accept(":")
		fields = append(fields, types.Field{Name: name, Type: p.typeAt(depth + 1)})
	}
	return types.StructOf(fields...)
}
