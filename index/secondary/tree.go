package secondary

import (
	"bytes"
	"errors"
	"math"
	"slices"

	"example.com/tablefs/format"
	"example.com/tablefs/internal/wire"
	"example.com/tablefs/sqlfilter/predicate"
)

const (
	maxTreeHeight = 40
	// A tree answers with at most one in treeShare of the file's rows, or else
	// leastTreeRows. Past that, every page has several matches and a scan is faster.
	treeShare     = 256
	leastTreeRows = 256
)

// tree is a B-tree from keys to rows that is written once, with every node full.
type tree struct {
	in     *blockReader
	rows   int64 // in the file
	height int   // of the root above the leaves
	root   child
}

func parseTree(r *wire.Reader, in *blockReader, file *format.File) structure {
	return &tree{in, file.Rows(), r.Count(maxTreeHeight), parseChild(r)}
}

func parseChild(r *wire.Reader) child {
	return child{r.Count(math.MaxInt), r.Count(2 * nodeBytes), r.Count(math.MaxInt)}
}

// errTooMany ends a search that would not pay.
var errTooMany = errors.New("too many matches")

func (t *tree) inSet(set predicate.Set) ([]Span, bool, error) {
	s := treeSearch{tree: t, limit: int(max(t.rows/treeShare, leastTreeRows))}
	if len(set.Ranges) > s.limit {
		return nil, false, nil
	}
	for _, r := range set.Ranges {
		s.low, s.high = keyOf(set.Type, r.Low).appendTo(s.low[:0]), keyOf(set.Type, r.High).appendTo(s.high[:0])
		if err := s.visit(t.root, t.height); errors.Is(err, errTooMany) {
			return nil, false, nil
		} else if err != nil {
			return nil, false, err
		}
	}
	slices.Sort(s.found)
	var rows []Span
	for _, row := range s.found {
		rows = appendSpan(rows, row, row+1)
	}
	return rows, true, nil
}

func (t *tree) like(pattern *predicate.Pattern) ([]Span, bool, error) {
	if pattern.Prefix() == "" {
		return nil, false, nil
	}
	return t.inSet(pattern.Range())
}

// treeSearch gathers the rows whose keys lie from low to high.
type treeSearch struct {
	*tree
	low, high []byte
	found     []int64
	limit     int
}

func (s *treeSearch) visit(node child, height int) error {
	data, err := s.in.bytes(int64(node.offset), node.size)
	if err != nil {
		return err
	}
	r := wire.NewReader(data)
	if height == 0 {
		err = s.searchLeaf(&r)
	} else {
		err = s.searchBranch(&r, height)
	}
	if !r.OK() {
		return s.in.damaged("a node of its tree is malformed")
	}
	return err
}

func nextKey(r *wire.Reader, previous []byte) []byte {
	shared := r.Count(len(previous))
	return append(previous[:shared], r.Sized()...)
}

func (s *treeSearch) searchLeaf(r *wire.Reader) error {
	key, row := make([]byte, 0, maxKeyBytes), int64(0)
	for r.Len() > 0 {
		key, row = nextKey(r, key), row+r.Varint()
		if !r.Require(row >= 0 && row < s.rows) || bytes.Compare(key, s.low) < 0 {
			continue
		}
		if bytes.Compare(key, s.high) > 0 {
			break
		}
		if s.found = append(s.found, row); len(s.found) > s.limit {
			return errTooMany
		}
	}
	return nil
}

// searchBranch visits the children that meet the range. A child's keys run from
// its own first key to that of the next child, which it may share.
func (s *treeSearch) searchBranch(r *wire.Reader, height int) error {
	key := make([]byte, 0, maxKeyBytes)
	var meeting []child
	for r.Len() > 0 {
		if key = nextKey(r, key); bytes.Compare(key, s.low) < 0 {
			meeting = meeting[:0]
		} else if bytes.Compare(key, s.high) > 0 {
			break
		}
		meeting = append(meeting, parseChild(r))
	}
	// All but the first and the last lie wholly in the range, so their counts can end the search unread.
	certain := len(s.found)
	for i := 1; i < len(meeting)-1; i++ {
		if certain += meeting[i].rows; certain > s.limit {
			return errTooMany
		}
	}
	for _, c := range meeting {
		if err := s.visit(c, height-1); err != nil {
			return err
		}
	}
	return nil
}
