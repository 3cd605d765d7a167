// Package sample takes a few values of a text column from all over a table, which say whether its order could mislead.
package sample

import (
	"iter"
	"maps"
	"math/bits"
	"slices"
	"strings"
	"sync"

	"example.com/tablefs/format"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/index"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/sqlfilter/textorder"
)

const (
	sampleShare    = 64              // the most values taken from one page or dictionary
	sampleSize     = 4 * sampleShare // so that at least four places have a say
	sampleVisits   = 256             // the most segments looked at, and the most chunks of each
	sampleReads    = 48              // the most pages and dictionaries read
	sampleRepeated = 8               // after so many reads, bounds that are both known stand for nothing new
	sampleCounted  = 16              // the most pages whose rows are counted
)

// Table samples the columns of one version of a table. It is safe for concurrent use.
type Table struct {
	Index  func() *index.Table
	Hidden func(segment, file int) (*index.Hidden, error)
	Cache  *memory.Cache
	slots  sync.Map // types.Column to *memory.Slot[textorder.Sample]
}

// Sample returns some of the distinct values that a text or nested column shows, from all over the table.
// It reads a few pages at most, once, and always gives the same values.
func (t *Table) Sample(column types.Column) (_ *textorder.Sample, err error) {
	defer fault.Recover(&err)
	kept, _ := t.slots.LoadOrStore(column, new(memory.Slot[textorder.Sample]))
	slot, _ := kept.(*memory.Slot[textorder.Sample])
	if sample := slot.Get(); sample != nil {
		return sample, nil
	}
	p := sampler{of: t, column: column, sample: &textorder.Sample{Name: column.Name, OnceTyped: column.WasTyped}, seen: map[string]bool{}}
	if err := p.table(); err != nil {
		return nil, err
	}
	p.sample.Values = slices.Sorted(maps.Keys(p.seen))
	if err := p.countRows(); err != nil {
		return nil, err
	}
	const overhead = 32
	size := overhead * (1 + len(p.sample.Rows))
	for _, value := range p.sample.Values {
		size += overhead + len(value)
	}
	return slot.Put(t.Cache, p.sample, int64(size)), nil
}

// sampler takes one sample.
type sampler struct {
	of      *Table
	column  types.Column
	sample  *textorder.Sample
	seen    map[string]bool
	reads   int
	visited []sampledChunk // the first few that have values

	scratch      format.Scratch
	stored, text vector.Vector
}

type sampledChunk struct {
	file     *format.File
	blocklet int
	hidden   *index.Hidden
}

// spread yields the numbers below n so that those so far always cover the range evenly: the ends, the middle, the quarters...
func spread(n int) iter.Seq[int] {
	return func(yield func(int) bool) {
		if n == 0 || !yield(0) || n == 1 || !yield(n-1) {
			return
		}
		width := bits.Len(uint(n - 2))
		for i := uint(1); i < 1<<width; i++ {
			if at := int(bits.Reverse(i) >> (bits.UintSize - width)); at < n-1 && !yield(at) {
				return
			}
		}
	}
}

// share visits some of n places until they have given so many values, and asks each for a share of those.
func (p *sampler) share(n, wanted int, visit func(place, wanted int) error) error {
	enough, visits := p.taken()+wanted, 0
	for place := range spread(n) {
		if visits++; p.taken() >= enough || visits > sampleVisits || p.reads >= sampleReads {
			break
		}
		if err := visit(place, max(sampleShare, wanted/n)); err != nil {
			return err
		}
	}
	return nil
}

func (p *sampler) taken() int { return len(p.seen) + p.sample.Long }

func (p *sampler) table() error {
	table := p.of.Index()
	return p.share(table.Segments(), sampleSize, func(i, wanted int) error {
		files, err := table.Files(i)
		if err != nil {
			return err
		}
		return p.share(len(files), wanted, func(number, wanted int) error {
			hidden, err := p.of.Hidden(i, number)
			if err != nil {
				return err
			}
			file := files[number]
			return p.share(file.Blocklets(), wanted, func(blocklet, wanted int) error { return p.chunk(file, blocklet, hidden, wanted) })
		})
	})
}

