package drop

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"example.com/tablefs/format/types"
	"example.com/tablefs/segment"
	"example.com/tablefs/segment/family"
	"example.com/tablefs/segment/history"
	"example.com/tablefs/segment/manifest"
)

const (
	// rememberedFrom is how many records a name needs for its index to be kept between drops.
	rememberedFrom = 16
	// suspectedLoads bounds the loads that are read because their sketch resembles a file.
	suspectedLoads = 16
)

// namesakes indexes the loads of one family of names that had rows, so that judging a file
// costs about the same after a million of them as after ten.
type namesakes struct {
	mu      sync.Mutex
	shape   uint32 // of the schema that the index was built for
	version uint64 // of the last load
	seen    uint64 // the last version of the table that was judged by it
	last    uint64 // the id of the last record that was read, of any status
	records int

	loads    []earlierLoad // oldest first; the fields below hold positions in it
	standing []int         // those not yet seen to have lost their rows
	byHash   map[[16]byte]int
	shapes   map[uint32]types.Schema
	sketches postings

	// These count from 1, so that 0 is none.
	newest    int
	byName    map[string]int // the latest of each
	unrotated [2]int         // the latest two whose names have no number
}

// earlierLoad is a past load of the same name.
type earlierLoad struct {
	id          uint64
	name        string // without the extension of a codec
	hash        [16]byte
	bytes, rows int64
	endedLine   bool
	start       uint64 // as in extra
	reading     uint32 // as in extra
	grewInto    int    // the load that carries on its rows, or 0
}

type namesakeKey struct {
	table  *segment.Table
	family family.Key
	sender uint32
	// rotation, unless empty, leaves out the names without that number.
	rotation string
}

// namesakes returns the index of the loads that a file is judged against, locked and up to date.
func (to Destination) namesakes(file string, now *segment.Snapshot, schema types.Schema) (*namesakes, error) {
	name := family.Parse(file)
	key := namesakeKey{table: to.Table, family: name.Key, sender: to.Sender.User}
	n, err := to.index(key, file, now, schema)
	if err != nil || name.Rotation == "" || n.unrotated[0] != 0 {
		return n, err
	}
	n.mu.Unlock()
	key.rotation = name.Rotation // see family.Name.Resembles
	return to.index(key, file, now, schema)
}

func (to Destination) index(key namesakeKey, file string, now *segment.Snapshot, schema types.Schema) (*namesakes, error) {
	n := &namesakes{
		shape: shapeOf(schema), seen: now.Version(),
		byHash: map[[16]byte]int{}, byName: map[string]int{}, shapes: map[uint32]types.Schema{},
	}
	if known, found := to.Intake.indexes.Load(key); found && known.(*namesakes).shape == n.shape {
		if known.(*namesakes).outdated(to.Table, now) {
			to.Intake.indexes.Delete(key)
		} else {
			n = known.(*namesakes)
		}
	}
	n.mu.Lock()
	if err := n.catchUp(key, file, now, schema); err != nil {
		if !errors.Is(err, manifest.ErrConflict) {
			to.Intake.indexes.Delete(key) // it may be half built
		}
		n.mu.Unlock()
		return nil, err
	}
	if n.records >= rememberedFrom {
		to.Intake.indexes.Store(key, n)
	}
	return n, nil
}

func (n *namesakes) catchUp(key namesakeKey, file string, now *segment.Snapshot, schema types.Schema) error {
	if n.version > now.Version() {
		return manifest.ErrConflict
	}
	var fresh []manifest.Load
	last := n.last
	for load, err := range history.LoadsNamed(key.table, file) {
		if err != nil {
			return err
		}
		if load.ID == n.last {
			break
		}
		if load.Version > now.Version() {
			continue
		}
		if n.records++; last == n.last {
			last = load.ID
		}
		if load.Status == manifest.Loaded && load.Rows > 0 && (key.rotation == "" || family.Parse(load.File).Rotation == key.rotation) {
			fresh = append(fresh, load)
		}
	}
	fresh, err := withoutForgotten(fresh, key.table, now)
	if err != nil {
		return err
	}
	for _, load := range slices.Backward(fresh) {
		kept, err := extraOf(load)
		if err != nil {
			return err
		}
		if !sees(key.sender, load) { // but a guest's own rows live on in a load that grew from them
			if n.linkGrowth(load, kept) {
				n.record(load, kept)
			}
		} else if err := n.add(load, kept, now, schema); err != nil {
			return err
		}
	}
	n.last = last
	return nil
}

