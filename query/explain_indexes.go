package query

import (
	"fmt"
	"strings"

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

func (r *Run) blockletSkips(left int64) (lines []string, err error) {
	for i, step := range r.first.Steps() {
		blocklets, kept, err := step.Blocklets()
		if err != nil {
			return nil, err
		}
		skipped := left - int64(len(blocklets))
		if segments := len(r.plan.source.segments); i == 0 {
			lines = append(lines,
				skipLine(step, fmt.Sprintf("%d of %d segments", segments-kept.Count(), segments)),
				skipLine(step, fmt.Sprintf("%d of %d blocklets", skipped, left)))
		} else if skipped > 0 {
			lines = append(lines, skipLine(step, fmt.Sprintf("%d of the remaining %d blocklets", skipped, left)))
		}
		left -= skipped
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
