package keys_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/query/keys"
)

var keyTypes = []types.Type{types.Of(types.BigInt), types.Of(types.BigInt), types.Of(types.Double), types.DecimalOf(38, 0), types.Of(types.String)}

// draw returns a batch's column, and its values with -0 made 0.
func draw(r *rand.Rand, t types.Type, rows int, base, spread int64, odd bool) (*vector.Vector, []types.Value) {
	v, plain := vector.Of(t), make([]types.Value, rows)
	for i := range plain {
		value := types.Value{Int: base + r.Int64N(spread)}
		switch {
		case odd && r.IntN(9) == 0:
			value = types.NullValue
		case t.IsText():
			value = types.Value{Text: fmt.Sprint(value.Int)[1:]}
		case t.Kind == types.Decimal && odd:
			value.High = r.Int64N(3) - 1
		}
		if v.Append(value); t.Kind == types.Double && value.Int == types.NegativeZeroKey {
			value.Int = 0
		}
		plain[i] = value
	}
	if t.IsText() && r.IntN(2) == 0 {
		v.Dictionary = vector.Of(t)
		codes := map[string]int64{}
		for _, value := range plain {
			if _, ok := codes[value.Text]; !ok {
				codes[value.Text] = int64(len(codes))
				v.Dictionary.Append(types.Value{Text: value.Text})
			}
			v.Codes = append(v.Codes, codes[value.Text])
		}
	}
	return v, plain
}

func TestASealedDictionaryServesManyBatches(t *testing.T) {
	r, text := rand.New(rand.NewPCG(1, 0)), types.Of(types.String)
	table, numbers, entries := keys.New([]types.Type{text}), map[types.Value]uint32{}, new(vector.Vector)
	var scratch keys.Scratch
	for batch := range 600 {
		if batch%30 == 0 {
			entries.Reset(text, 0)
			for range 100 {
				entries.Append(types.Value{Text: fmt.Sprint(r.IntN(3000))})
			}
			entries.Seal()
		}
		v := &vector.Vector{Type: text, Dictionary: entries, Data: entries.Data}
		for range 10 {
			code := r.IntN(entries.Len())
			v.Codes, v.Spans, v.Nulls = append(v.Codes, int64(code)), append(v.Spans, entries.Spans[code]), append(v.Nulls, r.IntN(9) == 0)
		}
		insert, got := r.IntN(2) == 0, table.Find(nil, []*vector.Vector{v}, v.Len(), &scratch)
		if insert {
			got = table.Insert(got, []*vector.Vector{v}, v.Len())
		}
		for i := range got {
			want, known := numbers[v.Value(i)]
			if !known && insert {
				want = uint32(len(numbers))
				numbers[v.Value(i)] = want
			} else if !known {
				want = keys.Missing
			}
			if got[i] != want {
				t.Fatalf("batch %d: %v has number %d, want %d", batch, v.Value(i), got[i], want)
			}
		}
	}
}

func TestKeysWithFewScatteredValues(t *testing.T) {
	for seed := range uint64(300) {
		r, bigint := rand.New(rand.NewPCG(seed, 0)), types.Of(types.BigInt)
		table, numbers := keys.New([]types.Type{bigint, bigint}), map[[2]types.Value]uint32{}
		codes := []types.Value{{Int: 200}, {Int: 404}}
		for range 30 {
			if codes = append(codes, types.Value{Int: r.Int64N(600)}); r.IntN(25) == 0 {
				codes = append(codes, []types.Value{types.NullValue, {Int: 9000}, {Int: math.MinInt64}}[r.IntN(3)])
			}
			columns := []*vector.Vector{vector.Of(bigint), vector.Of(bigint)}
			for range 100 {
				columns[seed%2].Append(codes[r.IntN(len(codes))])
				columns[1-seed%2].Append(types.Value{Int: r.Int64N(9)})
			}
			found := table.Find(nil, columns, 100, new(keys.Scratch))
			had, inserted := uint32(table.Len()), table.Insert(nil, columns, 100)
			for i, got := range inserted {
				key := [2]types.Value{columns[0].Value(i), columns[1].Value(i)}
				if _, known := numbers[key]; !known {
					numbers[key] = uint32(len(numbers))
				}
				if got != numbers[key] || got < had && found[i] != got || got >= had && found[i] != keys.Missing {
					t.Fatalf("seed %d: key %v was found as %d and inserted as %d, want %d", seed, key, found[i], got, numbers[key])
				}
			}
		}
	}
}

func TestTableAgreesWithAMap(t *testing.T) {
	for seed := range uint64(400) {
		r := rand.New(rand.NewPCG(seed, 0))
		columns := make([]types.Type, []int{0, 1, 1, 1, 2, 2, 3}[r.IntN(7)])
		for c := range columns {
			columns[c] = keyTypes[r.IntN(len(keyTypes))]
		}
		table, numbers, hashes := keys.New(columns), map[[3]types.Value]uint32{}, map[[3]types.Value]uint64{}
		base := []int64{-2, -2, math.MaxInt64 - 50, math.MinInt64}[r.IntN(4)]
		for range 20 {
			rows, spread, odd := r.IntN(300), []int64{4, 100, 100, 1000, 5000, 1 << 40}[r.IntN(3+int(seed%4))], r.IntN(20) == 0
			base += (r.Int64N(3) - 1) * int64(seed%3) * 100
			vectors, want := make([]*vector.Vector, len(columns)), make([][3]types.Value, rows)
			for c, column := range columns {
				var plain []types.Value
				vectors[c], plain = draw(r, column, rows, base, spread, odd)
				for i := range want {
					want[i][c] = plain[i]
				}
			}
			if r.IntN(30) == 0 {
				table.Reserve(r.IntN(5000))
			}
			insert, got := r.IntN(3) > 0, table.Find(nil, vectors, rows, new(keys.Scratch))
			if insert {
				got = table.Insert(got, vectors, rows)
			}
			for i, hash := range keys.Hash(nil, vectors, rows) {
				number, known := numbers[want[i]]
				if !known && insert {
					number = uint32(len(numbers))
					numbers[want[i]], hashes[want[i]] = number, hash
				} else if !known {
					number = keys.Missing
				}
				if got[i] != number || known && hashes[want[i]] != hash {
					t.Fatalf("seed %d: key %v has number %d and hash %x, want %d and %x", seed, want[i], got[i], hash, number, hashes[want[i]])
				}
			}
		}
		for c := range columns {
			var stored vector.Vector
			table.Keys(&stored, c, 0, table.Len())
			for key, number := range numbers {
				if got := stored.Value(int(number)); got != key[c] || table.Len() != len(numbers) {
					t.Fatalf("seed %d: key %d of %d is %v, want %v of %d", seed, number, table.Len(), got, key[c], len(numbers))
				}
			}
		}
	}
}
