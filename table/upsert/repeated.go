package upsert

import (
	"context"
	"errors"

	"example.com/tablefs/format"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/memory"
)

// Repeated is the keys that come more than once in some rows. It is safe for concurrent use.
type Repeated struct {
	key     key
	encoded map[string]struct{}
}

var errLeftToReplace = errors.New("the rows cannot be sifted by key")

// FindRepeated returns nil if no key comes twice. It also does if a key is null, or if those
// that repeat would take over half of the budget for work; Replace then refuses the rows.
func FindRepeated(ctx context.Context, budget *memory.Budget, columns types.Schema, files []*format.File) (*Repeated, error) {
	r, room := &Repeated{key: key(columns), encoded: map[string]struct{}{}}, budget.Work.Limit()/2
	rows := arriving(ctx, r.key, []File{{Files: files}})
	rows.missing = func(int64, string) error { return errLeftToReplace }
	rows.twice = func(_, _ int64, batch *vector.Batch, row int) error {
		if encoded := r.key.encode(nil, batch, row); !r.has(encoded) {
			r.encoded[string(encoded)], room = struct{}{}, room-entryBytes-int64(len(encoded))
		}
		if room < 0 {
			return errLeftToReplace
		}
		return nil
	}
	switch err := rows.eachShare(ctx, budget, func(*share) error { return nil }); {
	case errors.Is(err, errLeftToReplace):
		return nil, nil
	case err != nil || len(r.encoded) == 0:
		return nil, err
	}
	return r, nil
}

func (r *Repeated) has(encoded []byte) bool {
	_, found := r.encoded[string(encoded)]
	return found
}

// Columns lists the columns of the key, which are those of the batches below.
func (r *Repeated) Columns() types.Schema { return types.Schema(r.key) }

// Has reports whether a row's key is one that repeats.
func (r *Repeated) Has(keys *vector.Batch, row int) bool {
	var buffer [64]byte
	return r.has(r.key.encode(buffer[:0], keys, row))
}

// Explain says why a row with such a key is bad.
func (r *Repeated) Explain(keys *vector.Batch, row int) string {
	return "the primary key " + r.key.describe(keys, row) + " comes more than once; keep only one of its rows"
}
