package join

import (
	"slices"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/query/exec"
	"example.com/tablefs/query/plan"
	"example.com/tablefs/sqlfilter"
)

// spec is a join restated in terms of its build and probe sides.
type spec struct {
	*plan.Join
	env          *exec.Env
	build, probe side
	keyTypes     []types.Type
	tested       []plan.Column // what the condition reads
	out          []plan.Column
	givesPairs   bool
	// strict is the first key that must be equal for a pair to count. It is 1
	// for IN, where a null in the key before it makes the answer unknown.
	strict int
}

type side struct {
	node                 plan.Node
	keys                 []sqlfilter.Expr
	kept, tested, needed []plan.Column
	alone                fate
	single               bool // a second match is an error
}

// fate says which rows of a side are given by themselves, once all their matches are known.
type fate uint8

const (
	never fate = iota
	ifMatched
	ifUnmatched
	always
)

// What is known of a row is a set of these.
const (
	matched = 1 << iota
	unknown // it would have a match but for a null in the first key of an IN
)

var leftFates = map[plan.JoinKind]fate{
	plan.Left: ifUnmatched, plan.Full: ifUnmatched, plan.Single: ifUnmatched, plan.Anti: ifUnmatched,
	plan.Semi: ifMatched, plan.Exists: always, plan.In: always,
}

func newSpec(env *exec.Env, node *plan.Join) *spec {
	s := &spec{Join: node, env: env, out: node.Columns()}
	s.givesPairs = !slices.Contains([]plan.JoinKind{plan.Semi, plan.Anti, plan.Exists, plan.In}, node.Kind)
	left := side{node: node.Left, alone: leftFates[node.Kind], single: node.Kind == plan.Single}
	right := side{node: node.Right}
	if node.Kind == plan.Right || node.Kind == plan.Full {
		right.alone = ifUnmatched
	}
	if node.Kind == plan.In && len(node.Keys) > 0 && !node.Keys[0].NullsEqual {
		s.strict = 1
	}
	for _, key := range node.Keys {
		left.keys, right.keys = append(left.keys, key.Left), append(right.keys, key.Right)
		t := key.Left.Type()
		if t.Kind == types.Null {
			t = key.Right.Type()
		}
		s.keyTypes = append(s.keyTypes, t)
	}
	if node.Condition != nil {
		s.tested = sqlfilter.Refs(node.Condition)
	}
	for _, side := range []*side{&left, &right} {
		given := side.node.Columns()
		side.kept, side.tested = among(given, node.Keep), among(given, s.tested)
		side.needed = among(given, slices.Concat(node.Keep, s.tested, sqlfilter.Refs(side.keys...)))
	}
	if s.build, s.probe = right, left; node.BuildLeft {
		s.build, s.probe = left, right
	}
	return s
}

// among returns the columns that are in a wanted slot.
func among(columns, wanted []plan.Column) []plan.Column {
	needs := plan.Needs{}
	needs.Add(plan.AsExprs(wanted)...)
	return needs.Among(columns)
}

// givesUnmatched reports whether a row with no match has a place in the result.
func (s *side) givesUnmatched() bool { return s.alone == ifUnmatched || s.alone == always }

// keyReader computes the keys of batches for one worker.
type keyReader struct {
	evaluator sqlfilter.Evaluator
	vectors   []*vector.Vector
}

func (r *keyReader) read(s *spec, from *side, batch *vector.Batch) ([]*vector.Vector, error) {
	r.vectors = r.vectors[:0]
	for k, key := range from.keys {
		v, err := r.evaluator.Eval(key, batch)
		if err != nil {
			return nil, err
		}
		if v.Type.Kind == types.Null { // which is not stored as text is
			v = new(vector.Vector)
			v.Fill(s.keyTypes[k], types.NullValue, batch.Rows)
		}
		r.vectors = append(r.vectors, v)
	}
	return r.vectors, exec.CheckKeys(r.vectors, batch.Rows)
}

// sequence returns, in dst's array, the rows from start up to end.
func sequence(dst []uint32, start, end int) []uint32 {
	dst = vector.Resize(dst, end-start)
	for i := range dst {
		dst[i] = uint32(start + i)
	}
	return dst
}
