package automatic

import (
	"bytes"

	"example.com/tablefs/format"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/index/secondary"
)

const (
	surveyPages   = 8
	leastSample   = 32  // values that are not null
	leastDistinct = 0.9 // of the values of a page
	longestID     = 64  // bytes, which a SHA-256 in hex takes
	leastIDRange  = 10_000
)

type idColumn struct {
	column types.Column
	score  float64
}

type pageRef struct {
	file           *format.File
	blocklet, page int
}

// spreadPages picks a few pages, evenly spaced through a segment.
func spreadPages(files []*format.File) (spread []pageRef) {
	var all []pageRef
	for _, file := range files {
		for b := range file.Blocklets() {
			for page := range file.Pages(b) {
				all = append(all, pageRef{file, b, page})
			}
		}
	}
	n := min(surveyPages, len(all))
	for i := range n {
		spread = append(spread, all[i*len(all)/n])
	}
	return spread
}

// idScore says how much a column looks like an id that statistics cannot find, or
// gives 0 if it is none. It reads the footers, one page and a few directories.
func idScore(column types.Column, files []*format.File, pages []pageRef) (float64, error) {
	if !column.Type.IsInteger() && column.Type.Kind != types.String || !secondary.Bloom.Supports(column.Type) {
		return 0, nil
	}
	if column.Type.IsInteger() {
		if sparse, err := hasRoomForIDs(column, files); !sparse {
			return 0, err
		}
	}
	sample, others, err := samplePage(column, pages)
	if len(sample) < leastSample {
		return 0, err
	}
	distinct := distinctShare(sample)
	if distinct < leastDistinct || column.Type.IsText() && isFreeText(sample) {
		return 0, nil
	}
	if scattered, err := isScattered(column, sample, others); !scattered {
		return 0, err
	}
	// Ids tend to have one length, and counts and sizes do not.
	const lengthWeight = 0.05
	return distinct + lengthWeight*commonLengthShare(sample, column.Type), nil
}

// hasRoomForIDs reports whether an integer column's range allows most rows a value of their own.
func hasRoomForIDs(column types.Column, files []*format.File) (bool, error) {
	var total format.Stats
	for _, file := range files {
		for b := range file.Blocklets() {
			info, err := file.InfoOf(b, column)
			if err != nil || info.HasValues() && !info.Type.StoredAs(column.Type) {
				return false, err
			}
			total.Merge(&info.Stats)
		}
	}
	return uint64(total.Max.Int-total.Min.Int) >= uint64(max(leastIDRange, (total.Rows-total.Nulls)/2)), nil
}

// samplePage returns the values of the first page that has enough, and the other pages.
func samplePage(column types.Column, pages []pageRef) (sample []types.Value, others []pageRef, err error) {
	for i, p := range pages {
		chunk, err := p.file.ChunkOf(p.blocklet, column)
		if err != nil {
			return nil, nil, err
		}
		if stats := chunk.PageStats(p.page); stats.Rows-stats.Nulls < leastSample || !chunk.Type.StoredAs(column.Type) {
			continue
		}
		var scratch format.Scratch
		page, err := chunk.Page(p.page, nil, &scratch)
		if err != nil {
			return nil, nil, err
		}
		var v vector.Vector
		page.Read(&v, nil, &scratch)
		for row := range v.Len() {
			if !v.IsNull(row) {
				sample = append(sample, v.Value(row))
			}
		}
		return sample, append(pages[:i:i], pages[i+1:]...), nil
	}
	return nil, nil, nil
}

func distinctShare(sample []types.Value) float64 {
	seen := make(map[types.Value]struct{}, len(sample))
	for _, value := range sample {
		seen[value] = struct{}{}
	}
	return float64(len(seen)) / float64(len(sample))
}

// isFreeText reports whether many values are long or have several words. Digits may be grouped by spaces.
func isFreeText(sample []types.Value) bool {
	wordy := 0
	for _, value := range sample {
		_, rest, _ := bytes.Cut([]byte(value.Text), []byte{' '})
		if len(value.Text) > longestID || bytes.ContainsFunc(rest, func(r rune) bool { return r >= 'a' }) {
			wordy++
		}
	}
	return wordy*4 > len(sample)
}

// isScattered reports whether the values of one page often lie within the bounds of others.
func isScattered(column types.Column, sample []types.Value, others []pageRef) (bool, error) {
	within, tried := 0, 0
	for _, p := range others {
		chunk, err := p.file.ChunkOf(p.blocklet, column)
		if err != nil {
			return false, err
		}
		stats := chunk.PageStats(p.page)
		if !stats.HasValues() || !chunk.Type.StoredAs(column.Type) {
			continue
		}
		for i := range leastSample {
			value := sample[i*len(sample)/leastSample]
			if tried++; types.Compare(stats.Min, value) <= 0 && types.Compare(value, stats.Max) <= 0 {
				within++
			}
		}
	}
	return within*4 > tried, nil
}

func commonLengthShare(sample []types.Value, t types.Type) float64 {
	counts, most := map[int]int{}, 0
	for _, value := range sample {
		length := len(value.Text)
		for n := value.Int; n != 0 && !t.IsText(); n /= 10 {
			length++
		}
		counts[length]++
		most = max(most, counts[length])
	}
	return float64(most) / float64(len(sample))
}
