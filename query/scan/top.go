package scan

import (
	"context"
	"slices"

	"example.com/tablefs/format"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/work"
	"example.com/tablefs/query/exec"
	"example.com/tablefs/query/plan"
	"example.com/tablefs/sqlfilter/predicate"
)

// topScan finds the first few rows of a table in some order. It reads only the
// keys, of the pages that may still hold a winner, and then the winners' other columns.
type topScan struct {
	key     plan.SortKey // the first
	onlyKey bool
	column  plan.Column // the first key, if statistics describe it
	ranking *exec.Ranking

	keys, rest *Run // over the same parts
	reads      *reads
}

// Top is like exec.Top, and returns nil unless the rows are of one table.
func (sc *Scanner) Top(n *plan.Sort) exec.Stream {
	keys := n.Exprs()
	p := sc.Pipeline(n.Input, append(keys, plan.AsExprs(n.Columns())...))
	if p == nil {
		return nil
	}
	return exec.Rows(sc.Env, n.Columns(), func(ctx context.Context) ([]exec.Row, error) {
		run, err := p.Open(ctx)
		if err != nil {
			return nil, err
		}
		t := &topScan{key: n.Keys[0], onlyKey: len(keys) == 1, ranking: exec.NewRanking(n.Order()), reads: sc.Trace.watch(run)}
		t.keys, t.rest = run.giving(p.outputs[:len(keys)]), run.giving(p.outputs[len(keys):])
		if ref, plain := p.outputs[0].(plan.Column); plain && !ref.Column.Hidden() && !p.unpruned {
			t.column = ref
		}
		if err := t.rank(ctx); err != nil {
			return nil, err
		}
		return t.fetch(ctx)
	})
}

// prospect is the best first key that a part or a page may hold.
type prospect struct {
	number int
	best   types.Value
	known  bool
}

func (t *topScan) prospectOf(number int, stats format.Stats, stored types.Type) prospect {
	stats, ordered := stats.As(stored, t.column.Type())
	switch {
	case !stats.HasValues() || t.key.NullsFirst && stats.Nulls > 0:
		return prospect{number, types.NullValue, true}
	case t.key.Descending:
		return prospect{number, stats.Max, ordered}
	}
	return prospect{number, stats.Min, ordered}
}

// bestFirst puts first what is likeliest to set a good cutoff.
func (t *topScan) bestFirst(prospects []prospect) {
	if !slices.ContainsFunc(prospects, func(p prospect) bool { return !p.known }) {
		slices.SortStableFunc(prospects, func(a, b prospect) int { return exec.CompareKey(t.key, a.best, b.best) })
	}
}

// hopeless reports whether no row can win, of some that lie at or after a position.
func (t *topScan) hopeless(p prospect, from exec.Position) bool {
	cutoff := t.ranking.Cutoff()
	if cutoff == nil || !p.known {
		return false
	}
	order := exec.CompareKey(t.key, p.best, cutoff.Values[0])
	return order > 0 || order == 0 && t.onlyKey && from.Compare(cutoff.Position) > 0
}

func (t *topScan) rank(ctx context.Context) error {
	prospects := make([]prospect, t.keys.Parts())
	for i, p := range t.keys.parts {
		if prospects[i].number = i; t.column != nil {
			info, err := p.File.InfoOf(p.Number, t.column.Column)
			if err != nil {
				return err
			}
			prospects[i] = t.prospectOf(i, info.Stats, info.Type)
		}
	}
	t.bestFirst(prospects)
	cursors := t.keys.Cursors()
	return work.EachLong(ctx, len(prospects), func(ctx context.Context, worker, i int) error {
		part := prospects[i].number
		if t.hopeless(prospects[i], exec.Position{Part: part}) {
			return nil
		}
		defer cursors[worker].shed()
		defer t.reads.add(cursors[worker], part, 0)
		return t.rankPart(ctx, cursors[worker], worker, part)
	})
}

