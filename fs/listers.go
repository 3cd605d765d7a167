package fs

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"example.com/tablefs/fs/writers"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/views/vfs"
)

const (
	// listingFor is how long after its last step a listing is taken to go on.
	listingFor = 5 * time.Second
	// The time that a listing gives a file's size halves with each file that it was too short for.
	showPatience, otherPatience, leastPatience = time.Second, 10 * time.Second, 50 * time.Millisecond
)

var (
	// These programs only show the sizes in a listing, and ask again for a file that they open.
	showingPrograms = []string{"ls", "dir", "vdir", "tree", "eza", "lsd", "mc", "smbd", "sftp-server", "sshd", "sshd-session"}
	// These go on to read the files, so the work is wanted.
	copyingPrograms = []string{"cp", "rsync", "tar", "bsdtar", "zip"}
)

var errSlowToList = fault.TimedOut.Errorf("this result takes too long to measure for a listing; open it, or ask for its size by name")

// listers keeps a process that lists a directory, and asks for the size of each
// entry, from running every query there to its end. Nothing tells when an SMB client has left.
type listers struct {
	mu    sync.Mutex
	byDir map[string]map[writers.ID]*lister
}

type lister struct {
	active   time.Time
	overruns int
}

// note leaves out the NFS server, whose clients would cut a file to the size that they were shown.
func (all *listers) note(r *request) {
	if r.byServer() {
		return
	}
	process := r.writer().ID()
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.byDir[r.path] == nil {
		all.byDir[r.path] = map[writers.ID]*lister{}
	}
	all.byDir[r.path][process] = &lister{active: time.Now()}
}

// patience is 0 unless the request is part of a listing. It counts the last one as having overrun, if it says so.
func (all *listers) patience(r *request, most time.Duration, overran bool) time.Duration {
	all.mu.Lock()
	defer all.mu.Unlock()
	listing := all.byDir[path.Dir(r.path)]
	if len(listing) == 0 || listing[r.writer().ID()] == nil {
		return 0
	}
	l := listing[r.writer().ID()]
	if l.active = time.Now().Add(most); overran {
		l.overruns++
	}
	return max(most>>l.overruns, leastPatience)
}

// size is File.Size, but may give up for a listing. Too large a size cuts no read short, and other programs get an error.
func (all *listers) size(r *request, file vfs.File) (size int64, exact bool, err error) {
	var patience time.Duration
	var shows bool
	if _, known := file.KnownSize(); !known && all.patience(r, 0, false) > 0 {
		switch program, _, _ := strings.Cut(r.thread.Name(), "["); {
		case slices.Contains(showingPrograms, program):
			shows, patience = true, all.patience(r, showPatience, false)
		case !slices.Contains(copyingPrograms, program) && !r.fs.options.ExactSize: // which measures for an open too
			patience = all.patience(r, otherPatience, false)
		}
	}
	if patience == 0 {
		size, err = file.Size(r)
		return size, true, err
	}
	ctx, cancel := context.WithTimeout(r, patience)
	defer cancel()
	size, err = file.Size(ctx)
	overran := err != nil && ctx.Err() == context.DeadlineExceeded
	switch all.patience(r, 0, overran); {
	case !overran:
		return size, true, err
	case shows:
		return placeholderSize, false, nil
	}
	return 0, false, errSlowToList
}

// expire reports whether any listing is left.
func (all *listers) expire(now time.Time) bool {
	all.mu.Lock()
	defer all.mu.Unlock()
	for dir, listing := range all.byDir {
		if maps.DeleteFunc(listing, func(_ writers.ID, l *lister) bool { return now.Sub(l.active) > listingFor }); len(listing) == 0 {
			delete(all.byDir, dir)
		}
	}
	return len(all.byDir) > 0
}
