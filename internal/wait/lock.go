package wait

import (
	"context"

	"example.com/tablefs/internal/disk"
)

// LockOn is the lock on a file or a directory, as a resource.
func LockOn(path, name string) Resource { return Resource{Name: name, Path: path, Claim: disk.TheLock} }

// WithLock runs do under a lock that is seldom contended.
func (w *Waiter) WithLock(ctx context.Context, lock Resource, do func() error) error {
	file, err := w.fsys.Open(lock.Path, disk.Read)
	if err != nil {
		return err
	}
	defer disk.Release(file)
	if err := w.Await(ctx, func() (*Obstacle, error) {
		if locked, err := file.TryLock(); locked || err != nil {
			return nil, err
		}
		return &Obstacle{Resource: lock}, nil
	}); err != nil {
		return err
	}
	w.Holding(lock, file)
	defer w.Released(lock)
	return do()
}

// Mutex is a lock on an open file that goroutines and processes take all the time.
// Polling for it would be slow and unfair, so its waiters queue, here and in the kernel.
type Mutex struct {
	waiter *Waiter
	lock   Resource
	file   disk.File
	token  chan struct{} // whoever has taken it may use the file's lock
}

// NewMutex takes an open file of the lock's path, which the caller closes.
func (w *Waiter) NewMutex(lock Resource, file disk.File) *Mutex {
	m := &Mutex{w, lock, file, make(chan struct{}, 1)}
	m.token <- struct{}{}
	return m
}

// Do runs do under the lock.
func (m *Mutex) Do(ctx context.Context, do func() error) error {
	if err := m.acquire(ctx); err != nil {
		return err
	}
	defer m.release()
	m.waiter.Holding(m.lock, m.file)
	defer m.waiter.Released(m.lock)
	return do()
}

func (m *Mutex) acquire(ctx context.Context) error {
	select {
	case <-m.token:
	default:
		if err := m.await(ctx, m.token); err != nil {
			return err
		}
	}
	locked, err := m.file.TryLock()
	if err != nil {
		m.release()
		return err
	} else if locked {
		return nil
	}
	return m.queue(ctx)
}

// queue leaves the kernel's wait, which nothing can interrupt, to a goroutine. If the
// caller gives up, that keeps the token until it is through, so there is never a second.
func (m *Mutex) queue(ctx context.Context) error {
	var failure error
	through, abandoned := make(chan struct{}), make(chan struct{})
	go func() {
		failure = m.file.Lock()
		select {
		case through <- struct{}{}:
		case <-abandoned:
			m.release()
		}
	}()
	if err := m.await(ctx, through); err != nil {
		close(abandoned)
		return err
	}
	if failure != nil {
		m.release()
	}
	return failure
}

func (m *Mutex) await(ctx context.Context, granted <-chan struct{}) error {
	obstacle := &Obstacle{Resource: m.lock, Pause: lookInterval, granted: granted}
	return m.waiter.Await(ctx, func() (*Obstacle, error) { return obstacle, nil })
}

func (m *Mutex) release() {
	m.file.Unlock()
	m.token <- struct{}{}
}
