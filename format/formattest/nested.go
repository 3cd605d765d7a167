package formattest

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"

	"example.com/tablefs/format/types"
)

// Tree is a plain model of a value of any type.
type Tree struct {
	types.Value               // of a scalar; of a nested value, only Null counts
	Keys        []types.Value // of a MAP
	Members     []Tree
}

var (
	leafTypes  = append(slices.Clip(Types), types.Of(types.Int), types.Of(types.Binary), types.Type{Kind: types.Varchar, Length: 999}, types.Of(types.Null), types.StructOf())
	keyTypes   = []types.Type{types.Of(types.String), types.Of(types.SmallInt), types.Of(types.Date)}
	fieldNames = []string{"a", "b", `c "d"`}
)

// NestedType returns a type that is nested at least once and at most depth times.
func NestedType(random *rand.Rand, depth int) types.Type {
	child := func() types.Type {
		if depth > 1 && random.IntN(2) == 0 {
			return NestedType(random, depth-1)
		}
		return leafTypes[random.IntN(len(leafTypes))]
	}
	switch random.IntN(3) {
	case 0:
		return types.ArrayOf(child())
	case 1:
		return types.MapOf(keyTypes[random.IntN(len(keyTypes))], child())
	}
	var fields []types.Field
	for _, name := range fieldNames[:1+random.IntN(len(fieldNames))] {
		fields = append(fields, types.Field{Name: name, Type: child()})
	}
	return types.StructOf(fields...)
}

// Key returns one of the few keys that random maps have.
func Key(random *rand.Rand, t types.Type) types.Value {
	if t.IsText() {
		return types.Value{Text: words[random.IntN(len(words))]}
	}
	return types.Value{Int: random.Int64N(5)}
}

// RandomTree returns a value with nulls and empty collections at every level.
func RandomTree(random *rand.Rand, t types.Type) (tree Tree) {
	switch {
	case t.Kind == types.Null || random.IntN(6) == 0:
		tree.Value = types.NullValue
	case !t.IsNested():
		tree.Value = value(random, t, []int{2, 2, 15, 64}[random.IntN(4)])
	case t.Kind == types.Struct:
		for _, field := range t.Fields() {
			tree.Members = append(tree.Members, RandomTree(random, field.Type))
		}
	default:
		for range random.IntN(5) {
			if t.Kind == types.Map {
				key := Key(random, t.Key())
				if slices.Contains(tree.Keys, key) {
					continue
				}
				tree.Keys = append(tree.Keys, key)
			}
			tree.Members = append(tree.Members, RandomTree(random, t.Element()))
		}
	}
	return tree
}

// Flat returns the value as a vector holds it.
func (tree Tree) Flat(t types.Type) types.Value {
	if tree.Null || !t.IsNested() {
		return tree.Value
	}
	parts := make([]string, len(tree.Members))
	for i, member := range tree.Members {
		switch t.Kind {
		case types.Array:
			parts[i] = member.json(t.Element())
		case types.Map:
			parts[i] = quoteJSON(types.Text(t.Key(), tree.Keys[i])) + ":" + member.json(t.Element())
		default:
			parts[i] = quoteJSON(t.Fields()[i].Name) + ":" + member.json(t.Fields()[i].Type)
		}
	}
	if t.Kind == types.Array {
		return types.Value{Text: "[" + strings.Join(parts, ",") + "]"}
	}
	return types.Value{Text: "{" + strings.Join(parts, ",") + "}"}
}

func (tree Tree) json(t types.Type) string {
	text := types.Text(t, tree.Flat(t))
	switch {
	case tree.Null:
		return "null"
	case t.IsNested() || !t.IsText() && json.Valid([]byte(text)):
		return text
	}
	return quoteJSON(text)
}

func quoteJSON(text string) string {
	quoted, _ := json.Marshal(text) // A string always has a spelling.
	return string(quoted)
}
