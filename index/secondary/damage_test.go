package secondary

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/tablefs/format"
	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
)

func digits(random *rand.Rand) types.Value {
	return types.Value{Text: fmt.Sprintf("%012d", random.Int64N(1e12))}
}

func TestDamageIsAnErrorOrHarmless(t *testing.T) {
	for kind, rows := range map[Kind]int{Bloom: 2500, BTree: 600, NGram: 900} {
		f := newFixture(t, text, generate(rows, digits), 300, format.Options{PageRows: 64})
		data, condition := f.build(kind, 1<<20), f.condition("c = '"+f.values[77].Text+"'")
		if kind == NGram {
			condition = f.condition("c like '%" + f.values[77].Text[2:] + "%'")
		}
		want, _, err := f.askFor(f.open(data), condition)
		if err != nil || len(want) == 0 || len(data) <= blockSize {
			t.Fatalf("%s: %d bytes give %v, error %v", kind, len(data), want, err)
		}
		for at := range data {
			data[at] ^= 1 << (at % 8)
			if got, _, err := f.askFor(f.open(data), condition); !errors.Is(err, fault.Damaged) && !slices.Equal(got, want) {
				t.Fatalf("%s, byte %d flipped: %v, error %v", kind, at, got, err)
			}
			data[at] ^= 1 << (at % 8)
			if _, _, err := f.askFor(f.open(data[:at]), condition); !errors.Is(err, fault.Damaged) {
				t.Fatalf("%s, cut at byte %d: error %v", kind, at, err)
			}
		}
		other := newFixture(t, text, f.values[1:], 300, format.Options{PageRows: 64})
		if _, _, err := other.askFor(other.open(data), condition); !errors.Is(err, fault.Damaged) {
			t.Errorf("%s of another file: error %v", kind, err)
		}
	}
}

func TestFailedWriteFailsTheBuild(t *testing.T) {
	f := newFixture(t, text, generate(100, digits), 100, format.Options{})
	in, out := io.Pipe()
	in.CloseWithError(io.ErrShortWrite)
	for kind := range Kind(len(kinds)) {
		if err := Build(t.Context(), out, f.job(kind, 0)); !errors.Is(err, io.ErrShortWrite) {
			t.Errorf("%s: error %v", kind, err)
		}
	}
}
