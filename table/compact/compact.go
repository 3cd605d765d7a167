package compact

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/segment"
	"example.com/tablefs/segment/history"
	"example.com/tablefs/segment/manifest"
	"example.com/tablefs/segment/reclaim"
)

// Kind says how much to merge.
type Kind int

const (
	// Due merges what an automatic compaction of a quiet table would, unless another is under way.
	Due Kind = iota
	// Minor merges all neighbours that are small.
	Minor
	// Major rewrites every segment, into as few as can be.
	Major
	// Sparse is like Due, but rewrites the segments in which many rows are shown by no retained version.
	Sparse
	// urgent is Due for a table that is still taking loads.
	urgent
)

var policies = [...]policy{Due: whileQuiet, Minor: minor, Major: major, Sparse: sparse, urgent: whileBusy}

// AutoProperty turns a table's automatic compaction off.
const AutoProperty = "auto_compact"

// Compactor compacts the tables of one open store. It is safe for concurrent use.
type Compactor struct {
	Store *segment.Store
	// PageRows and BlockBytes are those of loads; 0 means the default.
	PageRows, BlockBytes int
}

// Compact merges a table's segments, and then frees what they took.
func (c Compactor) Compact(ctx context.Context, t *segment.Table, kind Kind) (err error) {
	defer fault.Recover(&err)
	if kind != Minor && kind != Major {
		err = c.ifDue(ctx, t, policies[kind])
	} else {
		err = c.onRequest(ctx, t, policies[kind])
	}
	if err != nil {
		return fmt.Errorf("cannot compact table %q: %w", t.Name(), err)
	}
	return nil
}

func (c Compactor) onRequest(ctx context.Context, t *segment.Table, p policy) error {
	release, err := t.LockCompaction(ctx)
	if err != nil {
		return err
	}
	defer release()
	if _, err := c.round(ctx, t, p); err != nil {
		return err
	}
	return reclaim.Sweep(ctx, t)
}

func (c Compactor) ifDue(ctx context.Context, t *segment.Table, p policy) error {
	if due, err := isDue(t, p); !due {
		return err
	}
	release, taken, err := t.TryLockCompaction(ctx)
	if !taken {
		return err
	}
	defer release()
	merged, err := c.round(ctx, t, p)
	if !merged || err != nil {
		return err
	}
	return reclaim.Sweep(ctx, t)
}

// isDue is a first look that reads no data file.
func isDue(t *segment.Table, p policy) (bool, error) {
	now, err := t.Snapshot()
	if err != nil {
		return false, err
	}
	defer now.Close()
	if now.Properties()[AutoProperty] == "false" {
		return false, nil
	}
	spans, err := p.spans(now, now.AllSegments())
	return len(spans) > 0, err
}

func sizesOf(segments []*manifest.Segment) []size {
	sizes := make([]size, len(segments))
	for i, s := range segments {
		sizes[i] = size{s.Rows, s.Bytes}
	}
	return sizes
}

// round makes the merges that a policy picks, and picks again if a clean-up took one of their inputs.
func (c Compactor) round(ctx context.Context, t *segment.Table, p policy) (merged bool, err error) {
	err = segment.Retry{}.Do(ctx, func(ctx context.Context) error {
		// Otherwise a longer retention would bring versions back without the rows that a merge leaves out.
		if err := reclaim.ExpireVersions(ctx, t); err != nil {
			return err
		}
		some, err := c.tryRound(ctx, t, p)
		merged = merged || some
		return err
	})
	return merged, err
}

func (c Compactor) tryRound(ctx context.Context, t *segment.Table, p policy) (merged bool, err error) {
	now, err := t.Snapshot()
	if err != nil {
		return false, err
	}
	defer now.Close()
	for _, part := range splitAtFirstLive(now) {
		spans, err := p.spans(now, part)
		for i := 0; i < len(spans) && err == nil; i++ {
			var some bool
			some, err = c.mergeWithin(ctx, t, now, part[spans[i].start:spans[i].end], p)
			merged = merged || some
		}
		if err != nil {
			return merged, err
		}
	}
	return merged, nil
}

// mergeWithin reads history only as far back as the segments reach, so that merging the latest loads costs the same in an old table.
func (c Compactor) mergeWithin(ctx context.Context, t *segment.Table, now *segment.Snapshot, segments []*manifest.Segment, p policy) (merged bool, err error) {
	oldest := slices.MinFunc(segments, func(a, b *manifest.Segment) int { return cmp.Compare(a.Version, b.Version) }).Version
	schemas, err := history.SchemasSince(now.History(), max(now.Floor(), oldest))
	if err != nil {
		return false, err
	}
	shown, err := now.History().ShownIn(segments, now.Floor())
	if err != nil {
		return false, err
	}
	groups, err := groupByLayout(now, segments, schemas)
	for _, g := range groups {
		for _, picked := range p.pick(sizesOf(g.segments)) {
			m := merge{Compactor: c, table: t, base: now, shown: shown, inputs: g.segments[picked.start:picked.end], schema: g.layout.schema(schemas)}
			if err := m.run(ctx); err != nil {
				return merged, err
			}
			merged = true
		}
	}
	return merged, err
}

// splitAtFirstLive keeps what an overwrite has left to history apart from the rows that queries read.
func splitAtFirstLive(now *segment.Snapshot) [][]*manifest.Segment {
	all, live := now.AllSegments(), now.Segments()
	if len(live) == 0 {
		return [][]*manifest.Segment{all}
	}
	first := slices.IndexFunc(all, func(s *manifest.Segment) bool { return s.ID == live[0].ID })
	return [][]*manifest.Segment{all[:first], all[first:]}
}
