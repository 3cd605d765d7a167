package e2e

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"example.com/tablefs/fs/mounttest"
)

// traffic is 8 writers of numbered batches, and 8 readers, on one table.
type traffic struct {
	t   *testing.T
	dir string

	epoch                       atomic.Int64 // odd while the daemon is up, when nothing may fail
	next, drops, retries, reads atomic.Int64
	acknowledged                sync.Map
	ending, abandoned           atomic.Bool
	running                     sync.WaitGroup
}

func startTraffic(t *testing.T, dir string) *traffic {
	tr := &traffic{t: t, dir: dir}
	for range 8 {
		for _, step := range []func(){tr.write, tr.read} {
			tr.running.Go(func() {
				for !tr.ending.Load() {
					step()
					time.Sleep(20 * time.Millisecond)
				}
			})
		}
	}
	return tr
}

// finish lets each writer get its last batch through.
func (tr *traffic) finish() {
	tr.ending.Store(true)
	tr.running.Wait()
}

func (tr *traffic) abandon() {
	tr.abandoned.Store(true)
	tr.finish()
}

func (tr *traffic) awaitDrops(n int64) {
	goal := tr.drops.Load() + n
	mounttest.Eventually(tr.t, "more files have loaded", func() bool { return tr.drops.Load() >= goal || tr.t.Failed() })
}

// attempt fails the test if do fails with no kill to blame.
func (tr *traffic) attempt(do func() error) bool {
	epoch := tr.epoch.Load()
	err := do()
	if err != nil && epoch%2 == 1 && tr.epoch.Load() == epoch {
		log, _ := os.ReadFile(tr.dir + "/../_errors.log")
		tr.t.Errorf("with the daemon up: %v\n%s", err, log)
	}
	return err == nil
}

func (tr *traffic) write() {
	batch := tr.next.Add(1) - 1
	content := batchCSV(batch)
	for !tr.attempt(func() error { return tr.drop(batch, content) }) {
		if tr.abandoned.Load() || tr.t.Failed() {
			return
		}
		tr.retries.Add(1)
		time.Sleep(10 * time.Millisecond)
	}
	tr.acknowledged.Store(batch, true)
	tr.drops.Add(1)
}

// drop writes in pieces that end in mid-row, every third batch under a waiting name.
func (tr *traffic) drop(batch int64, content []byte) error {
	name := fmt.Sprintf("%s/incoming/%d.csv", tr.dir, batch)
	written := name
	if batch%3 == 0 {
		written += ".part"
	}
	file, err := os.Create(written)
	if err != nil {
		return err
	}
	for piece := range slices.Chunk(content, len(content)/3+1) {
		if _, err = file.Write(piece); err != nil {
			break
		}
	}
	if err = errors.Join(err, file.Close()); err != nil || written == name {
		return err
	}
	return os.Rename(written, name)
}

// read checks the latest batches, which are those that a kill can have touched.
func (tr *traffic) read() {
	from := max(tr.next.Load()-16, 0)
	want := tr.acknowledgedFrom(from)
	var rows []byte
	if tr.attempt(func() (err error) {
		rows, err = os.ReadFile(fmt.Sprintf("%s/query/batch>=%d/out.csv", tr.dir, from))
		return err
	}) {
		tr.reads.Add(1)
		if err := verifyBatches(rows, want); err != nil {
			tr.t.Errorf("a reader of %d bytes: %v", len(rows), err)
		}
	}
}

func (tr *traffic) acknowledgedFrom(from int64) (batches []int64) {
	for batch := from; batch < tr.next.Load(); batch++ {
		if _, ok := tr.acknowledged.Load(batch); ok {
			batches = append(batches, batch)
		}
	}
	return batches
}

const batchHeader = "batch,n,noise\n"

// batchCSV makes every 40th batch too large to live in the log.
func batchCSV(batch int64) []byte {
	random := rand.New(rand.NewPCG(2, uint64(batch)))
	rows := 1 + random.Int64N(60)
	if batch%40 == 7 {
		rows += 20_000
	}
	content := []byte(batchHeader)
	for n := range rows {
		content = append(strconv.AppendInt(content, batch, 10), ',')
		content = append(strconv.AppendInt(content, n, 10), ',')
		content = append(strconv.AppendInt(content, random.Int64N(1e18), 10), '\n')
	}
	return content
}

// verifyBatches checks that a result is whole batches, each once, among them those wanted.
func verifyBatches(result []byte, want []int64) error {
	rows, ok := bytes.CutPrefix(result, []byte(batchHeader))
	if !ok {
		return fmt.Errorf("no header in %.40q", result)
	}
	seen := map[int64]bool{}
	for len(rows) > 0 {
		first, _, _ := bytes.Cut(rows, []byte(","))
		batch, err := strconv.ParseInt(string(first), 10, 64)
		if rows, ok = bytes.CutPrefix(rows, batchCSV(batch)[len(batchHeader):]); err != nil || !ok {
			return fmt.Errorf("batch %.20q is not whole", first)
		}
		if seen[batch] {
			return fmt.Errorf("batch %d is there twice", batch)
		}
		seen[batch] = true
	}
	if i := slices.IndexFunc(want, func(batch int64) bool { return !seen[batch] }); i >= 0 {
		return fmt.Errorf("batch %d was acknowledged and is missing", want[i])
	}
	return nil
}