func (n *namesakes) add(load manifest.Load, kept extra, now *segment.Snapshot, schema types.Schema) error {
	position := len(n.loads)
	if now.SegmentOf(load.ID) != nil {
		s, err := n.sketchUnder(schema, load, now)
		if err != nil {
			return err
		}
		n.sketches.add(position, s.rows)
		n.standing = append(n.standing, position)
	}
	n.linkGrowth(load, kept)
	name := family.Parse(load.File)
	n.newest, n.byName[name.Plain] = position+1, position+1
	if name.Rotation == "" {
		n.unrotated = [2]int{position + 1, n.unrotated[0]}
	}
	n.byHash[load.Hash] = position
	n.record(load, kept)
	return nil
}

func (n *namesakes) record(load manifest.Load, kept extra) {
	n.version = load.Version
	n.loads = append(n.loads, earlierLoad{
		id: load.ID, name: family.Parse(load.File).Plain, hash: load.Hash, bytes: load.Bytes, rows: load.Rows,
		endedLine: kept.EndedLine, start: kept.Start, reading: kept.Reading,
	})
}

// linkGrowth points the load that this one grew from, if it is in the index, at the next position.
func (n *namesakes) linkGrowth(load manifest.Load, kept extra) bool {
	id, grew := load.Replaces, kept.Grew
	i, found := slices.BinarySearchFunc(n.loads, id, func(e earlierLoad, id uint64) int { return cmp.Compare(e.id, id) })
	if grew && found {
		n.loads[i].grewInto = len(n.loads)
	}
	return grew && found
}

// holder returns the last load that grew from this one, or else itself.
func (n *namesakes) holder(e earlierLoad) earlierLoad {
	for e.grewInto != 0 {
		e = n.loads[e.grewInto]
	}
	return e
}

// sketchUnder returns the recorded sketch, or a new one if a column has been widened since.
func (n *namesakes) sketchUnder(schema types.Schema, load manifest.Load, now *segment.Snapshot) (sketch, error) {
	recorded := decodeSketch(load.Sketch)
	if _, known := n.shapes[recorded.shape]; known {
		return recorded, nil
	}
	rows, err := findLoad(now, load.ID)
	if err != nil {
		return recorded, err
	}
	columns, err := rows.columns(schema)
	if err != nil {
		return recorded, err
	}
	if n.shapes[shapeOf(columns)] = columns; shapeOf(columns) == recorded.shape {
		return recorded, nil
	}
	return rows.sketch(columns)
}

// latest returns up to count loads that pass a test, newest first.
func (n *namesakes) latest(count int, now *segment.Snapshot, wanted func(earlierLoad) bool) []earlierLoad {
	var found []earlierLoad
	for i := len(n.standing) - 1; i >= 0 && len(found) < count; i-- {
		if e := n.loads[n.standing[i]]; now.SegmentOf(e.id) == nil {
			n.standing = slices.Delete(n.standing, i, i+1)
		} else if wanted(e) {
			found = append(found, e)
		}
	}
	return found
}

// current returns the loads that a file of this name can have grown from: the latest of the family
// and of the name. A rotated file may also arrive after the one that has taken over its first name.
func (n *namesakes) current(file string) (loads []earlierLoad) {
	name := family.Parse(file)
	positions := []int{n.newest, n.byName[name.Plain]}
	if name.Rotation != "" {
		positions = append(positions, n.unrotated[:]...)
	}
	for _, position := range positions {
		if position > 0 {
			loads = append(loads, n.loads[position-1])
		}
	}
	slices.SortFunc(loads, func(a, b earlierLoad) int { return cmp.Compare(b.id, a.id) })
	return slices.Compact(loads)
}

// resembling returns the loads whose sketches have rows of the file, likeliest first.
func (n *namesakes) resembling(ctx context.Context, in *input, wanted func(earlierLoad) bool) ([]earlierLoad, error) {
	found := map[uint64]bool{}
	for _, columns := range n.shapes {
		s := sampler{columns: columnsIn(columns, in.files)}
		if err := s.each(ctx, in.files, func(row uint64) { n.sketches.find(uint32(row), found) }); err != nil {
			return nil, err
		}
	}
	share := map[earlierLoad]float64{}
	for posting := range found {
		if e := n.loads[uint32(posting)]; wanted(e) {
			share[e] += 1 / float64(min(e.rows, sketchedRows))
		}
	}
	likeliest := slices.SortedFunc(maps.Keys(share), func(a, b earlierLoad) int {
		return cmp.Or(cmp.Compare(share[b], share[a]), cmp.Compare(b.id, a.id))
	})
	return likeliest[:min(len(likeliest), suspectedLoads)], nil
}
