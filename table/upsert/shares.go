package upsert

import (
	"context"
	"errors"

	"github.com/zeebo/xxh3"

	"example.com/tablefs/format"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/query/plan"
	"example.com/tablefs/sqlfilter"
)

const (
	// entryBytes is about what a key takes in a growing map, besides its own bytes.
	entryBytes = 96
	// listedValues is how many values are looked up one by one. More are sought by their range.
	listedValues = 1 << 14
)

// keyed is rows whose keys must be present and distinct. Rows are numbered from 0.
type keyed struct {
	key     key
	batches func(emit func(*vector.Batch) error) error // may be called again, and gives the same
	missing func(row int64, column string) error
	twice   func(first, second int64, batch *vector.Batch, row int) error // the batch has the second
}

// share is the keys that are in memory together.
type share struct {
	rows   map[string]int64 // by encoded key
	sought []sought         // by key column
}

// eachShare checks the keys, and visits them all in shares that fit the budget.
func (k keyed) eachShare(ctx context.Context, budget *memory.Budget, visit func(*share) error) error {
	bytes, err := k.measure(ctx)
	if err != nil || bytes == 0 {
		return err
	}
	held := max(min(bytes, budget.Work.Limit()/2), 1)
	if err := budget.Work.Reserve(ctx, held); err != nil {
		return err
	}
	defer budget.Work.Release(held)
	shares := uint64((bytes + held - 1) / held)
	for number := range shares {
		s, err := k.gather(ctx, number, shares)
		if err == nil && len(s.rows) > 0 {
			err = visit(s)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// measure refuses a null, and returns the memory that all the keys would take.
func (k keyed) measure(ctx context.Context) (bytes int64, err error) {
	err = k.eachRow(ctx, func(number int64, encoded []byte, batch *vector.Batch, row int) error {
		for i, column := range k.key {
			if batch.Columns[i].IsNull(row) {
				return k.missing(number, column.Name)
			}
		}
		bytes += entryBytes + 2*int64(len(encoded)) // text is also kept as a sought value
		return nil
	})
	return bytes, err
}

func (k keyed) gather(ctx context.Context, wanted, shares uint64) (*share, error) {
	s := &share{rows: map[string]int64{}, sought: make([]sought, len(k.key))}
	return s, k.eachRow(ctx, func(number int64, encoded []byte, batch *vector.Batch, row int) error {
		if shares > 1 && xxh3.Hash(encoded)%shares != wanted {
			return nil
		}
		if first, seen := s.rows[string(encoded)]; seen {
			return k.twice(first, number, batch, row)
		}
		s.rows[string(encoded)] = number
		for i := range s.sought {
			s.sought[i].add(batch.Columns[i].Value(row))
		}
		return nil
	})
}

func (k keyed) eachRow(ctx context.Context, visit func(number int64, encoded []byte, batch *vector.Batch, row int) error) error {
	var number int64
	var encoded []byte
	return k.batches(func(batch *vector.Batch) error {
		for row := range batch.Rows {
			encoded = k.key.encode(encoded[:0], batch, row)
			if err := visit(number, encoded, batch, row); err != nil {
				return err
			}
			number++
		}
		return context.Cause(ctx)
	})
}

// filters are true of at least the rows that have a key of the share.
func (s *share) filters(columns []plan.Column) (filters []sqlfilter.Expr) {
	for i, sought := range s.sought {
		if columns[i].Type().Kind == types.Double {
			continue // 0 and -0 are one key, but two values in a range.
		}
		if len(sought.values) > listedValues {
			sought.values = [][2]types.Value{sought.bounds}
		}
		filters = append(filters, sqlfilter.InRanges(columns[i], sought.values))
	}
	return filters
}

// sought is the values of one key column.
type sought struct {
	values [][2]types.Value // cut short at one more than listedValues
	bounds [2]types.Value
}

func (s *sought) add(v types.Value) {
	switch {
	case len(s.values) == 0:
		s.bounds = [2]types.Value{v, v}
	case types.Compare(v, s.bounds[0]) < 0:
		s.bounds[0] = v
	case types.Compare(v, s.bounds[1]) > 0:
		s.bounds[1] = v
	}
	if len(s.values) <= listedValues {
		s.values = append(s.values, [2]types.Value{v, v})
	}
}

// Repeated is the keys that come more than once in some rows. It is safe for concurrent use.
type Repeated struct {
	key     key
	encoded map[string]struct{}
}

var errLeftToReplace = errors.New("the rows cannot be filtered by key")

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
