package simdisk

import (
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"example.com/tablefs/internal/disk"
)

// Step describes an operation that is about to happen.
type Step struct {
	Number    int // counts the process's operations from 0
	Op, Path  string
	Allocates bool // it needs disk space
}

// Fault decides whether a step fails. Returning ErrKilled kills the process, and ErrStopped stops it.
type Fault func(Step) error

// KillAt kills the process at step n.
func KillAt(n int) Fault { return FailAt(n, 1, ErrKilled) }

// FailAt fails count steps in a row, starting with step n.
func FailAt(n, count int, err error) Fault {
	return func(s Step) error {
		if s.Number >= n && s.Number-n < count {
			return err
		}
		return nil
	}
}

// FullFrom makes the disk full from step n on.
func FullFrom(n int) Fault {
	return func(s Step) error {
		if s.Number >= n && s.Allocates {
			return syscall.ENOSPC
		}
		return nil
	}
}

// Process is one process's use of a Disk. It implements disk.FS.
type Process struct {
	disk    *Disk
	fault   Fault
	steps   int
	dead    bool
	stopped bool
	open    map[*file]bool
}

// Start returns a new process. fault may be nil; it runs with the disk locked.
func (d *Disk) Start(fault Fault) *Process {
	return &Process{disk: d, fault: fault, open: map[*file]bool{}}
}

// SetFault replaces the process's fault.
func (p *Process) SetFault(fault Fault) {
	p.disk.mu.Lock()
	defer p.disk.mu.Unlock()
	p.fault = fault
}

// Steps counts the operations so far.
func (p *Process) Steps() int {
	p.disk.mu.Lock()
	defer p.disk.mu.Unlock()
	return p.steps
}

// OpenFiles counts the files that are open.
func (p *Process) OpenFiles() int {
	p.disk.mu.Lock()
	defer p.disk.mu.Unlock()
	return len(p.open)
}

// Kill ends the process. What it wrote stays in the page cache, unsynced.
func (p *Process) Kill() {
	p.disk.mu.Lock()
	defer p.disk.mu.Unlock()
	p.die()
}

// Stop makes the process's operations block until Resume or Kill.
func (p *Process) Stop() { p.setStopped(true) }

// Resume lets a stopped process go on.
func (p *Process) Resume() { p.setStopped(false) }

func (p *Process) setStopped(stopped bool) {
	p.disk.mu.Lock()
	defer p.disk.mu.Unlock()
	p.stopped = stopped
	p.disk.changed.Broadcast()
}

// run waits while the process is stopped. The caller holds the disk's lock.
func (p *Process) run() {
	for p.stopped {
		p.disk.changed.Wait()
	}
}

func (p *Process) die() {
	p.dead, p.stopped = true, false
	p.disk.changed.Broadcast()
	for f := range p.open {
		f.close()
	}
}

// step counts an operation and applies the fault. The caller holds the disk's lock.
func (p *Process) step(op, path string, allocates bool) error {
	if p.run(); p.dead {
		return ErrKilled
	}
	p.steps++
	if p.fault == nil {
		return nil
	}
	err := p.fault(Step{p.steps - 1, op, path, allocates})
	if errors.Is(err, ErrKilled) {
		p.die()
	} else if errors.Is(err, ErrStopped) {
		p.stopped = true
		return p.step(op, path, allocates)
	}
	return err
}

// do runs one operation that has no effect if its step fails.
func (p *Process) do(op, path string, allocates bool, action func() error) error {
	p.disk.mu.Lock()
	defer p.disk.mu.Unlock()
	err := p.step(op, path, allocates)
	if err == nil {
		err = action()
	}
	return named(op, path, err)
}

func named(op, path string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: op, Path: path, Err: err}
}

// find returns nil if the path does not exist.
func (p *Process) find(path string) *inode {
	n := p.disk.root
	for name := range strings.SplitSeq(path, "/") {
		if name != "" && n != nil {
			n = n.entries[name]
		}
	}
	return n
}

// inDir runs an operation on a directory.
func (p *Process) inDir(op, path, dir string, allocates bool, action func(dir *inode) error) error {
	return p.do(op, path, allocates, func() error {
		n := p.find(dir)
		if n == nil || n.entries == nil {
			return syscall.ENOENT
		}
		return action(n)
	})
}

func (p *Process) Open(path string, mode disk.Mode) (disk.File, error) {
	var opened disk.File
	op, name := [...]string{disk.Read: "open", disk.Update: "open to write", disk.Create: "create", disk.Direct: "open to write"}[mode], filepath.Base(path)
	err := p.inDir(op, path, filepath.Dir(path), mode == disk.Create, func(dir *inode) error {
		n := dir.entries[name]
		switch {
		case mode != disk.Create && n == nil:
			return syscall.ENOENT
		case n == nil:
			n = newFile(nil)
			dir.entries[name] = n
		case mode == disk.Create:
			n.resize(0)
		}
		f := &file{process: p, inode: n, path: path, writable: mode != disk.Read}
		p.open[f], opened = true, f
		return nil
	})
	return opened, err
}

func (p *Process) Mkdir(path string) error {
	return p.inDir("mkdir", path, filepath.Dir(path), true, func(dir *inode) error {
		if p.find(path) != nil {
			return syscall.EEXIST
		}
		dir.entries[filepath.Base(path)] = newDir()
		return nil
	})
}

func (p *Process) MakePrivate(path string) error {
	return p.inDir("chmod", path, path, false, func(*inode) error { return nil })
}

func (p *Process) List(path string) (names []string, err error) {
	err = p.inDir("list", path, path, false, func(dir *inode) error {
		names = slices.Sorted(maps.Keys(dir.entries))
		return nil
	})
	return names, err
}

func (p *Process) Rename(from, to string) error {
	return p.inDir("rename", from, filepath.Dir(to), false, func(dir *inode) error {
		n := p.find(from)
		if n == nil {
			return syscall.ENOENT
		}
		delete(p.find(filepath.Dir(from)).entries, filepath.Base(from))
		dir.entries[filepath.Base(to)], n.renamed = n, true
		return nil
	})
}

func (p *Process) Remove(path string) error {
	return p.inDir("remove", path, filepath.Dir(path), false, func(dir *inode) error {
		switch n := p.find(path); {
		case n == nil:
			return syscall.ENOENT
		case len(n.entries) > 0:
			return syscall.ENOTEMPTY
		}
		delete(dir.entries, filepath.Base(path))
		return nil
	})
}

func (p *Process) SyncDir(path string) error {
	return p.inDir("sync directory", path, path, false, func(dir *inode) error {
		dir.syncedEntries = maps.Clone(dir.entries)
		return nil
	})
}

func (p *Process) Space(path string) (disk.Space, error) {
	return disk.Space{Total: 1 << 40, Free: 1 << 39}, p.inDir("statfs", path, path, false, func(*inode) error { return nil })
}

// Holder finds nobody, as for a process in another container.
func (p *Process) Holder(string, int64) (disk.Process, bool) { return disk.Process{}, false }

func (p *Process) Network(string) (disk.Network, error) { return disk.Local, nil }
