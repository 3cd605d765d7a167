package parquet

import (
	meta "github.com/parquet-go/parquet-go/format"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/limits"
)

// Slice is a run of rows that can be decoded apart from the others.
type Slice struct {
	First int64 // the number of rows before it
	Rows  int
	Bytes int64 // an estimate of the memory that decoding and storing it takes

	columns []columnSlice // one for each leaf
	file    *File
}

type columnSlice struct {
	pages   []*page
	skip    int // rows of the first page that belong to earlier slices
	entries int
}

// Reader cuts a file into slices. It reads only page headers.
type Reader struct {
	file       *File
	walkers    []walker
	sliceBytes int64
	multiple   int64

	group      int
	groupTaken int64 // rows
	taken      int64
}

// NewReader reads the file in slices of about sliceBytes. Where it cuts
// a row group, it prefers a multiple of so many rows.
func (f *File) NewReader(sliceBytes, multiple int) *Reader {
	r := &Reader{file: f, sliceBytes: int64(sliceBytes), multiple: int64(multiple)}
	for column := range f.leaves {
		r.walkers = append(r.walkers, walker{file: f, column: column})
	}
	return r
}

// Next returns the next slice, or nil after the last.
func (r *Reader) Next() (*Slice, error) {
	rows, bytes := r.measure()
	if rows == 0 {
		return nil, nil
	}
	for _, w := range r.walkers {
		if leaf := &r.file.leaves[w.column]; leaf.physical == meta.ByteArray && leaf.repeated == 0 {
			rows = w.rowsWithin(rows, 2*r.sliceBytes)
		}
	}
	for r.groupTaken += rows; r.group < len(r.file.groups) && r.groupTaken >= r.file.groups[r.group].NumRows; r.group++ {
		r.groupTaken -= r.file.groups[r.group].NumRows
	}
	// What a column and the footer's account of a chunk take, however few the rows.
	const leafBytes, chunkBytes = 12 << 10, 600
	const decodedBytes = 20 // for a value or a null of the rows that are decoded together
	held := int64(len(r.walkers)) * int64(leafBytes+chunkBytes*len(r.file.groups))
	s := &Slice{First: r.taken, Rows: int(rows), Bytes: bytes, file: r.file, columns: make([]columnSlice, len(r.walkers))}
	s.Bytes += min(rows, r.multiple) * int64(len(r.walkers)) * decodedBytes
	r.taken += rows
	for i := range r.walkers {
		w := &r.walkers[i]
		if err := w.take(&s.columns[i], s.Rows); err != nil {
			return nil, r.file.leaves[w.column].wrap(err)
		}
		s.Bytes += s.columns[i].memory()
		held += int64(w.page.plainBytes)
	}
	if held > int64(limits.Pages.Bytes()) {
		return nil, fault.TooLarge.Errorf("its footer and a page of each column take more than %v; raise that, or write the file with fewer columns or smaller pages", limits.Pages)
	}
	return s, nil
}

// measure joins small row groups and cuts large ones.
func (r *Reader) measure() (rows, bytes int64) {
	for number, taken := r.group, r.groupTaken; number < len(r.file.groups) && bytes < r.sliceBytes/2; number, taken = number+1, 0 {
		group := &r.file.groups[number]
		rowBytes := r.rowBytes(group)
		fit, left := max(r.sliceBytes/rowBytes, 1), group.NumRows-taken
		if left >= 2*fit {
			if fit > r.multiple {
				fit -= fit % r.multiple
			}
			return rows + fit, bytes + fit*rowBytes
		}
		rows, bytes = rows+left, bytes+left*rowBytes
	}
	return rows, bytes
}

// rowsWithin looks ahead, on a copy of the walker, for how many of some rows have about so much text: at least one.
// The average of a row group misses long values that lie together, or that a dictionary repeats.
func (w walker) rowsWithin(most, bytes int64) (rows int64) {
	for ; rows < most && bytes > 0; w.pageLeft = 0 {
		if w.pageLeft == 0 && w.nextDataPage() != nil {
			return most // take reports it
		}
		each := float64(w.page.plainBytes) / float64(w.page.rows)
		if d := w.page.dictionary; d != nil && w.page.encoding != meta.Plain && d.plainBytes > 256*d.rows {
			each += float64(d.plainBytes) / float64(max(d.rows, 1))
		}
		n := min(int64(w.pageLeft), most-rows, int64(float64(bytes)/max(each, 1)))
		if rows, bytes = rows+n, bytes-int64(float64(n)*each); n < int64(w.pageLeft) {
			break
		}
	}
	return max(rows, 1)
}

func (r *Reader) rowBytes(group *meta.RowGroup) int64 {
	const perValue = 4 // however well the file packs it
	total := int64(1)
	for i := range r.walkers {
		chunk := &group.Columns[r.walkers[i].column].MetaData
		total += perValue + min(max(chunk.TotalUncompressedSize, chunk.TotalCompressedSize)/group.NumRows, limits.RowBytes)
		if r.file.leaves[i].nested {
			total += r.file.printedBytes(i, chunk, group.NumRows)
		}
	}
	return total
}

