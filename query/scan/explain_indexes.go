package scan

import (
	"fmt"
	"strings"

	"example.com/tablefs/format/vector"
	"example.com/tablefs/index"
	"example.com/tablefs/internal/fault"
)

// skips says what each kind of index rules out that those before it could not.
// Whole blocklets go first, as in a query. A kind that skips nothing has no line.
func (r *Run) skips(whole tally, columns int64) ([]string, error) {
	lines, err := r.blockletSkips(whole.blocklets)
	if err != nil {
		return nil, err
	}
	var left tally
	for _, p := range r.parts {
		left.pages += int64(p.File.Pages(p.Number))
		left.rows += int64(p.File.BlockletRows(p.Number))
	}
	for _, step := range r.pruning.Steps() {
		kept, err := r.keptBy(step)
		if err != nil {
			return nil, err
		}
		var skipped []string
		if kept.pages < left.pages {
			skipped = append(skipped, fmt.Sprintf("%d of the remaining %d pages", (left.pages-kept.pages)*columns, left.pages*columns))
		}
		if kept.rows < left.rows && step.Last().Rows != nil {
			skipped = append(skipped, fmt.Sprintf("%d of the remaining %d rows", left.rows-kept.rows, left.rows))
		}
		if left = kept; skipped != nil {
			lines = append(lines, skipLine(step, strings.Join(skipped, " and ")))
		}
	}
	return lines, nil
}

func (r *Run) blockletSkips(total int64) (lines []string, err error) {
	steps, skipped, left := r.first.Steps(), map[string]int64{}, total
	var segments vector.Mask
	for _, step := range steps {
		var blocklets []index.Blocklet
		if blocklets, segments, err = step.Blocklets(); err != nil {
			return nil, err
		}
		skipped[step.Last().Name] += left - int64(len(blocklets))
		left = int64(len(blocklets))
	}
	all, left := r.plan.source.index.Segments(), total
	for i, step := range steps {
		n := skipped[step.Last().Name]
		if delete(skipped, step.Last().Name); i == 0 {
			lines = append(lines,
				skipLine(step, fmt.Sprintf("%d of %d segments", all-segments.Count(), all)),
				skipLine(step, fmt.Sprintf("%d of %d blocklets", n, total)))
		} else if n > 0 {
			lines = append(lines, skipLine(step, fmt.Sprintf("%d of the remaining %d blocklets", n, left)))
		}
		left -= n
	}
	return lines, nil
}

func (r *Run) keptBy(step *index.Pruner) (kept tally, err error) {
	for _, p := range r.parts {
		within, err := step.Within(p.Blocklet)
		if err != nil {
			return kept, err
		}
		kept.pages += int64(within.Units.Count())
		kept.rows += int64(within.Count())
	}
	return kept, nil
}

func skipLine(step *index.Pruner, what string) string {
	return fault.OneLine(step.Last().Name + ": skips " + what)
}