func (t *topScan) rankPart(ctx context.Context, c *Cursor, worker, part int) error {
	selection, err := c.selectAfter(ctx, part, t.cutoffFilter())
	if err != nil {
		return err
	}
	prospects := make([]prospect, len(selection))
	for i, rows := range selection {
		if prospects[i].number = i; t.column != nil {
			chunk, err := c.chunk(t.column.Index)
			if err != nil {
				return err
			}
			prospects[i] = t.prospectOf(i, *chunk.PageStats(rows.Page), chunk.Type)
		}
	}
	t.bestFirst(prospects)
	for _, p := range prospects {
		rows := selection[p.number]
		first := exec.Position{Part: part, Row: rows.Page * c.part.File.PageRows()}
		if t.hopeless(p, first) {
			continue
		}
		done := 0
		err := c.Read(ctx, part, Selection{rows}, func(keys *vector.Batch) error {
			done += keys.Rows
			return t.ranking.Offer(worker, keys.Columns, first, c.listed(rows.Slice(done-keys.Rows, done)))
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// cutoffFilter drops, on their encoded pages, rows whose first key is worse than the cutoff's.
func (t *topScan) cutoffFilter() filter {
	cutoff := t.ranking.Cutoff()
	if cutoff == nil || t.column == nil || cutoff.Values[0].Null {
		return everything{}
	}
	typ, passing := t.column.Type(), predicate.Range{High: types.NullValue}
	if !typ.IsText() {
		passing.Low, passing.High = typ.Bounds()
	}
	least, greatest := cutoff.Values[0], cutoff.Values[0]
	if least.Int, greatest.Int = exec.ZeroRange(t.key, least.Int); t.key.Descending {
		passing.Low = least
	} else {
		passing.High = greatest
	}
	return setFilter(t.column.Index, &predicate.Set{Type: typ, Ranges: []predicate.Range{passing}, Null: t.key.NullsFirst}, nil)
}

// fetch reads the winners, a part at a time.
func (t *topScan) fetch(ctx context.Context) ([]exec.Row, error) {
	winners := t.ranking.Winners()
	inPlace := slices.SortedFunc(slices.Values(winners), func(a, b *exec.Ranked) int { return a.Compare(b.Position) })
	var byPart [][]*exec.Ranked
	for i, winner := range inPlace {
		if i == 0 || winner.Part != inPlace[i-1].Part {
			byPart = append(byPart, nil)
		}
		byPart[len(byPart)-1] = append(byPart[len(byPart)-1], winner)
	}
	cursors := t.rest.Cursors()
	err := work.EachLong(ctx, len(byPart), func(ctx context.Context, worker, i int) error {
		return t.fetchPart(ctx, cursors[worker], byPart[i])
	})
	rows := make([]exec.Row, len(winners))
	for i, winner := range winners {
		rows[i] = winner.Values
	}
	return rows, err
}

// fetchPart replaces the keys of some winners by their rows.
func (t *topScan) fetchPart(ctx context.Context, c *Cursor, winners []*exec.Ranked) error {
	part := winners[0].Part
	defer c.shed()
	defer t.reads.add(c, part, len(winners))
	pageRows := t.rest.parts[part].File.PageRows()
	var selection Selection
	for _, winner := range winners {
		if page := winner.Row / pageRows; len(selection) == 0 || selection[len(selection)-1].Page != page {
			selection = append(selection, PageRows{Page: page, mask: make(vector.Mask, vector.MaskWords(pageRows))})
		}
		last := &selection[len(selection)-1]
		last.mask.Add(winner.Row % pageRows)
		last.Count++
	}
	return c.Read(ctx, part, selection, func(batch *vector.Batch) error {
		for i, winner := range winners[:batch.Rows] {
			if err := t.ranking.Hold(batch.Columns, i); err != nil {
				return err
			}
			winner.Values = make(exec.Row, len(batch.Columns))
			for column, v := range batch.Columns {
				winner.Values[column] = v.Value(i)
			}
		}
		winners = winners[batch.Rows:]
		return nil
	})
}
