package drop

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"example.com/tablefs/internal/access"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/segment"
	"example.com/tablefs/segment/family"
	"example.com/tablefs/segment/history"
	"example.com/tablefs/segment/manifest"
)

// resendPolicy is the user's answer, if any, to a name that is sent again.
type resendPolicy string

const (
	resendAppend  resendPolicy = "append"
	resendReplace resendPolicy = "replace"
	resendAlways  resendPolicy = "always"
)

// verdict says what becomes of a file. The zero verdict appends it.
type verdict struct {
	duplicate bool
	replaces  []uint64 // the loads whose rows go, newest first
	grew      bool     // and the file holds all of them
	note      string
}

// judge decides, by content, what a file means when its name, or one of its family, has loaded before.
// Senders repeat themselves, and neither doubling nor dropping rows is safe.
type judge struct {
	to      Destination
	now     *segment.Snapshot
	policy  resendPolicy
	sorted  bool
	reading uint32 // see settings.digest

	accepted map[family.Key][]*input // earlier files of the same transaction
	removed  []uint64
}

func (j *judge) decide(ctx context.Context, in *input) (v verdict, err error) {
	switch {
	case j.to.Overwrite:
		return verdict{note: overwriteNote}, nil
	case j.policy == resendAlways:
		return verdict{}, nil
	}
	name := family.Parse(in.name)
	siblings := slices.DeleteFunc(slices.Clone(j.accepted[name.Key]), func(other *input) bool { return !name.Resembles(family.Parse(other.name)) })
	if slices.ContainsFunc(siblings, func(other *input) bool { return other.result.Hash == in.result.Hash }) {
		return verdict{duplicate: true, note: "the same bytes as another file of this transaction"}, nil
	}
	earlier, err := j.to.namesakes(in.name, j.now, in.result.Schema)
	if err != nil {
		return v, err
	}
	defer earlier.mu.Unlock()
	if v, err = j.compare(ctx, in, earlier); err != nil || v.duplicate {
		return v, err
	}
	if j.accepted == nil {
		j.accepted = map[family.Key][]*input{}
	}
	j.accepted[name.Key], j.removed = append(j.accepted[name.Key], in), append(j.removed, v.replaces...)
	if in.result.Rows == 0 {
		return v, nil
	}
	if err := j.refuseSiblings(ctx, in, siblings); err != nil || len(v.replaces) > 0 {
		return v, err
	}
	twin, err := j.noteOfTwin(in)
	v.note = cmp.Or(twin, v.note)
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
	e = earlier.holder(e)
	return j.intact(e) || slices.Contains(j.removed, e.id)
}

func (j *judge) compare(ctx context.Context, in *input, earlier *namesakes) (verdict, error) {
	if i, found := earlier.byHash[in.result.Hash]; found && j.present(earlier.loads[i], earlier) {
		return verdict{duplicate: true, note: j.noteOfDuplicate(earlier.loads[i], earlier)}, nil
	}
	switch {
	case j.policy == resendAppend || len(earlier.loads) == 0:
		return verdict{}, nil
	case j.policy == resendReplace:
		return j.replace(ctx, in, earlier)
	}
	found, err := j.examine(ctx, in, earlier)
	switch {
	case err != nil || found.likeness == "":
		return verdict{note: found.note}, err
	case found.likeness == grown && j.intact(found.load):
		return verdict{replaces: []uint64{found.load.id}, grew: true, note: fmt.Sprintf("the file grew, and replaces load %d", found.load.id)}, nil
	}
	return verdict{}, j.refusal(in, earlier, found)
}

func (j *judge) replace(ctx context.Context, in *input, earlier *namesakes) (_ verdict, err error) {
	var found finding
	if _, own := earlier.byName[family.Parse(in.name).Plain]; !own || len(earlier.byName) > 1 {
		if found, err = j.examine(ctx, in, earlier); err != nil {
			return verdict{}, err
		}
	}
	switch ids := j.replaceable(in, earlier, found); {
	case len(ids) == 0:
		return verdict{}, nil
	case in.result.Rows == 0:
		return verdict{}, fault.BadData.Errorf("%q has no rows, so it cannot replace load %d; send the whole file", in.name, ids[0])
	default:
		return verdict{replaces: ids, note: "replaces " + listLoads(ids)}, nil
	}
}

// replaceable returns the loads that resend=replace takes out: the latest file of the same name, with
// all that was appended to it. A similar name is not enough to lose rows by, unless the file repeats them.
func (j *judge) replaceable(in *input, earlier *namesakes, found finding) (ids []uint64) {
	name := family.Parse(in.name).Plain
	var loads []earlierLoad
	if found.likeness != "" && found.load.name != name && j.live(found.load) && slices.Contains(earlier.current(in.name), found.load) {
		loads = []earlierLoad{found.load}
	} else if _, known := earlier.byName[name]; known {
		loads = earlier.latest(1, j.now, func(e earlierLoad) bool { return e.name == name && j.live(e) })
	}
	if len(loads) > 0 && loads[0].start != 0 {
		start := loads[0].start
		loads = earlier.latest(math.MaxInt, j.now, func(e earlierLoad) bool { return (e.id == start || e.start == start) && j.live(e) })
	}
	for _, e := range loads {
		ids = append(ids, e.id)
	}
	return ids
}