func (p *sampler) chunk(file *format.File, blocklet int, hidden *index.Hidden, wanted int) error {
	info, err := file.InfoOf(blocklet, p.column)
	if err != nil || !info.HasValues() {
		return err
	}
	if len(p.visited) < sampleCounted {
		p.visited = append(p.visited, sampledChunk{file, blocklet, hidden})
	}
	first := file.FirstRow(blocklet)
	// Statistics and dictionaries also cover hidden rows, and in a nested column the other parts.
	plain := info.Type.IsString() && p.column.Path == ""
	described := plain && (hidden == nil || hidden.CountIn(first, first+info.Rows) == 0)
	if described && p.settledBy(&info.Stats) {
		return nil
	}
	chunk, err := file.ChunkOf(blocklet, p.column)
	if err != nil {
		return err
	}
	if described {
		if dictionary, err := chunk.WholeDictionary(); dictionary != nil || err != nil {
			return p.take(dictionary, err)
		}
	}
	return p.share(file.Pages(blocklet), wanted, func(number, _ int) error {
		if stats := chunk.PageStats(number); !stats.HasValues() || plain && stats.Min == stats.Max && p.seen[stats.Min.Text] {
			return nil
		}
		return p.take(p.page(chunk, number, hidden, first+int64(number*file.PageRows())))
	})
}

// countRows estimates how many rows have each value, which bounds and dictionaries do not tell.
func (p *sampler) countRows() error {
	values := p.sample.Values
	if !slices.ContainsFunc(values, func(value string) bool { return strings.ContainsAny(value, "0123456789") }) {
		return nil
	}
	p.sample.Rows = make([]int64, len(values))
	places := make(map[string]int, len(values))
	for i, value := range values {
		places[value] = i
	}
	for _, c := range p.visited {
		chunk, err := c.file.ChunkOf(c.blocklet, p.column)
		if err != nil {
			return err
		}
		pages := c.file.Pages(c.blocklet)
		read := min(pages, sampleCounted/len(p.visited))
		weight := int64(pages / read)
		for i := range read {
			number := i * pages / read
			page, err := p.page(chunk, number, c.hidden, c.file.FirstRow(c.blocklet)+int64(number*c.file.PageRows()))
			if err != nil {
				return err
			}
			for row := range page.Len() {
				if page.IsNull(row) {
					continue
				}
				if at, sampled := places[string(page.Bytes(row))]; sampled {
					p.sample.Rows[at] += weight
				} else {
					p.sample.OtherRows += weight
				}
			}
		}
	}
	return nil
}

// settledBy takes the bounds, and reports whether what lies between them is not worth reading.
func (p *sampler) settledBy(stats *format.Stats) bool {
	if stats.Loose {
		return false
	}
	repeats := p.reads >= sampleRepeated && p.seen[stats.Min.Text] && p.seen[stats.Max.Text]
	p.seen[stats.Min.Text], p.seen[stats.Max.Text] = true, true
	return repeats || stats.Min == stats.Max
}

// page returns a page's values in the column's type, with nulls for the hidden rows.
func (p *sampler) page(chunk *format.ChunkReader, number int, hidden *index.Hidden, first int64) (*vector.Vector, error) {
	page, err := chunk.Page(number, nil, &p.scratch)
	if err != nil {
		return nil, err
	}
	page.Read(&p.stored, nil, &p.scratch)
	for row := 0; hidden != nil && row < p.stored.Len(); row++ {
		if hidden.Has(first + int64(row)) {
			p.stored.SetNull(row)
		}
	}
	if p.stored.Type.IsText() {
		return &p.stored, nil
	}
	p.sample.OnceTyped = p.sample.OnceTyped || p.stored.CountNulls() < p.stored.Len()
	return &p.text, p.text.Cast(&p.stored, p.column.Type)
}

// take adds a share of what was read, with the shortest and the longest value, which show whether widths vary.
func (p *sampler) take(values *vector.Vector, err error) error {
	if p.reads++; err != nil {
		return err
	}
	enough := p.taken() + sampleShare
	var shortest, longest []byte
	for row, span := range values.Spans {
		if span.Len() == 0 || span.Len() > textorder.LongestSampled || values.IsNull(row) {
			continue
		}
		if shortest == nil || span.Len() < len(shortest) {
			shortest = values.Bytes(row)
		}
		if span.Len() > len(longest) {
			longest = values.Bytes(row)
		}
	}
	if longest != nil {
		p.seen[string(shortest)], p.seen[string(longest)] = true, true
	}
	for row := range spread(values.Len()) {
		switch {
		case p.taken() >= enough:
			return nil
		case values.IsNull(row):
		case values.Spans[row].Len() > textorder.LongestSampled:
			p.sample.Long++
		case !p.seen[string(values.Bytes(row))]:
			p.seen[string(values.Bytes(row))] = true
		}
	}
	return nil
}
