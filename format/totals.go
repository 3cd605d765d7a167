package format

import (
	"slices"

	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/wire"
)

// Totals describes a column over the whole file, from the footer alone: once for
// each type that its chunks have, and with the type NULL for the rows of no chunk.
func (f *File) Totals(id types.ColumnID) (totals []ChunkInfo, err error) {
	var r wire.Reader
	if c := f.column(id); c != nil {
		r = wire.NewReader(c.totals)
	}
	left := int(f.Rows())
	for r.Len() > 0 && r.OK() {
		rows := r.Count(left)
		entry := wire.NewReader(r.Sized())
		info, ok := f.parseInfo(&entry, rows)
		r.Require(ok)
		totals, left = append(totals, info), left-rows
	}
	if !r.Done() {
		return nil, f.damaged("the totals of column %d are malformed", id)
	}
	return append(totals, ChunkInfo{Stats: NullStats(int64(left))}), nil
}

func addToTotals(totals []ChunkInfo, info *ChunkInfo) []ChunkInfo {
	i := slices.IndexFunc(totals, func(total ChunkInfo) bool { return total.Type == info.Type })
	if i < 0 {
		return append(totals, ChunkInfo{Type: info.Type, Stats: info.Stats})
	}
	totals[i].Merge(&info.Stats)
	return totals
}

func encodeTotals(totals []ChunkInfo) (encoded []byte) {
	for _, total := range totals {
		encoded = wire.AppendSized(wire.AppendCount(encoded, int(total.Rows)), total.appendTo(nil))
	}
	return encoded
}

func (f *File) verifyTotals() error {
	for i, id := range f.ids {
		var totals []ChunkInfo
		for blocklet := range f.Blocklets() {
			if info, err := f.Info(blocklet, id); err != nil {
				return err
			} else if info.HasValues() {
				totals = addToTotals(totals, &info)
			}
		}
		if !slices.Equal(encodeTotals(totals), f.columns[i].totals) {
			return f.damaged("the totals of column %d do not match its chunks", id)
		}
	}
	return nil
}
