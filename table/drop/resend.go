package drop

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/zeebo/xxh3"

	"example.com/tablefs/internal/access"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/segment"
)

// resendPolicy is the user's answer, if any, to a name that is sent again.
type resendPolicy string

const (
	resendAppend  resendPolicy = "append"
	resendReplace resendPolicy = "replace"
)

// These bound the search for the load that a file corrects.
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

// extra is the part of a verdict that the load's record keeps: the id of the
// load replaced, after a plus sign if this one carries on its rows.
func (v verdict) extra() string {
	switch {
	case v.replaces == 0:
		return ""
	case v.grew:
		return "+" + strconv.FormatUint(v.replaces, 10)
	}
	return strconv.FormatUint(v.replaces, 10)
}

// Replaced returns the id of the load that this one replaced, or 0, and whether
// it did so by growing.
func Replaced(load segment.Load) (id uint64, grew bool) {
	if load.Extra == "" {
		return 0, false
	}
	signed, err := strconv.ParseInt(load.Extra, 10, 64)
	return uint64(signed), err == nil && load.Extra[0] == '+'
}

// judge decides, by content, what a file means when its name has loaded before.
// Senders repeat themselves, and neither doubling nor dropping rows is safe.
type judge struct {
	table  *segment.Table
	now    *segment.Snapshot
	policy resendPolicy
	sender uint32

	accepted []*input // earlier files of the same transaction
	removed  []uint64
}

// earlierLoad is a past load of the same name.
type earlierLoad struct {
	ID      uint64
	Bytes   int64
	Hash    [16]byte
	intact  bool // its own segment holds all of its rows
	carried bool // an intact load that grew from it does
}

func (j *judge) decide(ctx context.Context, in *input) (verdict, error) {
	if slices.ContainsFunc(j.accepted, func(other *input) bool {
		return other.name == in.name && other.result.Hash == in.result.Hash
	}) {
		return verdict{duplicate: true, note: "the same bytes as another file of this transaction"}, nil
	}
	earlier, err := j.earlierLoads(in.name)
	if err != nil {
		return verdict{}, err
	}
	v, err := j.compare(ctx, in, earlier)
	j.accepted, j.removed = append(j.accepted, in), append(j.removed, v.replaces)
	return v, err
}

// earlierLoads lists the loads of a name that had rows, newest first.
func (j *judge) earlierLoads(name string) ([]earlierLoad, error) {
	var loads []earlierLoad
	carried := map[uint64]bool{}
	for load, err := range j.table.LoadsNamed(name) {
		if err != nil {
			return nil, err
		}
		if load.Status != segment.Loaded || load.Rows == 0 || load.Version > j.now.Version() {
			continue
		}
		stored := j.now.Segment(load.ID)
		e := earlierLoad{ID: load.ID, Bytes: load.Bytes, Hash: load.Hash}
		e.carried = carried[load.ID] || slices.Contains(j.removed, load.ID)
		e.intact = !e.carried && stored != nil && stored.Rows == load.Rows
		if id, grew := Replaced(load); grew {
			carried[id] = e.intact || e.carried
		}
		// A guest must neither replace other people's rows nor learn of them from a verdict.
		if load.UID == j.sender || access.IsOwner(j.sender) {
			loads = append(loads, e)
		}
	}
	return loads, nil
}

func (j *judge) compare(ctx context.Context, in *input, earlier []earlierLoad) (verdict, error) {
	same := func(e earlierLoad) bool { return e.Hash == in.result.Hash && e.Bytes == in.result.Bytes }
	if i := slices.IndexFunc(earlier, func(e earlierLoad) bool { return same(e) && (e.intact || e.carried) }); i >= 0 {
		return verdict{duplicate: true, note: fmt.Sprintf("the same bytes as load %d", earlier[i].ID)}, nil
	}
	latest := slices.IndexFunc(earlier, func(e earlierLoad) bool { return e.intact })
	switch {
	case j.policy == resendReplace && in.result.Rows == 0 && latest >= 0:
		return verdict{}, fault.BadData.Errorf("%q has no rows, so it cannot replace load %d; send the whole file", in.name, earlier[latest].ID)
	case j.policy == resendReplace && latest >= 0:
		return verdict{replaces: earlier[latest].ID, note: fmt.Sprintf("replaces load %d", earlier[latest].ID)}, nil
	case j.policy != "" || in.result.Rows == 0:
		return verdict{}, nil
	}
	start, err := longestStart(in, earlier)
	switch {
	case err != nil:
		return verdict{}, err
	case start != nil && start.intact:
		return verdict{replaces: start.ID, grew: true, note: fmt.Sprintf("the file grew, and replaces load %d", start.ID)}, nil
	case start != nil:
		return verdict{}, refuseResend(in, "holds all of load %d, whose rows have since been replaced or changed", start.ID)
	}
	return verdict{}, j.refuseRecentRepeats(ctx, in, earlier)
}

// refuseRecentRepeats compares rows with the latest load of the name, and with
// those before it for as long as that is cheap.
func (j *judge) refuseRecentRepeats(ctx context.Context, in *input, earlier []earlierLoad) error {
	var loads, rows int64
	for _, e := range earlier {
		if !e.intact {
			continue
		}
		loads, rows = loads+1, rows+j.now.Segment(e.ID).Rows+in.result.Rows
		if loads > comparedLoads || loads > 1 && rows > comparedRows {
			break
		}
		if err := j.refuseRepeats(ctx, in, e.ID); err != nil {
			return err
		}
	}
	return nil
}

// longestStart finds the largest earlier file with which this one begins,
// reading it once however many there are.
func longestStart(in *input, earlier []earlierLoad) (*earlierLoad, error) {
	bySize := slices.Clone(earlier)
	slices.Reverse(bySize)
	slices.SortStableFunc(bySize, func(a, b earlierLoad) int { return cmp.Compare(a.Bytes, b.Bytes) })
	var longest *earlierLoad
	var hashed int64
	hasher := xxh3.New()
	for i, e := range bySize {
		if e.Bytes > in.result.Bytes {
			break
		}
		if e.Bytes > hashed {
			if _, err := io.CopyN(hasher, io.NewSectionReader(in.source, hashed, e.Bytes-hashed), e.Bytes-hashed); err != nil {
				return nil, fmt.Errorf("cannot compare %q with load %d: %w", in.name, e.ID, err)
			}
			hashed = e.Bytes
		}
		if hasher.Sum128().Bytes() == e.Hash {
			longest = &bySize[i]
		}
	}
	return longest, nil
}

// refuseRepeats refuses a correction of an earlier load, or a part of it.
func (j *judge) refuseRepeats(ctx context.Context, in *input, id uint64) error {
	o, err := measureOverlap(ctx, j.now.Segment(id), in)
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
func endsMidLine(in *input) bool {
	var last [1]byte
	n, _ := in.source.ReadAt(last[:], in.result.Bytes-1)
	return n == 1 && last[0] != '\n' && last[0] != '\r'
}

func refuseResend(in *input, finding string, id uint64) error {
	return fault.BadData.Errorf("%q %s; that load had the same name, so say what is meant by setting resend: "+
		"drop it into incoming/with:resend=replace/ or incoming/with:resend=append/", in.name, fmt.Sprintf(finding, id))
}
