package secondary

import (
	"cmp"
	"context"
	"slices"

	"example.com/tablefs/format"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/work"
)

// pageMap numbers the pages of a file through all of its blocklets.
type pageMap struct {
	file   *format.File
	firsts []int // the first page of each blocklet, then the number of pages
}

func newPageMap(f *format.File) pageMap {
	firsts := make([]int, f.Blocklets()+1)
	for b := range f.Blocklets() {
		firsts[b+1] = firsts[b] + f.Pages(b)
	}
	return pageMap{f, firsts}
}

func (m pageMap) pages() int { return m.firsts[len(m.firsts)-1] }

func (m pageMap) locate(page int) (blocklet, within int) {
	after, _ := slices.BinarySearch(m.firsts, page+1)
	return after - 1, page - m.firsts[after-1]
}

func (m pageMap) span(page int) Span {
	blocklet, within := m.locate(page)
	start := m.file.FirstRow(blocklet) + int64(within*m.file.PageRows())
	return Span{start, start + int64(m.file.PageLen(blocklet, within))}
}

// source reads the column that an index is built from.
type source struct {
	Job
	pageMap
	workers []worker
}

// worker holds the buffers of one goroutine.
type worker struct {
	scratch      format.Scratch
	stored, cast vector.Vector
	upcoming     vector.Mask
	filter       filter
	lower        []byte
}

func newSource(job Job) *source {
	const defaultMemory, leastMemory = 64 << 20, 16 << 10
	job.Memory = max(cmp.Or(job.Memory, defaultMemory), leastMemory)
	return &source{job, newPageMap(job.File), make([]worker, work.Cores())}
}

// read returns a page's values in the column's type, or nil if all are null.
// The worker is about to read the pages up to end as well.
func (s *source) read(w *worker, page, end int) (*vector.Vector, error) {
	const readAhead = 16
	blocklet, within := s.locate(page)
	chunk, err := s.File.ChunkOf(blocklet, s.Column)
	if err != nil || !chunk.PageStats(within).HasValues() {
		return nil, err
	}
	pages := s.File.Pages(blocklet)
	w.upcoming = vector.Zeroed(w.upcoming, vector.MaskWords(pages))
	w.upcoming.AddRange(within, min(pages, within+min(end-page, readAhead)))
	p, err := chunk.Page(within, w.upcoming, &w.scratch)
	if err != nil {
		return nil, err
	}
	if p.Read(&w.stored, nil, &w.scratch); chunk.Type.StoredAs(s.Column.Type) {
		return &w.stored, nil
	}
	return &w.cast, w.cast.Cast(&w.stored, s.Column.Type)
}

// groupPages is the number of pages in a task, and of bits in a word.
const groupPages = 64

// scan visits, on every core, those pages from start up to end that have a
// value. Each group of pages from start on goes to one worker, which then calls
// done, if there is one, with the group's number.
func (s *source) scan(ctx context.Context, start, end int, visit func(w *worker, page int, v *vector.Vector), done func(group int)) error {
	return work.Each(ctx, ceilDiv(end-start, groupPages), func(number, group int) error {
		w, first := &s.workers[number], start+group*groupPages
		for page, last := first, min(first+groupPages, end); page < last; page++ {
			v, err := s.read(w, page, last)
			if err != nil {
				return err
			}
			if v != nil {
				visit(w, page, v)
			}
		}
		if done != nil {
			done(group)
		}
		return nil
	})
}

// sample visits a few pages, spread over the blocklets that have values.
func (s *source) sample(visit func(w *worker, v *vector.Vector)) error {
	const samples = 16
	var pages []int
	for b := range s.File.Blocklets() {
		info, err := s.File.InfoOf(b, s.Column)
		if err != nil {
			return err
		}
		for page := s.firsts[b]; info.HasValues() && page < s.firsts[b+1]; page++ {
			pages = append(pages, page)
		}
	}
	// Each stretch gives its first page with a value.
	for stretch := range slices.Chunk(pages, max(1, ceilDiv(len(pages), samples))) {
		for _, page := range stretch {
			v, err := s.read(&s.workers[0], page, page+1)
			if err != nil {
				return err
			}
			if v != nil {
				visit(&s.workers[0], v)
				break
			}
		}
	}
	return nil
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
