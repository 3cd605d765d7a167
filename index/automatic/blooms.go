// Package automatic chooses the columns of a load that get a bloom filter unasked.
package automatic

import (
	"cmp"
	"context"
	"slices"

	"example.com/tablefs/format"
	"example.com/tablefs/format/types"
	"example.com/tablefs/index/secondary"
)

const (
	// leastRows is the least that a load has for a filter to be worth the sync of its file.
	leastRows = 16 << 10
	// filterShare is how many times larger the data files are than their filters.
	filterShare = 10
	// columnsPerFilter bounds the share of a load's time that goes into filters.
	columnsPerFilter = 10
	// leanBits makes a filter that lets through one page in a hundred, if a better one does not fit.
	leanBits = 10
)

// Build builds a job's filter for each data file and returns their size. It keeps them only if that is at most room.
type Build func(job secondary.Job, room int64) (size int64, err error)

// Blooms gives filters to the columns that look most like ids and are not indexed, while there is room.
func Blooms(ctx context.Context, schema types.Schema, indexed func(types.Column) bool, files []*format.File, build Build) error {
	var rows, room int64
	for _, file := range files {
		rows, room = rows+file.Rows(), room+file.Size()/filterShare
	}
	if rows < leastRows {
		return nil
	}
	candidates, err := idColumns(ctx, slices.DeleteFunc(slices.Clone(schema), indexed), files)
	if err != nil {
		return err
	}
	for _, c := range candidates[:min(len(candidates), max(2, len(schema)/columnsPerFilter))] {
		used, err := addBloom(c.column, files, room, build)
		if err != nil {
			return err
		}
		room -= used
	}
	return nil
}

// idColumns lists the columns that look like ids, likeliest first.
func idColumns(ctx context.Context, columns types.Schema, files []*format.File) (found []idColumn, err error) {
	pages := spreadPages(files)
	for _, column := range columns {
		score, err := idScore(column, files, pages)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		if score > 0 {
			found = append(found, idColumn{column, score})
		}
	}
	slices.SortStableFunc(found, func(a, b idColumn) int { return cmp.Compare(b.score, a.score) })
	return found, nil
}

// addBloom builds the best filter that takes at most room bytes, and returns how many it took.
func addBloom(column types.Column, files []*format.File, room int64, build Build) (int64, error) {
	job := secondary.Job{Kind: secondary.Bloom, Column: column}
	for _, job.BitsPerValue = range []int{0, leanBits} {
		var expected int64
		for _, job.File = range files {
			estimate, err := secondary.EstimateBloom(job)
			if err != nil {
				return 0, err
			}
			expected += estimate.Bytes
		}
		if expected > room {
			continue
		}
		if size, err := build(job, room); size <= room || err != nil {
			return size, err
		}
	}
	return 0, nil
}
