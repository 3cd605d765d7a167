package segment

import (
	"cmp"
	"context"
	"slices"

	"example.com/tablefs/format"
	"example.com/tablefs/index/secondary"
)

const (
	// automaticRows is the least that a load has for a filter to be worth the sync of its file.
	automaticRows = 16 << 10
	// automaticShare is how many times larger the data files are than their automatic filters.
	automaticShare = 10
	// columnsPerFilter bounds the share of a load's time that goes into filters.
	columnsPerFilter = 10
	// leanBits makes a filter that lets through one page in a hundred, if a better one does not fit.
	leanBits = 10
)

// addAutomaticBlooms gives bloom filters to the columns that look most like ids, while there is room.
func (d *draft) addAutomaticBlooms(ctx context.Context, def *definition, files []*format.File) error {
	var rows, room int64
	for _, file := range files {
		rows, room = rows+file.Rows(), room+file.Size()/automaticShare
	}
	if rows < automaticRows || d.surveyed {
		return nil
	}
	candidates, err := idColumns(ctx, def, files)
	if err != nil {
		return err
	}
	d.surveyed = true
	for _, c := range candidates[:min(len(candidates), max(2, len(def.Schema)/columnsPerFilter))] {
		used, err := d.addBloom(ctx, files, wantedIndex{kind: secondary.Bloom, column: c.column}, room)
		if err != nil {
			return err
		}
		room -= used
	}
	return nil
}

// idColumns lists the id-like columns that have no index for equality, likeliest first.
func idColumns(ctx context.Context, def *definition, files []*format.File) (found []idColumn, err error) {
	indexes, pages := def.wantedIndexes(), spreadPages(files)
	for _, column := range def.Schema {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if slices.ContainsFunc(indexes, func(w wantedIndex) bool { return w.column.ID == column.ID && w.kind != secondary.NGram }) {
			continue
		}
		score, err := idScore(column, files, pages)
		if err != nil {
			return nil, err
		}
		if score > 0 {
			found = append(found, idColumn{column, score})
		}
	}
	slices.SortStableFunc(found, func(a, b idColumn) int { return cmp.Compare(b.score, a.score) })
	return found, nil
}

// addBloom attaches a filter if it takes at most room bytes, and returns how many it took.
func (d *draft) addBloom(ctx context.Context, files []*format.File, w wantedIndex, room int64) (int64, error) {
	for _, w.bitsPerValue = range []int{0, leanBits} {
		var expected int64
		for _, file := range files {
			estimate, err := secondary.EstimateBloom(w.job(file))
			if err != nil {
				return 0, err
			}
			expected += estimate.Bytes
		}
		if expected > room {
			continue
		}
		side, err := d.writeSide(d.key, automaticName(w.column), files, w.builder(ctx, d.table.store))
		if side == nil {
			return 0, err
		}
		if side.size <= room {
			d.sides = append(d.sides, side)
			return side.size, nil
		}
		d.allFiles()[side.number].Discard()
	}
	return 0, nil
}
