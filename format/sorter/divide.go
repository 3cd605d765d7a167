package sorter

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/scratch"
)

const (
	samplesPerRange = 64
	mostRanges      = 512
	// leastPieceBytes, for each column, keeps a piece worth its header and its read.
	leastPieceBytes = 128
)

// sample holds the keys of some rows. A row's position in the input breaks ties, so
// that equal keys can be split among ranges and still keep their order.
type sample struct {
	keys      []Column
	positions []int64
}

// divide spills the rows as pieces, and returns the pieces of each key range.
func (s *Sorter) divide(ctx context.Context, parts []Part, to *scratch.File) ([][]Part, error) {
	groups := s.group(parts)
	starts := make([]int64, len(groups)+1)
	for i, group := range groups {
		starts[i+1] = starts[i] + sizeOf(group...).rows
	}
	total := sizeOf(parts...)
	count := max(2, min(int64(math.Ceil(s.runs(total))), mostRanges, s.RunBytes/int64(leastPieceBytes*len(s.Types))))
	// Keys may be as long as rows are, and the sample must fit in memory.
	samples := min(total.rows, count*samplesPerRange, max(4, s.RunBytes/(total.bytes/total.rows)))
	count = min(count, samples)
	picked, err := s.sample(ctx, groups, starts, samples)
	if err != nil {
		return nil, err
	}
	order := identity(nil, int(samples))
	(&ordering{keys: s.Keys, columns: picked.keys}).sort(order)
	ranges := make([][]Part, count)
	err = s.inOrder(ctx, groups, func(group int, r *Run) (func() error, error) {
		if err := r.sort(); err != nil {
			return nil, err
		}
		cuts := make([]int, count+1)
		for i := int64(1); i < count; i++ {
			cuts[i] = r.rowsBelow(picked, order[i*samples/count], starts[group])
		}
		cuts[count] = r.Rows()
		pieces, err := r.cut(cuts, to)
		return func() error {
			for i := range pieces {
				if pieces[i].rows > 0 {
					ranges[i] = append(ranges[i], &pieces[i])
				}
			}
			return nil
		}, err
	})
	return ranges, err
}

// sample takes a row from each of n equal stretches, at a place that no pattern in the input can follow.
func (s *Sorter) sample(ctx context.Context, groups [][]Part, starts []int64, n int64) (*sample, error) {
	picked := &sample{keys: make([]Column, len(s.Keys)), positions: make([]int64, n)}
	rows := starts[len(groups)]
	random := rand.New(rand.NewPCG(uint64(rows), 0))
	for i := range n {
		from, to := rows*i/n, rows*(i+1)/n
		picked.positions[i] = from + random.Int64N(to-from)
	}
	for k, key := range s.Keys {
		picked.keys[k].reset(s.Types[key.Column], nil)
	}
	return picked, s.inOrder(ctx, groups, func(group int, r *Run) (func() error, error) {
		first, _ := slices.BinarySearch(picked.positions, starts[group])
		end, _ := slices.BinarySearch(picked.positions, starts[group+1])
		if first == end {
			return nil, nil
		}
		if err := r.readKeys(); err != nil {
			return nil, err
		}
		taken := make([]vector.Vector, len(s.Keys))
		for k := range taken {
			taken[k].Type = r.columns[k].values.Type
			for _, position := range picked.positions[first:end] {
				taken[k].Append(r.columns[k].values.Value(int(position - starts[group])))
			}
		}
		return func() error {
			for k := range taken {
				picked.keys[k].Append(&taken[k])
			}
			return nil
		}, nil
	})
}

// rowsBelow counts the sorted rows that come before a splitter. Start is the position of the run in the input.
func (r *Run) rowsBelow(picked *sample, splitter uint32, start int64) int {
	return sort.Search(r.Rows(), func(i int) bool {
		row := r.order[i]
		byKey := compare(r.keys, r.columns, row, picked.keys, splitter)
		return cmp.Or(byKey, cmp.Compare(start+int64(row), picked.positions[splitter])) >= 0
	})
}
