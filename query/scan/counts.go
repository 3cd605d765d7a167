package scan

import (
	"example.com/tablefs/format"
	"example.com/tablefs/internal/metrics"
)

// countSkippedParts counts by rows, since the files that were ruled out are never opened.
func (r *Run) countSkippedParts() {
	rows := r.plan.source.Rows()
	for _, p := range r.parts {
		rows -= int64(p.end)
	}
	metrics.PagesSkipped.Add((max(rows, 0) + format.PageRows - 1) / format.PageRows)
}

// countPart records how many pages of a part the indexes have left to look at.
func (r *Run) countPart(p *part, left int) {
	if r.first != nil { // else the part is of a stored result, and no table's
		metrics.PagesRead.Add(int64(left))
		metrics.PagesSkipped.Add(int64(p.File.Pages(p.Number) - left))
	}
}
