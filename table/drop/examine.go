package drop

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/zeebo/xxh3"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/loader"
	"example.com/tablefs/table/upsert"
)

// These bound the latest loads that are compared row by row. Only that finds a
// small part of a load, or a correction that lacks some of its columns.
const (
	comparedLoads = 8
	comparedRows  = 4 << 20
)

// finding is the earlier load that a file resembles, if any.
type finding struct {
	likeness likeness
	load     earlierLoad
	note     string // for a file that resembles none
}

// examine looks for a load that the file has grown from, corrects or is a part of.
func (j *judge) examine(ctx context.Context, in *input, earlier *namesakes) (finding, error) {
	if in.result.Rows == 0 {
		return finding{}, nil
	}
	if i, found := earlier.byHash[in.result.Hash]; found {
		return finding{likeness: grown, load: earlier.loads[i]}, nil
	}
	current := earlier.current(in.name)
	if found, err := longestStart(in, current); err != nil || found.likeness != "" {
		return found, err
	}
	// With a key, a correction replaces its rows and cannot double them. But half a value would replace the whole.
	keyed := upsert.Keyed(j.now.Properties())
	suspects := slices.DeleteFunc(slices.Clone(current), func(e earlierLoad) bool { return !j.live(e) || j.now.SegmentOf(e.id) == nil })
	if midLine, _ := in.ending(); keyed && !midLine {
		return finding{}, nil
	} else if !keyed {
		var err error
		if suspects, err = j.suspects(ctx, in, earlier); err != nil {
			return finding{}, err
		}
	}
	comparisons := make([]comparison, len(suspects))
	for i, e := range suspects {
		stored, err := findLoad(j.now, e.id)
		if err == nil {
			comparisons[i], err = newComparison(ctx, stored, in, j.sorted)
		}
		if err != nil {
			return finding{}, err
		}
		c := &comparisons[i]
		c.latest, c.endedLine = slices.Contains(current, e), e.endedLine
	}
	byChance := repeatsByChance(comparisons)
	for i, c := range comparisons {
		if like, err := c.likeness(ctx, byChance); err != nil || like == cutOff || like != "" && !keyed {
			return finding{likeness: like, load: suspects[i]}, err
		}
	}
	if keyed {
		return finding{}, nil
	}
	return finding{note: noteOfOverlap(comparisons, suspects)}, nil
}

// noteOfOverlap counts the rows that a file has in common with the load that has most of them.
func noteOfOverlap(comparisons []comparison, loads []earlierLoad) (note string) {
	var most int64
	for i, c := range comparisons {
		o := c.overlap
		rows := min(int64(o.shared)*c.oneIn(), c.earlier.rows, c.later.rows)
		if rows <= most || o.earlier.repeats() || o.later.repeats() || o.shared == 1 && !c.latest {
			continue
		}
		about := ""
		if most = rows; c.oneIn() > 1 {
			about = "about "
		}
		note = fmt.Sprintf("shares %s%d of its %d rows with load %d, and both copies are kept", about, rows, c.later.rows, loads[i].id)
	}
	return note
}

// suspects returns the latest loads for as long as comparing them is cheap, and the older ones whose sketches resemble the file.
func (j *judge) suspects(ctx context.Context, in *input, earlier *namesakes) ([]earlierLoad, error) {
	latest := earlier.latest(comparedLoads+1, j.now, j.live)
	var rows int64
	for i, first := range latest {
		if rows += first.rows + in.result.Rows; i == comparedLoads || i > 0 && rows > comparedRows {
			older, err := earlier.resembling(ctx, in, func(e earlierLoad) bool { return e.id <= first.id && j.live(e) })
			return append(latest[:i], older...), err
		}
	}
	return latest, nil
}

// longestStart finds the largest of some earlier files with which this one begins.
func longestStart(in *input, loads []earlierLoad) (found finding, err error) {
	content, err := loader.Content(in.name, in.source, in.result.Bytes)
	if err != nil {
		return found, err
	}
	defer func() { _ = content.Close() }() // it was only read
	hasher := xxh3.New()
	var hashed int64
	for _, e := range slices.SortedFunc(slices.Values(loads), func(a, b earlierLoad) int { return cmp.Compare(a.bytes, b.bytes) }) {
		if e.bytes > in.result.ContentBytes {
			break
		}
		if _, err := io.CopyN(hasher, content, e.bytes-hashed); err != nil {
			return found, fmt.Errorf("cannot compare %q with earlier files of its name: %w", in.name, err)
		}
		if hashed = e.bytes; hasher.Sum128().Bytes() == e.hash {
			found = finding{likeness: grown, load: e}
		}
	}
	return found, nil
}

// refuseSiblings refuses a file that repeats the rows of a copy of it in the same transaction.
func (j *judge) refuseSiblings(ctx context.Context, in *input, siblings []*input) error {
	if j.policy == resendAppend || upsert.Keyed(j.now.Properties()) {
		return nil
	}
	for _, other := range siblings[max(0, len(siblings)-comparedLoads):] {
		if other.result.Rows == 0 {
			continue
		}
		c, err := newComparison(ctx, other.rows(), in, j.sorted)
		if err != nil {
			return err
		}
		like, err := c.likeness(ctx, repeatsByChance([]comparison{c}))
		if err != nil {
			return err
		} else if like != "" {
			return fault.BadData.Errorf("%q %s %q; leave one of them out, or set resend=append to load both", in.name, like, other.name)
		}
	}
	return nil
}