// listLoads takes the loads of one file, newest first.
func listLoads(ids []uint64) string {
	if len(ids) > 1 {
		return fmt.Sprintf("load %d and what was appended to it", ids[len(ids)-1])
	}
	return fmt.Sprintf("load %d", ids[0])
}

// refusal advises resend=replace only where that would replace the load that the file repeats.
func (j *judge) refusal(in *input, earlier *namesakes, found finding) error {
	id, replaceable := found.load.id, j.replaceable(in, earlier, found)
	var changed, name, advice string
	if found.likeness == grown && !j.intact(found.load) {
		changed = ", whose rows have since been replaced or changed"
	}
	if name = "the same name"; found.load.name != family.Parse(in.name).Plain {
		name = fmt.Sprintf("a similar name, %q", found.load.name)
	}
	switch {
	case found.likeness == cutOff:
		advice = "; if it is not whole, send it again"
	case j.live(found.load) && !slices.Contains(replaceable, id):
		advice = fmt.Sprintf("; to replace that load, first run DELETE FROM %q WHERE _load = %d", j.to.Table.Name(), id)
	case len(replaceable) > 0:
		advice = fmt.Sprintf("; to replace %s, drop it into incoming/with:resend=replace/", listLoads(replaceable))
	}
	return fault.BadData.Errorf("%q %s load %d%s; that load had %s, so say what is meant: "+
		"to take the file as it is, drop it into incoming/with:resend=append/%s", in.name, found.likeness, id, changed, name, advice)
}

// noteOfDuplicate tells a sender who has changed the reading properties that they had no effect.
func (j *judge) noteOfDuplicate(e earlierLoad, earlier *namesakes) string {
	note, holder, file := fmt.Sprintf("the same bytes as load %d", e.id), earlier.holder(e), "the file"
	if holder.reading == j.reading {
		return note
	}
	if holder != e {
		file = "the longer file of that load"
	}
	return fmt.Sprintf("%s, whose rows were read with other properties; to read them anew, first run UNDO LOAD %d ON %q, then send %s again",
		note, holder.id, j.to.Table.Name(), file)
}

// noteOfTwin names the latest load of the same bytes under another name.
func (j *judge) noteOfTwin(in *input) (string, error) {
	for load, err := range history.LoadsOfContent(j.to.Table, in.result.Hash) {
		switch {
		case err != nil:
			return "", err
		case !sees(j.to.Sender.User, load):
		case j.now.HasLoad(load.ID) && load.File != in.name:
			return fmt.Sprintf("the same bytes as load %d (%s), loaded again under this name", load.ID, load.File), nil
		default:
			return "", nil
		}
	}
	return "", nil
}

// sees reports whether a load may bear on a sender's file. A guest must
// neither replace other people's rows nor learn of them from a verdict.
func sees(sender uint32, load manifest.Load) bool {
	return access.Sees(sender, load.UID)
}

// outdated reports whether an undo or a restore has come since the index was last used.
func (n *namesakes) outdated(table *segment.Table, now *segment.Snapshot) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	changes, err := history.Changes(table, n.seen)
	if err != nil || slices.ContainsFunc(changes, history.Change.TakesBack) {
		return true // building a new index reports the error
	}
	n.seen = max(n.seen, now.Version())
	return false
}

// withoutForgotten leaves out the loads, given newest first, that an undo or a restore
// took back, so that their files count as never sent.
func withoutForgotten(loads []manifest.Load, table *segment.Table, now *segment.Snapshot) ([]manifest.Load, error) {
	since := now.Version()
	for _, load := range loads {
		if !now.HasLoad(load.ID) {
			since = load.Version
		}
	}
	if since == now.Version() {
		return loads, nil
	}
	changes, err := history.Changes(table, since)
	forgotten, settled := new(manifest.Set), now.LiveLoads().Clone()
	for _, c := range slices.Backward(changes) {
		if c.Version > now.Version() || c.Removed.IsEmpty() {
			continue
		}
		// A load that stays away though its replacement was taken back went with a restore.
		if c.TakesBack() || !c.Added.IsEmpty() && roaring64.AndNot(c.Added, forgotten).IsEmpty() {
			forgotten.Or(roaring64.AndNot(c.Removed, settled))
		}
		settled.Or(c.Removed)
	}
	return slices.DeleteFunc(loads, func(l manifest.Load) bool { return forgotten.Contains(l.ID) }), err
}
