package drop

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/zeebo/xxh3"

	"example.com/tablefs/format"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/memory"
)

// sketchedRows is how many rows stand for a load. A file that repeats more than
// half of the load has none of them less than once in 65,000 times.
const sketchedRows = 16

// sketch is kept in a load's record, so that a later file can be told to
// resemble the load without reading its rows.
type sketch struct {
	shape uint32   // of the columns that were hashed
	rows  []uint32 // hashes
}

func (s sketch) encode() string {
	encoded := binary.LittleEndian.AppendUint32(nil, s.shape)
	for _, row := range s.rows {
		encoded = binary.LittleEndian.AppendUint32(encoded, row)
	}
	return string(encoded)
}

func decodeSketch(encoded string) sketch {
	var words []uint32
	for ; len(encoded) >= 4; encoded = encoded[4:] {
		words = append(words, binary.LittleEndian.Uint32([]byte(encoded[:4])))
	}
	if len(words) == 0 {
		return sketch{}
	}
	return sketch{shape: words[0], rows: words[1:]}
}

// shapeOf changes with whatever changes the hash of a row.
func shapeOf(columns types.Schema) uint32 {
	var text []byte
	for _, column := range columns {
		text = fmt.Appendf(text, "%d %v,", column.ID, column.Type)
	}
	return uint32(xxh3.Hash(text))
}

// columnsIn returns the columns of a schema that some of the files have.
func columnsIn(schema types.Schema, files []*format.File) types.Schema {
	return slices.DeleteFunc(slices.Clone(schema), func(column types.Column) bool {
		return !slices.ContainsFunc(files, func(f *format.File) bool { return f.Has(column.ID) })
	})
}

var spareSamplers memory.Pool[sampler]

// sketchOf decodes only the pages of the rows that it picks, so its cost does
// not grow with the load.
func sketchOf(schema types.Schema, files []*format.File, rows int64) (sketch, error) {
	s := spareSamplers.Get()
	defer spareSamplers.Put(s)
	s.columns = columnsIn(schema, files)
	hashes, err := s.pick(files, pickRows(rows))
	return sketch{shapeOf(s.columns), hashes}, err
}

// pick hashes the rows at some positions, which are in order.
func (s *sampler) pick(files []*format.File, picks []int64) (hashes []uint32, err error) {
	var start int64
	for _, file := range files {
		for blocklet := range file.Blocklets() {
			end := start + int64(file.BlockletRows(blocklet))
			here, _ := slices.BinarySearch(picks, end)
			s.hashes = vector.Zeroed(s.hashes, here)
			for i := 0; i < len(s.columns) && here > 0; i++ {
				if err := s.addPicks(file, blocklet, s.columns[i], picks[:here], start); err != nil {
					return nil, err
				}
			}
			for _, hash := range s.hashes {
				hashes = append(hashes, uint32(hash))
			}
			picks, start = picks[here:], end
		}
	}
	return hashes, nil
}

// addPicks mixes a column into the hashes of the picked rows of a blocklet that starts at the given row.
func (s *sampler) addPicks(file *format.File, blocklet int, column types.Column, picks []int64, start int64) error {
	chunk, err := file.Chunk(blocklet, column.ID)
	if err != nil {
		return err
	}
	pageRows := int64(file.PageRows())
	for i := 0; i < len(picks); i += len(s.rows) {
		number := (picks[i] - start) / pageRows
		s.rows = s.rows[:0]
		for _, pick := range picks[i:] {
			if row := pick - start - number*pageRows; row < pageRows {
				s.rows = append(s.rows, uint32(row))
			}
		}
		page, err := chunk.Page(int(number), nil, &s.scratch)
		if err == nil {
			err = s.addRows(s.hashes[i:], page, s.rows, column)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// pickRows takes a row from each of several equal parts, at a place that no
// pattern in the file can follow.
func pickRows(rows int64) []int64 {
	random := rand.New(rand.NewPCG(uint64(rows), 0))
	picks := make([]int64, min(rows, sketchedRows))
	parts := int64(len(picks))
	for i := range parts {
		from, to := rows*i/parts, rows*(i+1)/parts
		picks[i] = from + random.Int64N(to-from)
	}
	return picks
}

// postings finds the loads whose sketches have a row. Each element is the row's
// hash above the load's position. The runs are sorted, and merged like the
// digits of a binary counter, which takes far less memory than a map.
type postings [][]uint64

// postingsPerRow bounds the work for a row that nearly every load has.
const postingsPerRow = 16

func (p *postings) add(load int, rows []uint32) {
	run := make([]uint64, len(rows))
	for i, row := range rows {
		run[i] = uint64(row)<<32 | uint64(load)
	}
	for last := len(*p) - 1; last >= 0 && len((*p)[last]) < 2*len(run); last-- {
		run, *p = slices.Concat((*p)[last], run), slices.Delete(*p, last, last+1)
	}
	slices.Sort(run)
	*p = append(*p, slices.Compact(run))
}

// find adds the postings of a row to found.
func (p postings) find(row uint32, found map[uint64]bool) {
	for _, run := range p {
		end, _ := slices.BinarySearch(run, uint64(row)<<32|(1<<32-1))
		for i := end - 1; i >= max(0, end-postingsPerRow) && uint32(run[i]>>32) == row; i-- {
			found[run[i]] = true
		}
	}
}
