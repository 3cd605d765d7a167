package query

import (
	"cmp"
	"context"
	"io"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"example.com/tablefs/format"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/index"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/internal/scratch"
	"example.com/tablefs/internal/work"
	"example.com/tablefs/query/exec"
	"example.com/tablefs/query/plan"
	"example.com/tablefs/query/scan"
)

// A temporary file is read once or twice, so it is not worth compressing.
var temporaryOptions = format.Options{Codec: format.Uncompressed, NoDictionary: true}

const (
	temporaryBlockletRows, temporaryBlockletBytes = 1 << 16, 2 << 20
	// temporaryChunkBytes is the least that is worth a chunk, so the blocklets of a wide result are larger.
	temporaryChunkBytes = 800
	// So much of the memory limit is needed for each blocklet of a result and each of its chunks, to find them by.
	blockletShare, chunkShare = 1 << 10, 24
	// Once the files of a result have so many columns together, each must have several times the blocklets before it.
	manyColumns = 5000
	// A reader who has caught up with a query looks for more rows at these intervals.
	firstLook, slowestLook = 20 * time.Millisecond, time.Second
)

// temporary is the result of a query that runs in the background. Workers write blocklets as they finish
// them, each with rows of one part of the stream. Those of the earliest parts can be read before the end.
type temporary struct {
	*execution
	columns []plan.Column
	workers []blockletBuilder
	content *scratch.Stream
	cancel  context.CancelFunc
	done    chan struct{}
	err     error // set before done is closed
	look    time.Duration
	wanted  atomic.Bool // a reader is waiting

	mu        sync.Mutex
	seat      *work.Seat
	writer    *format.Writer // of the last file in content
	start     int64          // of that file
	writing   []int          // the part of each of its blocklets
	written   []rankedBlocklet
	entries   *scratch.File // of the writer
	blocklets int64
	files     int
	first     int // the earliest part that has not ended
	ended     map[int]bool
}

type rankedBlocklet struct {
	index.Blocklet
	part int
}

// store starts the query, and opens its result.
func (e *execution) store() *scan.Run {
	t := &temporary{execution: e, columns: plan.Assigned(e.outputs), done: make(chan struct{}), look: firstLook, entries: new(scratch.File)}
	t.content = scratch.NewStream(e.env.Scratch, &resultRoom{memory.Allowance{Share: e.budget.Spare, Free: smallResult}}, scratch.ForScans)
	ctx, cancel := context.WithCancel(context.Background())
	t.cancel = cancel
	go func() {
		defer close(t.done)
		t.err = e.job.Do(ctx, func(ctx context.Context) error { return e.consume(ctx, t.begin) })
		if t.workers = nil; t.err != nil {
			t.content.Close() // at once, since the cause may be a full disk
		}
	}()
	schema := make(types.Schema, len(t.columns))
	for i, column := range t.columns {
		schema[i] = column.Column
	}
	return scan.Stored(schema, t)
}

func (t *temporary) begin(seat *work.Seat) exec.Sink {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.content.Reset()
	t.seat, t.workers, t.first, t.ended = seat, make([]blockletBuilder, work.Cores()), 0, map[int]bool{}
	t.written, t.blocklets, t.files = nil, 0, 0
	t.startFile()
	return exec.Sink{Take: t.add, End: t.endPart}
}

func (t *temporary) add(ctx context.Context, worker, part int, batch *vector.Batch) error {
	b := &t.workers[worker]
	return b.pieces.EachOf(ctx, t.columns, batch, func(piece *vector.Batch) error {
		if b.add(t.columns, piece); b.rows >= temporaryBlockletRows || b.bytes >= max(temporaryBlockletBytes, temporaryChunkBytes*len(t.columns)) || t.wanted.Load() && t.isFirst(part) {
			return t.flush(b, part)
		}
		return nil
	})
}

func (t *temporary) isFirst(part int) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return part == t.first && t.wanted.Swap(false)
}

