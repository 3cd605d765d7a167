package parquet

import (
	"math"
	"unicode/utf8"

	meta "github.com/parquet-go/parquet-go/format"

	"example.com/tablefs/format/kernel"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
)

// longestBound keeps long text out of the footer.
const longestBound = 256

// outBounds is the least and greatest value of a chunk.
type outBounds struct {
	least, greatest types.Value
	found           bool
}

func (b *outBounds) add(v *vector.Vector) {
	switch {
	case v.Type.IsText():
		b.addTexts(v)
	case len(v.High) == 0:
		b.addInts(v.Ints)
	default:
		for row := range v.Ints {
			b.addValue(v.Value(row))
		}
	}
}

func (b *outBounds) addInts(values []int64) {
	least, greatest := kernel.MinMax(values)
	b.addValue(types.Value{Int: least})
	b.addValue(types.Value{Int: greatest})
}

func (b *outBounds) addValue(value types.Value) {
	if !b.found || types.Compare(value, b.least) < 0 {
		b.least = value
	}
	if !b.found || types.Compare(value, b.greatest) > 0 {
		b.greatest = value
	}
	b.found = true
}

// addTexts rules most rows out by their first two bytes.
func (b *outBounds) addTexts(v *vector.Vector) {
	b.addText(v.Bytes(0))
	low, high := leadingPair(b.least.Text), leadingPair(b.greatest.Text)
	for _, span := range v.Spans {
		text := v.Data[span.Start:span.End]
		if pair := leadingPair(text); pair <= low || pair >= high {
			b.addText(text)
			low, high = leadingPair(b.least.Text), leadingPair(b.greatest.Text)
		}
	}
}

func leadingPair[S string | []byte](text S) int {
	switch len(text) {
	case 0:
		return 0
	case 1:
		return int(text[0]) << 8
	}
	return int(text[0])<<8 | int(text[1])
}

func (b *outBounds) addText(text []byte) {
	if len(text) > longestBound+utf8.UTFMax { // what is left is still too long to be written
		end := longestBound + utf8.UTFMax
		for end > longestBound+1 && !utf8.RuneStart(text[end]) {
			end--
		}
		text = text[:end]
	}
	if !b.found || string(text) < b.least.Text || string(text) > b.greatest.Text {
		b.addValue(types.Value{Text: string(text)})
	}
}

// statistics leaves out bounds that are long, or that would let a reader skip a NaN.
func (b *outBounds) statistics(leaf *outLeaf, nulls int64) meta.Statistics {
	stats, least, greatest := meta.Statistics{NullCount: nulls}, b.least, b.greatest
	isDouble := leaf.physical == meta.Double
	switch {
	case !b.found || max(len(least.Text), len(greatest.Text)) > longestBound || isDouble && math.IsNaN(greatest.Float()):
		return stats
	case leaf.physical == meta.ByteArray:
		stats.MinValue, stats.MaxValue = []byte(least.Text), []byte(greatest.Text)
		return stats
	}
	// The format asks for bounds that take in both zeros.
	if isDouble && least.Int == 0 {
		least.Int = types.NegativeZeroKey
	}
	if isDouble && greatest.Int == types.NegativeZeroKey {
		greatest.Int = 0
	}
	stats.MinValue, stats.MaxValue = leaf.appendPlain(nil, vector.Of(leaf.typ, least)), leaf.appendPlain(nil, vector.Of(leaf.typ, greatest))
	return stats
}

// ColumnStatistics describes the values of a column in a written file.
type ColumnStatistics struct {
	// Nulls counts the rows in which the column itself is null.
	Nulls int64
	// Min and Max are exact, except that text is cut after about 256 bytes. They are set only if Bounded.
	Min, Max types.Value
	// Bounded is false for a column that is nested, holds only nulls, or holds a NaN.
	Bounded bool
}

// columnTotals gathers the statistics of a column over row groups.
type columnTotals struct {
	nulls  int64
	bounds outBounds
}

// addTotals adds the open group to the totals of the file.
func (e *Encoder) addTotals() {
	for i, column := range e.writer.columns {
		totals := &e.writer.totals[i]
		totals.nulls, e.nulls[i] = totals.nulls+e.nulls[i], 0
		if bounds := e.chunks[column.firstLeaf].bounds; bounds.found && !column.typ.IsNested() {
			totals.bounds.addValue(bounds.least)
			totals.bounds.addValue(bounds.greatest)
		}
	}
}

// Statistics describes each column of the groups flushed so far.
func (w *Writer) Statistics() []ColumnStatistics {
	all := make([]ColumnStatistics, len(w.columns))
	for i, totals := range w.totals {
		all[i].Nulls = totals.nulls
		if b := totals.bounds; b.found && (w.columns[i].typ.Kind != types.Double || !math.IsNaN(b.greatest.Float())) {
			all[i].Min, all[i].Max, all[i].Bounded = b.least, b.greatest, true
		}
	}
	return all
}

// Rows counts the rows of the groups flushed so far.
func (w *Writer) Rows() int64 { return w.footer.NumRows }

// Size counts the bytes written so far.
func (w *Writer) Size() int64 { return w.offset }
