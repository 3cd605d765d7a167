package index

import (
	"slices"
	"sync"

	"example.com/tablefs/format"
	"example.com/tablefs/format/encoding"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/memory"
)

// Dictionary is every distinct text of a column, in order, so that a text's
// position can stand for it in comparing, sorting and grouping.
//
// Pages hold only the codes of their own chunk's dictionary, which commits with
// its load. The table's dictionary is a mapping over those, merged on first use,
// so loads share nothing and no deleted value lingers in it.
type Dictionary struct {
	merged
	files     []*merged // each maps its blocklets' codes to its own
	firstFile []int     // of each segment
}

// merged is the union of some sorted dictionaries. Entries is nil if there is none.
type merged struct {
	Entries *vector.Vector
	codes   [][]uint32 // for each source, the position here of each of its entries
	bytes   int64
}

// Codes maps the codes of a blocklet's own dictionary to the table's, in dst's array.
func (d *Dictionary) Codes(dst []uint32, b Blocklet) []uint32 {
	file := d.firstFile[b.Segment] + b.Position
	return vector.Gather(dst, d.codes[file], d.files[file].codes[b.Number])
}

// dictionaries are those of one snapshot.
type dictionaries struct {
	included types.NameList
	budget   *memory.Budget
	slots    sync.Map // of types.ColumnID to *memory.Slot[Dictionary]
}

// WithDictionaries gives a new table the dictionaries that its properties ask for, and returns it.
func (t *Table) WithDictionaries(properties map[string]string, budget *memory.Budget) *Table {
	if included := types.ParseNameList(properties[format.DictionaryProperty]); included != nil {
		t.dictionaries = &dictionaries{included: included, budget: budget}
		t.kinds = append(t.kinds, Kind{Name: "table dictionary", Blocklets: t.pruneByDictionary})
	}
	return t
}

// Dictionary returns nil for a column that is not included, that has pages from
// before it was, or whose dictionary would take over a sixteenth of the memory.
func (t *Table) Dictionary(column types.Column) (*Dictionary, error) {
	all := t.dictionaries
	if all == nil || !column.Type.IsString() || column.Hidden() || column.Path != "" || !all.included.Has(column.Name) {
		return nil, nil
	}
	found, _ := all.slots.LoadOrStore(column.ID, new(memory.Slot[Dictionary]))
	slot := found.(*memory.Slot[Dictionary])
	d := slot.Get()
	if d == nil {
		var err error
		if d, err = t.mergeDictionary(column, all.budget.Limit()/16); err != nil {
			return nil, err
		}
		d = slot.Put(all.budget.Cache(), d, d.bytes)
	}
	if d.Entries == nil {
		return nil, nil
	}
	return d, nil
}

func (t *Table) mergeDictionary(column types.Column, mostBytes int64) (*Dictionary, error) {
	d := new(Dictionary)
	var held int64
	for segment := range t.segments {
		files, err := t.files(segment)
		if err != nil {
			return nil, err
		}
		d.firstFile = append(d.firstFile, len(d.files))
		for _, file := range files {
			own, err := fileDictionary(file, column, mostBytes)
			if err != nil {
				return nil, err
			}
			if d.files, held = append(d.files, own), held+own.bytes; own.Entries == nil || held > mostBytes {
				return new(Dictionary), nil
			}
		}
	}
	var err error
	d.merged, err = merge(len(d.files), mostBytes, func(i int) (*vector.Vector, error) { return d.files[i].Entries, nil })
	d.bytes += held
	return d, err
}

type dictionaryKey columnKey

func fileDictionary(file *format.File, column types.Column, mostBytes int64) (*merged, error) {
	return format.Derived(file, dictionaryKey(keyOf(column)), func() (*merged, int64, error) {
		m, err := merge(file.Blocklets(), mostBytes, func(blocklet int) (*vector.Vector, error) {
			chunk, err := file.ChunkOf(blocklet, column)
			if err != nil {
				return nil, err
			}
			if !chunk.HasValues() {
				return vector.Of(types.Of(types.String)), nil
			}
			if !chunk.Type.IsString() {
				return nil, nil
			}
			return chunk.WholeDictionary()
		})
		return &m, m.bytes, err
	})
}

// merge gives up if a source is nil or the result grows past mostBytes.
func merge(sources int, mostBytes int64, source func(int) (*vector.Vector, error)) (merged, error) {
	const bytesPerEntry = 64 // while building
	var distinct encoding.Dictionary
	distinct.Reset()
	m := merged{Entries: new(vector.Vector), codes: make([][]uint32, sources)}
	for i := range m.codes {
		entries, err := source(i)
		if entries == nil || err != nil {
			return merged{}, err
		}
		m.codes[i] = make([]uint32, entries.Len())
		distinct.Number(m.codes[i], entries)
		if m.bytes += 4 * int64(entries.Len()); m.bytes+int64(len(distinct.Entries.Data)+bytesPerEntry*distinct.Len()) > mostBytes {
			return merged{}, nil
		}
	}
	order := distinct.Order(nil)
	ranks := make([]uint32, len(order))
	for rank, code := range order {
		ranks[code] = uint32(rank)
	}
	for _, codes := range m.codes {
		vector.Gather(codes, ranks, codes)
	}
	m.Entries.Take(&distinct.Entries, order)
	m.Entries.Seal()
	m.bytes += int64(len(m.Entries.Data) + 8*len(order))
	return m, nil
}

// dictionaryMatches says which of a table's texts pass a leaf.
type dictionaryMatches struct {
	*Dictionary
	passes vector.Mask
	err    error
}

// pruneByDictionary tests each distinct text of the table once, and keeps the blocklets that have one that passed.
func (t *Table) pruneByDictionary(f File, leaf *Leaf, kept vector.Mask) error {
	if leaf.Set.Null {
		return nil
	}
	m := Prepared(leaf, t.dictionaries, func() (m dictionaryMatches) {
		if m.Dictionary, m.err = t.Dictionary(leaf.Column); m.Dictionary == nil {
			return m
		}
		m.passes = none(m.Entries.Len())
		for code := range m.Entries.Len() {
			if text := m.Entries.Bytes(code); leaf.Set.ContainsText(text) && (leaf.Pattern == nil || leaf.Pattern.Match(text)) {
				m.passes.Add(code)
			}
		}
		return m
	})
	if m.Dictionary == nil {
		return m.err
	}
	var codes []uint32
	for _, number := range kept.Rows(nil) {
		codes = m.Codes(codes, Blocklet{f.Segment, f.Position, f.File, int(number)})
		if !slices.ContainsFunc(codes, func(code uint32) bool { return m.passes.Has(int(code)) }) {
			kept.Remove(int(number))
		}
	}
	return nil
}
