package loader

import (
	"cmp"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/tablefs/internal/work"
)

const (
	// leastSharedBytes is the smallest block that repays the waking of other cores.
	leastSharedBytes = 128 << 10
	mostLanes        = 4
)

// forker is a block whose page can be read by several goroutines.
type forker interface {
	// fork returns a block, in place of spare, that serves only to read columns of the current page.
	fork(spare block) block
}

// lanes shares out the columns of a job. A file of one block has no other way to use more than one core.
type lanes struct {
	job     *job
	helpers []job // they have their own buffers for a column, and the job's encoders
	order   []int // of the columns: the slowest first, so that the lanes end together
	took    []time.Duration
}

func newLanes(j *job) lanes {
	l, columns := lanes{job: j}, len(j.chunks)
	if _, can := j.block.(forker); can && j.alone && j.Length >= leastSharedBytes {
		l.helpers = make([]job, max(min(work.Cores(), mostLanes, columns)-1, 0))
		l.order, l.took = make([]int, columns), make([]time.Duration, columns)
		for i := range l.order {
			l.order[i] = i
		}
	}
	return l
}

// eachColumn calls do once for every column, with the job or a stand-in for it.
func (l *lanes) eachColumn(do func(j *job, column int)) error {
	j := l.job
	if len(l.helpers) == 0 {
		for column := range j.chunks {
			do(j, column)
		}
		return nil
	}
	var next atomic.Int64
	run := func(lane *job) error {
		for i := int(next.Add(1)) - 1; i < len(l.order); i = int(next.Add(1)) - 1 {
			began := time.Now()
			do(lane, l.order[i])
			l.took[l.order[i]] = time.Since(began)
		}
		return nil
	}
	var others errgroup.Group
	for i := range l.helpers {
		h := &l.helpers[i]
		h.blocklet, h.number, h.encoders = j.blocklet, j.number, j.encoders
		h.block = j.block.(forker).fork(h.block)
		others.Go(func() error { return guard(run, h) })
	}
	err := cmp.Or(guard(run, j), others.Wait())
	slices.SortFunc(l.order, func(a, b int) int { return cmp.Compare(l.took[b], l.took[a]) })
	return err
}
