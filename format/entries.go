package format

import (
	"encoding/binary"
	"sync"

	"example.com/tablefs/internal/memory"
	"example.com/tablefs/internal/scratch"
	"example.com/tablefs/internal/wire"
)

// leafBlocklets is how many blocklets' entries are read and checked together.
const leafBlocklets = 16

// entryList has an entry for each blocklet of a file. It is a tree whose root is in
// the footer and whose leaves are fetched as needed, so that opening a file and
// finding one blocklet cost little however large it is. A lone leaf stays in the footer.
type entryList struct {
	lone   []byte
	offset int64  // of the first leaf
	root   []byte // for each leaf, where it ends and its checksum

	once   sync.Once
	leaves []memory.Slot[[]byte]
}

func leavesFor(blocklets int) int { return pagesFor(blocklets, leafBlocklets) }

func (l *entryList) parse(r *wire.Reader, f *File) {
	if n := leavesFor(f.Blocklets()); n > 1 {
		l.offset, l.root = int64(r.Count(int(f.dataEnd))), r.Bytes(8*n)
	} else {
		l.lone = r.Sized()
	}
}

// entry returns a reader of one blocklet's entry, which has already failed if that is out of bounds.
func (f *File) entry(l *entryList, blocklet int) (wire.Reader, error) {
	number, i := blocklet/leafBlocklets, blocklet%leafBlocklets
	leaf, err := f.leaf(l, number)
	if err != nil {
		return wire.Reader{}, err
	}
	all := wire.NewReader(leaf)
	ends := all.Bytes(4 * min(leafBlocklets, f.Blocklets()-number*leafBlocklets))
	if !all.OK() {
		return all, nil
	}
	start, end := span(ends, i, 4)
	all.Bytes(start)
	r := wire.NewReader(all.Bytes(end - start))
	r.Require(all.OK())
	return r, nil
}

// span reads where item i starts and ends, from a table whose rows each begin with an item's end.
func span(table []byte, i, stride int) (start, end int) {
	if i > 0 {
		start = int(binary.LittleEndian.Uint32(table[stride*(i-1):]))
	}
	return start, int(binary.LittleEndian.Uint32(table[stride*i:]))
}

func (f *File) leaf(l *entryList, number int) ([]byte, error) {
	if l.root == nil {
		return l.lone, nil
	}
	l.once.Do(func() { l.leaves = make([]memory.Slot[[]byte], len(l.root)/8) })
	if leaf := l.leaves[number].Get(); leaf != nil {
		return *leaf, nil
	}
	leaf, err := f.readLeaf(l, number)
	if err != nil {
		return nil, err
	}
	return *l.leaves[number].Put(f.cache, &leaf, int64(len(leaf)+pageOverhead)), nil
}

func (f *File) readLeaf(l *entryList, number int) ([]byte, error) {
	const largestLeaf = 16 << 20
	start, end := span(l.root, number, 8)
	offset := l.offset + int64(start)
	if end < start || end-start > largestLeaf || l.offset+int64(end) > f.dataEnd {
		return nil, f.damaged("its footer misplaces the entries at byte %d", offset)
	}
	leaf := make([]byte, end-start)
	if err := f.read(leaf, offset); err != nil {
		return nil, err
	}
	if checksum(leaf) != binary.LittleEndian.Uint32(l.root[8*number+4:]) {
		return nil, f.damaged("the entries at byte %d fail their checksum", offset)
	}
	return leaf, nil
}

// verifyLeaves reads every leaf past the cache. They must follow each other from next on, and it returns where they end.
func (f *File) verifyLeaves(next int64) (int64, error) {
	var lists []*entryList
	for i := range f.columns {
		lists = append(lists, &f.columns[i].entryList)
	}
	for _, l := range append(lists, &f.placements) {
		if l.offset != next {
			continue
		}
		for number := range len(l.root) / 8 {
			leaf, err := f.readLeaf(l, number)
			if err != nil {
				return 0, err
			}
			next += int64(len(leaf))
		}
	}
	return next, nil
}

// entryWriter gathers an entryList.
type entryWriter struct {
	spilled []scratch.Block // the first leaves
	ends    []uint32        // of each later blocklet's entry
	entries []byte
}

// add gives a blocklet its entry, and an empty one to each earlier blocklet that has none.
func (e *entryWriter) add(blocklet int, entry []byte) {
	e.skipTo(blocklet)
	e.entries = append(e.entries, entry...)
	e.ends = append(e.ends, uint32(len(e.entries)))
}

func (e *entryWriter) skipTo(blocklet int) {
	for leafBlocklets*len(e.spilled)+len(e.ends) < blocklet {
		e.ends = append(e.ends, uint32(len(e.entries)))
	}
}

// appendLeaf counts from the first leaf that is not spilled.
func (e *entryWriter) appendLeaf(dst []byte, number int) []byte {
	first, start := number*leafBlocklets, uint32(0)
	if first > 0 {
		start = e.ends[first-1]
	}
	end := start
	for _, end = range e.ends[first:min(first+leafBlocklets, len(e.ends))] {
		dst = binary.LittleEndian.AppendUint32(dst, end-start)
	}
	return append(dst, e.entries[start:end]...)
}

// spillEntries sets the entries aside once they take much memory, as those of a wide file do.
func (w *Writer) spillEntries() error {
	const mostHeld = 1 << 20
	if w.Spill == nil || w.entryBytes < mostHeld || len(w.blocklets)%leafBlocklets != 0 {
		return nil
	}
	for _, column := range w.columns {
		e := &column.entryWriter
		e.skipTo(len(w.blocklets))
		for number := range len(e.ends) / leafBlocklets {
			w.leaf = e.appendLeaf(w.leaf[:0], number)
			block, err := w.Spill.Put(w.leaf)
			if err != nil {
				return err
			}
			e.spilled = append(e.spilled, block)
		}
		e.ends, e.entries = e.ends[:0], e.entries[:0]
	}
	w.entryBytes = 0
	return nil
}

// appendRoot adds a list's root to the footer, and writes its leaves.
func (w *Writer) appendRoot(footer []byte, e *entryWriter) (_ []byte, err error) {
	e.skipTo(len(w.blocklets))
	n, first := leavesFor(len(w.blocklets)), w.size
	if n > 1 {
		footer = binary.AppendUvarint(footer, uint64(first))
	}
	for number := range max(n, 1) {
		if number >= len(e.spilled) {
			w.leaf = e.appendLeaf(w.leaf[:0], number-len(e.spilled))
		} else if w.leaf, err = w.Spill.Get(e.spilled[number], &w.leaf); err != nil {
			return nil, err
		}
		if n <= 1 {
			return wire.AppendSized(footer, w.leaf), nil
		}
		if err := w.write(w.leaf); err != nil {
			return nil, err
		}
		footer = binary.LittleEndian.AppendUint32(footer, uint32(w.size-first))
		footer = binary.LittleEndian.AppendUint32(footer, checksum(w.leaf))
	}
	return footer, nil
}