func (t *temporary) endPart(ctx context.Context, worker, part int) error {
	defer work.Shed(ctx, &t.workers[worker])
	if err := t.flush(&t.workers[worker], part); err != nil {
		return err
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	for t.ended[part] = true; t.ended[t.first]; t.first++ {
		delete(t.ended, t.first)
	}
	return nil
}

func (t *temporary) flush(b *blockletBuilder, part int) error {
	if b.rows == 0 {
		return nil
	}
	rows, chunks := b.finish()
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.blocklets++; t.blocklets > t.budget.Limit()/int64(blockletShare+chunkShare*len(chunks)) {
		return fault.TooLarge.Errorf("the result has more rows than can be kept track of within --memory; narrow the query, or raise that limit")
	}
	t.writing = append(t.writing, part)
	return t.writer.WriteBlocklet(rows, chunks)
}

// startFile needs t.mu.
func (t *temporary) startFile() {
	t.entries.Close()
	t.entries, t.start, t.writing = &scratch.File{Create: t.env.Scratch}, t.content.Size(), t.writing[:0]
	t.writer = format.NewWriter(t.content, temporaryOptions)
	t.writer.Spill = t.entries
}

// endFile needs t.mu.
func (t *temporary) endFile(cache *memory.Cache) error {
	if len(t.writing) == 0 {
		return nil
	}
	footer, err := t.writer.Close(nil)
	if err != nil {
		return err
	}
	file, err := format.Open("the temporary file of a query", io.NewSectionReader(t.content, t.start, t.writer.Size()), footer, cache)
	for number, part := range t.writing {
		t.written = append(t.written, rankedBlocklet{index.Blocklet{File: file, Number: number}, part})
	}
	t.files++
	t.startFile()
	return err
}

// More implements scan.Result. A caller who gives up leaves the query running, since an interrupted call is usually repeated.
func (t *temporary) More(ctx context.Context, soon bool) (blocklets []index.Blocklet, last bool, err error) {
	for len(blocklets) == 0 && !last && err == nil {
		var look <-chan time.Time
		if soon {
			look, t.look = time.After(t.look), min(2*t.look, slowestLook)
		}
		select {
		case <-ctx.Done():
			return nil, false, context.Cause(ctx)
		case <-look:
		case <-t.done:
			if last = true; t.err != nil {
				return nil, false, t.err
			}
		}
		blocklets, err = t.take(last)
	}
	if err != nil { // the file may lack its footer
		t.cancel()
		<-t.done
		t.err = err
	}
	return blocklets, last && err == nil, err
}

// take returns the blocklets that no other can come before.
func (t *temporary) take(last bool) (blocklets []index.Blocklet, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !last && t.files*len(t.columns) >= manyColumns && int64(len(t.writing)) < max(t.blocklets*3/4, 20) {
		return nil, nil
	}
	isDue := func(part int) bool { return part <= t.first }
	due := slices.ContainsFunc(t.writing, isDue) || slices.ContainsFunc(t.written, func(b rankedBlocklet) bool { return isDue(b.part) })
	if t.wanted.Store(!due); !due || !last && !t.seat.Keep() {
		return nil, nil
	}
	cache := t.budget.Cache()
	if last && t.start+t.writer.Size() <= smallResult {
		cache = nil
	}
	if err := t.endFile(cache); err != nil {
		return nil, err
	}
	slices.SortStableFunc(t.written, func(a, b rankedBlocklet) int { return cmp.Compare(a.part, b.part) })
	for ; len(t.written) > 0 && isDue(t.written[0].part); t.written = t.written[1:] {
		blocklets = append(blocklets, t.written[0].Blocklet)
	}
	return blocklets, nil
}

// Close implements scan.Result.
func (t *temporary) Close() {
	t.cancel()
	<-t.done
	t.content.Close()
	t.entries.Close()
}

// resultRoom leaves half of the spare memory free, since a slow reader may keep a result for long.
type resultRoom struct{ memory.Allowance }

func (r *resultRoom) Cover(bytes int64) bool {
	if half := r.Share.Limit() / 2; bytes > r.Covered() {
		if !r.Share.TryReserve(half) {
			return false
		}
		defer r.Share.Release(half)
	}
	return r.Allowance.Cover(bytes)
}
