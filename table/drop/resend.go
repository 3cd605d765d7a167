package drop

import (
	"context"
	"fmt"
	"slices"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/segment"
	"example.com/tablefs/table/upsert"
)

// resendPolicy is the user's answer, if any, to a name that is sent again.
type resendPolicy string

const (
	resendAppend  resendPolicy = "append"
	resendReplace resendPolicy = "replace"
)

// These bound the latest loads that are compared row by row. Only that finds a
// small part of a load, or a correction that lacks some of its columns.
const (
	comparedLoads = 8
	comparedRows  = 4 << 20
)

// verdict says what becomes of a file. The zero verdict appends it.
type verdict struct {
	duplicate bool
	replaces  uint64 // the load whose rows go
	grew      bool   // and the file holds all of them
	note      string
}

// grewMark is the extra of a load that carries on the rows of the one it replaced.
const grewMark = "+"

// extra is what the load's record keeps of a verdict, besides the load replaced.
func (v verdict) extra() string {
	if v.grew {
		return grewMark
	}
	return ""
}

// judge decides, by content, what a file means when its name has loaded before.
// Senders repeat themselves, and neither doubling nor dropping rows is safe.
type judge struct {
	to     Destination
	now    *segment.Snapshot
	policy resendPolicy

	accepted []*input // earlier files of the same transaction
	removed  []uint64
}

func (j *judge) decide(ctx context.Context, in *input) (verdict, error) {
	if j.to.Overwrite {
		return verdict{note: overwriteNote}, nil
	}
	if slices.ContainsFunc(j.accepted, func(other *input) bool {
		return other.name == in.name && other.result.Hash == in.result.Hash
	}) {
		return verdict{duplicate: true, note: "the same bytes as another file of this transaction"}, nil
	}
	earlier, err := j.to.namesakes(in.name, j.now, in.result.Schema)
	if err != nil {
		return verdict{}, err
	}
	defer earlier.mu.Unlock()
	v, err := j.compare(ctx, in, earlier)
	j.accepted, j.removed = append(j.accepted, in), append(j.removed, v.replaces)
	return v, err
}

// intact reports whether the table shows all rows of a load.
func (j *judge) intact(e earlierLoad) bool {
	return j.live(e) && j.now.Deleted(e.id) == nil
}

// live reports whether a load is in the table, though rows of it may have been deleted.
func (j *judge) live(e earlierLoad) bool {
	return j.now.HasLoad(e.id) && !slices.Contains(j.removed, e.id)
}

// present reports whether a load is intact, or one that grew from it is.
func (j *judge) present(e earlierLoad, earlier *namesakes) bool {
	for e.grewInto != 0 {
		e = earlier.loads[e.grewInto]
	}
	return j.intact(e) || slices.Contains(j.removed, e.id)
}

func (j *judge) compare(ctx context.Context, in *input, earlier *namesakes) (verdict, error) {
	if i, found := earlier.byHash[in.result.Hash]; found && j.present(earlier.loads[i], earlier) {
		return verdict{duplicate: true, note: fmt.Sprintf("the same bytes as load %d", earlier.loads[i].id)}, nil
	}
	latest := earlier.latest(comparedLoads+1, j.now, j.live)
	switch {
	case j.policy == resendReplace && in.result.Rows == 0 && len(latest) > 0:
		return verdict{}, fault.BadData.Errorf("%q has no rows, so it cannot replace load %d; send the whole file", in.name, latest[0].id)
	case j.policy == resendReplace && len(latest) > 0:
		return verdict{replaces: latest[0].id, note: fmt.Sprintf("replaces load %d", latest[0].id)}, nil
	case j.policy != "" || in.result.Rows == 0 || len(earlier.loads) == 0:
		return verdict{}, nil
	}
	start, err := earlier.longestStart(in)
	switch {
	case err != nil:
		return verdict{}, err
	case start != nil && j.intact(*start):
		return verdict{replaces: start.id, grew: true, note: fmt.Sprintf("the file grew, and replaces load %d", start.id)}, nil
	case start != nil:
		return verdict{}, refuseResend(in, "holds all of load %d, whose rows have since been replaced or changed", start.id)
	case upsert.Keyed(j.now.Properties()): // a correction replaces its rows by their keys, so it cannot double them
		return verdict{}, nil
	}
	return verdict{}, j.refuseAnyRepeats(ctx, in, earlier, latest)
}

// refuseAnyRepeats compares rows with the latest loads of the name for as long
// as that is cheap, and with the older ones whose sketches resemble the file.
func (j *judge) refuseAnyRepeats(ctx context.Context, in *input, earlier *namesakes, latest []earlierLoad) error {
	var rows int64
	compared := 0
	for _, e := range latest {
		if rows += e.rows + in.result.Rows; compared == comparedLoads || compared > 0 && rows > comparedRows {
			break
		}
		if err := j.refuseRepeats(ctx, in, e.id); err != nil {
			return err
		}
		compared++
	}
	if compared == len(latest) {
		return nil
	}
	suspects, err := earlier.resembling(ctx, in, func(e earlierLoad) bool { return e.id <= latest[compared].id && j.live(e) })
	for _, e := range suspects {
		if err := j.refuseRepeats(ctx, in, e.id); err != nil {
			return err
		}
	}
	return err
}

// refuseRepeats refuses a correction of an earlier load, or a part of it.
func (j *judge) refuseRepeats(ctx context.Context, in *input, id uint64) error {
	o, err := measureOverlap(ctx, j.now.SegmentOf(id), id, in)
	switch {
	case err != nil:
		return err
	case 2*o.shared > o.earlier:
		return refuseResend(in, "repeats most of the rows of load %d", id)
	case o.shared > 1 && (o.shared == o.later || o.shared == o.later-1 && endsMidLine(in)):
		return refuseResend(in, "is a part of load %d", id)
	}
	return nil
}

// endsMidLine suggests an upload that was cut off, whose last row matches nothing.
// A compressed file cannot be cut unnoticed.
func endsMidLine(in *input) bool {
	var last [1]byte
	n, _ := in.source.ReadAt(last[:], in.result.Bytes-1)
	return n == 1 && in.result.ContentBytes == in.result.Bytes && last[0] != '\n' && last[0] != '\r'
}

func refuseResend(in *input, finding string, id uint64) error {
	return fault.BadData.Errorf("%q %s; that load had the same name, so say what is meant by setting resend: "+
		"drop it into incoming/with:resend=replace/ or incoming/with:resend=append/", in.name, fmt.Sprintf(finding, id))
}
