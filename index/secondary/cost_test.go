package secondary

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"testing"

	"example.com/tablefs/format"
	"example.com/tablefs/format/types"
)

func TestFirstLookupReadsFewBlocks(t *testing.T) {
	for _, rows := range []int{20_000, 200_000} {
		f := newFixture(t, bigint, generate(rows, phone), 10_000, format.Options{PageRows: 512})
		for kind, most := range map[Kind]int{Bloom: 512, BTree: 1} {
			data := f.build(kind, 4<<20)
			in := &countingReader{ReaderAt: bytes.NewReader(data)}
			x := Open("side", in, int64(len(data)), f.file, nil)
			looked := f.checkPruning(kind, x, between(bigint, f.values[1234], f.values[1234]))
			if looked > 3*most || in.reads > 5 {
				t.Errorf("%s on %d rows: looked at %d after %d reads", kind, rows, looked, in.reads)
			}
			before := in.reads
			if f.check(x, f.condition("c > 1000")) >= 0 || in.reads > before+2 {
				t.Errorf("%s on %d rows: a wide range took %d reads, or was answered", kind, rows, in.reads-before)
			}
		}
	}
}

func TestTreeIsTheSameInAnyMemory(t *testing.T) {
	const memory = 256 << 10
	for _, value := range []func(*rand.Rand) types.Value{digits, func(*rand.Rand) types.Value { return types.Value{Text: "same"} }} {
		f := newFixture(t, text, generate(200_000, value), 50_000, format.Options{})
		if !bytes.Equal(f.build(BTree, memory), f.build(BTree, 1<<30)) {
			t.Error("spilling changed the tree")
		}
	}
}

func TestBloomIsAsLargeAndSharpAsForetold(t *testing.T) {
	f := newFixture(t, bigint, generate(100*format.PageRows, phone), 10*format.PageRows, format.Options{})
	data, estimate := f.build(Bloom, 1<<24), must(EstimateBloom(f.job(Bloom, 1<<24)))
	if size := int64(len(data)); size > estimate.Bytes || size < estimate.Bytes-100 || size > int64(len(f.values))*22/10 || estimate.Distinct < 0.95 {
		t.Errorf("%d bytes, foretold as %+v", size, estimate)
	}
	x, passed := f.open(data), 0
	for absent := range int64(1000) {
		spans, _, _ := f.askFor(x, between(bigint, types.Value{Int: ^absent}, types.Value{Int: ^absent}))
		passed += len(rowsOf(spans)) / format.PageRows
	}
	if passed > 200 {
		t.Errorf("%d of 100,000 pages passed in vain", passed)
	}
}

func TestRareSubstringOfCommonCharacters(t *testing.T) {
	f := newFixture(t, text, generate(100*format.PageRows, digits), 10*format.PageRows, format.Options{})
	x, pages := f.open(f.build(NGram, 1<<24)), 0
	for _, v := range f.values[:10] {
		pages += f.check(x, f.condition("c like '%"+v.Text[2:10]+"%'")) / format.PageRows
	}
	if pages < 10 || pages > 25 {
		t.Errorf("ten searches of 100 pages looked at %d", pages)
	}
}

func BenchmarkIndex(b *testing.B) {
	const rows = 1 << 20
	numbers := newFixture(b, bigint, generate(rows, phone), 1<<16, format.Options{})
	texts := newFixture(b, text, generate(rows, digits), 1<<16, format.Options{})
	for kind, f := range []*fixture{Bloom: numbers, BTree: numbers, NGram: texts} {
		kind, sql := Kind(kind), fmt.Sprint("c = ", f.values[5].Int)
		if kind == NGram {
			sql = "c like '%" + f.values[5].Text[2:10] + "%'"
		}
		data, condition := f.build(kind, 64<<20), f.condition(sql)
		b.Run(kind.String()+"/build", func(b *testing.B) {
			for b.Loop() {
				if err := Build(b.Context(), io.Discard, f.job(kind, 64<<20)); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/rows, "ns/row")
			b.ReportMetric(float64(len(data))/rows, "bytes/row")
		})
		b.Run(kind.String()+"/first lookup", func(b *testing.B) {
			for b.Loop() {
				if _, answered, err := f.askFor(f.open(data), condition); !answered {
					b.Fatal(err)
				}
			}
		})
	}
}
