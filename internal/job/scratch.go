package job

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"example.com/tablefs/internal/access"
	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/scratch"
)

// The disk's free space is looked at again after so much growth, or so much time.
const lookAfterBytes, lookAfter = 8 << 20, time.Second

// usage is scratch space and the descriptors that it takes.
type usage struct{ bytes, files int64 }

// scratchFile charges its job as it grows.
type scratchFile struct {
	disk.File
	job    *Job
	close  func() error // once, since the board closes the files of a job that it ends
	shared bool         // it counts against the limit for queries
	size   int64        // guarded by the board's lock
}

// CreateScratch is the scratch.Create of a query. When queries have taken all that they may,
// the largest of the user who has the most is ended, which may be this one.
func (j *Job) CreateScratch() (disk.File, error) {
	create := j.board.Create
	if create == nil {
		create = scratch.InTempDir
	}
	return j.open(create, true)
}

// Counting returns a scratch.Create that has no limit, for a load. A nil job counts nothing.
func (j *Job) Counting(create scratch.Create) scratch.Create {
	if j == nil {
		return create
	}
	return func() (disk.File, error) { return j.open(create, false) }
}

func (j *Job) open(create scratch.Create, shared bool) (disk.File, error) {
	j.list.Do(j.enter) // so that it can be seen and ended
	file, err := create()
	if err != nil {
		return nil, err
	}
	f := &scratchFile{File: file, job: j, close: sync.OnceValue(file.Close), shared: shared}
	if err := f.growTo(0); err != nil {
		disk.Release(f)
		return nil, err
	}
	return f, nil
}

func (f *scratchFile) WriteAt(data []byte, offset int64) (int, error) {
	if err := f.growTo(offset + int64(len(data))); err != nil {
		return 0, err
	}
	return f.File.WriteAt(data, offset)
}

// ReadAt says why, if the file was closed because the job was ended.
func (f *scratchFile) ReadAt(dst []byte, offset int64) (int, error) {
	n, err := f.File.ReadAt(dst, offset)
	if err != nil {
		err = cmp.Or(f.job.Err(), err)
	}
	return n, err
}

func (f *scratchFile) growTo(size int64) error {
	j, b := f.job, f.job.board
	var freed []*scratchFile
	defer func() { closeAll(freed) }()
	b.mu.Lock()
	defer b.mu.Unlock()
	if j.Err() != nil {
		return j.Err()
	}
	more := usage{bytes: max(size-f.size, 0)}
	if !j.files[f] {
		if more.files = 1; j.files == nil {
			j.files = map[*scratchFile]bool{}
		}
		j.files[f] = true
	}
	b.charge(f, more)
	for f.shared && j.Err() == nil {
		measure, cause := b.excess()
		if cause == nil {
			break
		}
		victim := b.greediest(j, measure)
		victim.end(cause)
		freed = append(freed, b.dismiss(victim)...)
	}
	return j.Err()
}

func (f *scratchFile) Close() error {
	b := f.job.board
	b.mu.Lock()
	b.forget(f)
	b.mu.Unlock()
	return f.close()
}

func closeAll(files []*scratchFile) {
	for _, f := range files {
		_ = f.close() // nothing in it is needed
	}
}

// These need b.mu.

func (b *Board) charge(f *scratchFile, more usage) {
	f.size += more.bytes
	if f.job.Scratch.Add(more.bytes); f.shared {
		b.held, b.grown = usage{b.held.bytes + more.bytes, b.held.files + more.files}, b.grown+max(more.bytes, 0)
	}
}

func (b *Board) forget(f *scratchFile) {
	if f.job.files[f] {
		delete(f.job.files, f)
		b.charge(f, usage{-f.size, -1})
	}
}

// dismiss takes a job that has ended off the board, and returns its files, which are yet to be closed.
func (b *Board) dismiss(j *Job) []*scratchFile {
	files := slices.Collect(maps.Keys(j.files))
	for _, f := range files {
		b.forget(f)
	}
	delete(b.listed, j.ID)
	return files
}

// excess says which limit queries are past, if any, and how much of that a file takes.
func (b *Board) excess() (measure func(*scratchFile) int64, cause error) {
	if b.grown >= lookAfterBytes || time.Since(b.looked) >= lookAfter {
		b.allowed, b.grown, b.looked = b.allowance(), 0, time.Now()
	}
	if b.held.bytes > b.allowed {
		return func(f *scratchFile) int64 { return f.size }, fault.OverQuota.Errorf(
			"the query was ended because queries may keep only %s on the disk together (--scratch), and it had the most; "+
				"narrow it, or close results that are not being read", humanize.IBytes(uint64(b.allowed)))
	}
	if most := int64(disk.Descriptors() / 2); b.held.files > most {
		return func(*scratchFile) int64 { return 1 }, fault.OverQuota.Errorf(
			"the query was ended because queries may keep only %d scratch files together, which is half of ulimit -n; "+
				"close results that are not being read", most)
	}
	return nil, nil
}

// allowance leaves some of the disk to loads whatever the limit is. A disk that cannot be measured reports its own end.
func (b *Board) allowance() int64 {
	room := int64(math.MaxInt64)
	if b.Space != nil {
		if space, err := b.Space(); err == nil {
			room = int64(space.Free) + b.held.bytes
		}
	}
	if b.Scratch == nil {
		return room / 2
	}
	return min(*b.Scratch, room-room/10)
}

// greediest never picks one of the owner's jobs for a guest's sake. Of two that are equal it picks the later.
func (b *Board) greediest(asking *Job, measure func(*scratchFile) int64) *Job {
	byJob, byUser := map[*Job]int64{asking: 0}, map[uint32]int64{}
	for _, j := range b.listed {
		for f := range j.files {
			if f.shared && (access.IsOwner(asking.User) || !access.IsOwner(j.User)) {
				byJob[j] += measure(f)
				byUser[j.User] += measure(f)
			}
		}
	}
	return slices.MaxFunc(slices.Collect(maps.Keys(byJob)), func(x, y *Job) int {
		return cmp.Or(cmp.Compare(byUser[x.User], byUser[y.User]), cmp.Compare(byJob[x], byJob[y]), cmp.Compare(x.ID, y.ID))
	})
}
