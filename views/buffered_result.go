package views

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"example.com/tablefs/query/result"
)

// bufferedResult is a result that is written whole before it can be read. Readers of Parquet look
// a path up half a dozen times, so the repeats of a query share one until it has been read through.
type bufferedResult struct {
	result.File
	unread *unreadResult
	users  atomic.Int32
	served atomic.Int64
	offer  sync.Once
}

// unreadResult holds a query's result that has been written and not yet read through.
type unreadResult struct {
	writing atomic.Int32 // calls that wait for a result to be written

	mu      sync.Mutex
	result  *bufferedResult
	written time.Time // of the first result only, so that a program that polls moves on
}

// open returns the held result, or else a new one.
func (u *unreadResult) open(create func() result.File) result.File {
	u.mu.Lock()
	defer u.mu.Unlock()
	r := u.result
	if r == nil {
		file := create()
		if !result.IsBuffered(file) {
			return file
		}
		r = &bufferedResult{File: file, unread: u}
	}
	r.users.Add(1)
	return r
}

// keep replaces the held result, by none if r is nil.
func (u *unreadResult) keep(r *bufferedResult) {
	if r != nil {
		r.users.Add(1)
	}
	u.mu.Lock()
	old := u.result
	if u.result = r; u.written.IsZero() {
		u.written = time.Now()
	}
	u.mu.Unlock()
	if old != nil {
		old.Close()
	}
}

func (u *unreadResult) since(t time.Time) bool {
	writing := u.writing.Load() > 0
	u.mu.Lock()
	defer u.mu.Unlock()
	return writing && u.written.IsZero() || u.result != nil && u.written.After(t)
}

func (r *bufferedResult) Size(ctx context.Context) (int64, error) {
	if _, known := r.KnownSize(); !known {
		r.unread.writing.Add(1)
		defer r.unread.writing.Add(-1)
	}
	size, err := r.File.Size(ctx)
	if err == nil {
		r.offer.Do(func() { r.unread.keep(r) })
	}
	return size, err
}

func (r *bufferedResult) Check(ctx context.Context) error {
	_, err := r.Size(ctx)
	return err
}

func (r *bufferedResult) ReadAt(ctx context.Context, dst []byte, offset int64) (int, error) {
	size, err := r.Size(ctx)
	if err != nil {
		return 0, err
	}
	n, err := r.File.ReadAt(ctx, dst, offset)
	if served := r.served.Add(int64(n)); served >= size && served-int64(n) < size {
		r.unread.keep(nil)
	}
	return n, err
}

func (r *bufferedResult) Close() {
	if r.users.Add(-1) == 0 {
		r.File.Close()
	}
}
