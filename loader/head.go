package loader

import (
	"context"

	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
)

// Head is what the start of a text file says of its columns.
type Head struct {
	Names     []string
	Named     bool // the names come from the file; otherwise only their number counts
	Separator byte // 0 if there is one column
}

// ReadHead reads as much of an uncompressed text file as Load needs to know its columns.
func ReadHead(ctx context.Context, request Request) (_ Head, err error) {
	defer fault.Recover(&err)
	l := &load{Request: request, input: input{ctx: ctx, source: request.Source}}
	l.text = &l.input
	r, err := openerFor(l.Name)(ctx, l)
	if err != nil {
		return Head{}, err
	}
	h := r.header()
	return Head{h.names, h.named, h.delimiter}, nil
}

// Columns returns the column of each field, given the schema that loading the file gave, or nil if they do not match.
func (h Head) Columns(loaded types.Schema) types.Schema {
	columns, _, err := matchColumns(&header{names: h.Names, named: h.Named}, loaded, 0)
	if err != nil {
		return nil
	}
	return columns
}