// memory counts the pages that are held at once: the one in use, the shared ones at the ends, and a dictionary.
func (c *columnSlice) memory() int64 {
	var own, shared, dictionary int64
	for _, p := range c.pages {
		if p.shared {
			shared += p.memory()
		} else {
			own = max(own, p.memory())
		}
		if p.dictionary != nil {
			dictionary = max(dictionary, p.dictionary.memory())
		}
	}
	return own + shared + dictionary
}

// walker goes through the pages of one column, from row group to row group.
type walker struct {
	file   *File
	column int

	nextGroup   int
	chunk       *meta.ColumnMetaData
	offset, end int64
	chunkRows   int64 // in pages that are still to come
	dictionary  *dictionary

	page     *page
	pageLeft int
	buffer   []byte

	// Of a repeated leaf.
	repetitions levelReader
	groupRows   int64 // that have yet to start
	buffers     buffers
}

func (w *walker) take(dst *columnSlice, rows int) error {
	if w.pageLeft > 0 {
		dst.skip = w.page.rows - w.pageLeft
	}
	if w.file.leaves[w.column].repeated > 0 {
		return w.takeRepeated(dst, rows)
	}
	for dst.entries < rows {
		if w.pageLeft == 0 {
			if err := w.nextDataPage(); err != nil {
				return err
			}
		}
		w.give(dst, min(rows-dst.entries, w.pageLeft))
	}
	return nil
}

// give adds the next n entries of the page to a slice.
func (w *walker) give(dst *columnSlice, n int) {
	if w.pageLeft == w.page.rows {
		w.page.shared = n < w.pageLeft
	}
	dst.pages, dst.entries, w.pageLeft = append(dst.pages, w.page), dst.entries+n, w.pageLeft-n
}

func (w *walker) nextDataPage() error {
	if w.chunkRows == 0 {
		w.chunk = &w.file.groups[w.nextGroup].Columns[w.column].MetaData
		w.offset, w.chunkRows, w.dictionary = chunkStart(w.chunk), w.chunk.NumValues, nil
		w.end = w.offset + w.chunk.TotalCompressedSize
		w.groupRows = w.file.groups[w.nextGroup].NumRows
		w.nextGroup++
	}
	for {
		p, err := w.nextPage()
		switch {
		case err != nil:
			return err
		case p.kind == meta.DictionaryPage:
			w.dictionary = &dictionary{page: p}
		case int64(p.rows) > w.chunkRows:
			return damaged("its pages have more rows than their row group")
		case p.rows > 0:
			p.dictionary, w.page, w.pageLeft = w.dictionary, p, p.rows
			w.chunkRows -= int64(p.rows)
			return nil
		}
	}
}

func (w *walker) nextPage() (*page, error) {
	// A size above this is believed only if the footer agrees.
	const plausibleBytes = 16 << 20
	start := w.offset
	header, err := w.readHeader()
	if err != nil {
		return nil, err
	}
	if header.Type == meta.DictionaryPage && w.dictionary == nil {
		w.end = min(w.end+w.offset-start, w.file.size) // parquet-mr before 1.2.9 left this header out of the chunk's size
	}
	p := newPage(w, header)
	w.offset += int64(p.storedBytes)
	switch {
	case p.storedBytes < 0 || p.plainBytes < 0 || p.rows < 0 || w.offset > w.end,
		int64(p.plainBytes) > max(w.chunk.TotalUncompressedSize, plausibleBytes),
		p.repetitionBytes < 0 || p.definitionBytes < 0 || p.repetitionBytes+p.definitionBytes > min(p.storedBytes, p.plainBytes):
		return nil, damaged("a page has an impossible size")
	case max(p.storedBytes, p.plainBytes) > limits.ParquetPage.Bytes():
		return nil, errLargePage()
	}
	return p, nil
}

func errLargePage() error {
	return fault.TooLarge.Errorf("a Parquet page is past %v; write the file with smaller pages or row groups", limits.ParquetPage)
}

// readHeader reads more until the header is whole, since nothing records its length.
func (w *walker) readHeader() (*meta.PageHeader, error) {
	for size := int64(256); ; size *= 16 {
		w.buffer = padded(w.buffer, int(min(size, w.end-w.offset)))
		if err := w.file.readAt(w.buffer, w.offset); err != nil {
			return nil, err
		}
		var header meta.PageHeader
		if n, err := decodeThrift(w.buffer, &header); err == nil {
			w.offset += int64(n)
			return &header, nil
		}
		if size >= min(w.end-w.offset, limits.RowBytes) {
			return nil, damaged("a page header cannot be read")
		}
	}
}
