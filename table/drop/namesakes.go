package drop

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/zeebo/xxh3"

	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/access"
	"example.com/tablefs/loader"
	"example.com/tablefs/segment"
)

const (
	// rememberedFrom is how many loads a name needs for its index to be kept between drops.
	rememberedFrom = 16
	// suspectedLoads bounds the loads that are read because their sketch resembles a file.
	suspectedLoads = 16
)

// namesakes indexes the loads of one name that had rows, so that judging a file
// costs about the same after a million of them as after ten.
type namesakes struct {
	mu      sync.Mutex
	shape   uint32 // of the schema that the index was built for
	version uint64 // of the last load
	seen    uint64 // the last version of the table that was judged by it

	loads    []earlierLoad // oldest first; the fields below hold positions in it
	standing []int         // those not yet seen to have lost their rows
	byHash   map[[16]byte]int
	sizes    []int64 // sorted and distinct
	shapes   map[uint32]types.Schema
	sketches postings
}

// earlierLoad is a past load of the same name.
type earlierLoad struct {
	id          uint64
	bytes, rows int64
	grewInto    int // the load that carries on its rows, or 0
}

type namesakeKey struct {
	table  *segment.Table
	name   string
	sender uint32
}

// namesakes returns the index of a name, locked and up to date.
func (to Destination) namesakes(name string, now *segment.Snapshot, schema types.Schema) (*namesakes, error) {
	key := namesakeKey{to.Table, name, to.UID}
	n := &namesakes{shape: shapeOf(schema), seen: now.Version(), byHash: map[[16]byte]int{}, shapes: map[uint32]types.Schema{}}
	if known, found := to.Intake.indexes.Load(key); found && known.(*namesakes).shape == n.shape {
		if known.(*namesakes).outdated(to.Table, now) {
			to.Intake.indexes.Delete(key)
		} else {
			n = known.(*namesakes)
		}
	}
	n.mu.Lock()
	if err := n.catchUp(key, now, schema); err != nil {
		n.mu.Unlock()
		return nil, err
	}
	if len(n.loads) >= rememberedFrom {
		to.Intake.indexes.Store(key, n)
	}
	return n, nil
}

func (n *namesakes) catchUp(key namesakeKey, now *segment.Snapshot, schema types.Schema) error {
	if n.version > now.Version() {
		return segment.ErrConflict
	}
	var fresh []segment.Load
	for load, err := range key.table.LoadsNamed(key.name) {
		if err != nil {
			return err
		}
		if len(n.loads) > 0 && load.ID == n.loads[len(n.loads)-1].id {
			break
		}
		if load.Status == segment.Loaded && load.Rows > 0 && load.Version <= now.Version() {
			fresh = append(fresh, load)
		}
	}
	fresh, err := withoutForgotten(fresh, key.table, now)
	if err != nil {
		return err
	}
	for _, load := range slices.Backward(fresh) {
		// A guest must neither replace other people's rows nor learn of them from a
		// verdict, but its own rows live on in a load that grew from them.
		if load.UID != key.sender && !access.IsOwner(key.sender) {
			if n.linkGrowth(load) {
				n.record(load)
			}
		} else if err := n.add(load, now, schema); err != nil {
			return err
		}
	}
	return nil
}

func (n *namesakes) add(load segment.Load, now *segment.Snapshot, schema types.Schema) error {
	position := len(n.loads)
	if stored := now.SegmentOf(load.ID); stored != nil {
		s, err := n.sketchUnder(schema, load, stored)
		if err != nil {
			return err
		}
		n.sketches.add(position, s.rows)
		n.standing = append(n.standing, position)
	}
	n.linkGrowth(load)
	if i, found := slices.BinarySearch(n.sizes, load.Bytes); !found {
		n.sizes = slices.Insert(n.sizes, i, load.Bytes)
	}
	n.byHash[load.Hash] = position
	n.record(load)
	return nil
}

func (n *namesakes) record(load segment.Load) {
	n.loads, n.version = append(n.loads, earlierLoad{id: load.ID, bytes: load.Bytes, rows: load.Rows}), load.Version
}

// linkGrowth points the load that this one grew from, if it is in the index, at the next position.
func (n *namesakes) linkGrowth(load segment.Load) bool {
	id, grew := load.Replaces, load.Extra == grewMark
	i, found := slices.BinarySearchFunc(n.loads, id, func(e earlierLoad, id uint64) int { return cmp.Compare(e.id, id) })
	if grew && found {
		n.loads[i].grewInto = len(n.loads)
	}
	return grew && found
}

// sketchUnder returns the recorded sketch, or a new one if a column has been widened since.
func (n *namesakes) sketchUnder(schema types.Schema, load segment.Load, stored *segment.Segment) (sketch, error) {
	recorded := decodeSketch(load.Sketch)
	if _, known := n.shapes[recorded.shape]; known {
		return recorded, nil
	}
	rows, err := findLoad(stored, load.ID)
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

// longestStart finds the largest earlier file with which this one begins,
// reading it once however many there are.
func (n *namesakes) longestStart(in *input) (longest *earlierLoad, err error) {
	file, err := loader.Content(in.name, in.source, in.result.Bytes)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // it was only read
	content := bufio.NewReaderSize(file, 64<<10)
	hasher := xxh3.New()
	var hashed int64
	for _, size := range n.sizes {
		if size > in.result.ContentBytes {
			break
		}
		for hashed < size {
			part, err := content.Peek(int(min(size-hashed, int64(content.Size()))))
			if err != nil {
				return nil, fmt.Errorf("cannot compare %q with earlier files of its name: %w", in.name, err)
			}
			_, _ = hasher.Write(part) // neither call can fail
			_, _ = content.Discard(len(part))
			hashed += int64(len(part))
		}
		if i, found := n.byHash[hasher.Sum128().Bytes()]; found {
			longest = &n.loads[i]
		}
	}
	return longest, nil
}

// resembling returns the loads whose sketches have rows of the file, likeliest first.
func (n *namesakes) resembling(ctx context.Context, in *input, wanted func(earlierLoad) bool) ([]earlierLoad, error) {
	found := map[uint64]bool{}
	for _, columns := range n.shapes {
		s := sampler{columns: columnsIn(columns, in.files), oneIn: 1}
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
