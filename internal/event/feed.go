package event

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"example.com/tablefs/internal/access"
	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/fault"
)

const (
	// FeedName is the file in a store. At feedBytes it replaces the one before it.
	FeedName  = "events.jsonl"
	feedBytes = 512 << 10
)

// Entry is a line of a Feed. Like the log, it holds no values from rows.
type Entry struct {
	Time     time.Time `json:"time"`
	Event    string    `json:"event"`
	Table    string    `json:"table,omitempty"`
	File     string    `json:"file,omitempty"`
	Load     uint64    `json:"load,omitempty"`
	Rows     *int64    `json:"rows,omitempty"`
	BadRows  *int64    `json:"bad_rows,omitempty"`
	Bytes    *int64    `json:"bytes,omitempty"`
	UID      *uint32   `json:"uid,omitempty"`
	LastLoad time.Time `json:"last_load,omitzero"`
	Work     string    `json:"work,omitempty"`
	Kind     string    `json:"kind,omitempty"`
	Error    string    `json:"error,omitempty"`
}

// Feed is the latest events of a store, to which all of its processes add. Nothing
// relies on it, so it is not synced, and a line that cannot be written is lost. A nil Feed has none.
type Feed struct{ path string }

// FeedIn returns the feed of the store in a directory.
func FeedIn(dir string) *Feed { return &Feed{filepath.Join(dir, FeedName)} }

// Add writes a line, with the present time.
func (f *Feed) Add(e Entry) {
	if f == nil {
		return
	}
	file, err := os.OpenFile(f.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return
	}
	defer disk.Release(file)
	e.Time = time.Now().UTC()
	lines := json.NewEncoder(file)
	lines.SetEscapeHTML(false)
	_ = lines.Encode(e)
	// The lock keeps two who find it full from both moving a file aside.
	if info, err := file.Stat(); err == nil && info.Size() >= feedBytes && unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB) == nil {
		if named, err := os.Stat(f.path); err == nil && os.SameFile(info, named) {
			_ = os.Rename(f.path, f.path+".1")
		}
	}
}

// Failure adds one of background work. The table may be empty.
func (f *Feed) Failure(work, table string, err error) {
	e := Entry{Event: "failure", Work: work, Table: table, Kind: fault.Code(err)}
	if !fault.InRequest(err) {
		e.Error = err.Error()
	}
	f.Add(e)
}

// Follower reads a feed from its oldest line on. It must be closed.
type Follower struct {
	feed  *Feed
	user  uint32
	files []*followed // the latest two, oldest first
}

type followed struct {
	*os.File
	info fs.FileInfo
	read int64
}

// Follow returns a reader of the lines that a user may see.
func (f *Feed) Follow(user uint32) *Follower { return &Follower{feed: f, user: user} }

// WriteTo writes the lines that have come since the last call.
func (r *Follower) WriteTo(w io.Writer) (written int64, err error) {
	if r.feed == nil {
		return 0, nil
	}
	for _, path := range []string{r.feed.path + ".1", r.feed.path} {
		if err := r.find(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return 0, err
		}
	}
	for _, file := range r.files {
		lines := bufio.NewReader(io.NewSectionReader(file, file.read, math.MaxInt64-file.read))
		for {
			line, err := lines.ReadBytes('\n')
			if err == io.EOF {
				break
			}
			if err == nil && r.sees(line) {
				if _, err = w.Write(line); err == nil {
					written += int64(len(line))
				}
			}
			if err != nil {
				return written, err
			}
			file.read += int64(len(line))
		}
	}
	for ; len(r.files) > 2; r.files = r.files[1:] {
		disk.Release(r.files[0])
	}
	return written, nil
}

func (r *Follower) find(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	info, err := file.Stat()
	if err != nil || slices.ContainsFunc(r.files, func(known *followed) bool { return os.SameFile(known.info, info) }) {
		disk.Release(file)
		return err
	}
	r.files = append(r.files, &followed{File: file, info: info})
	return nil
}

// sees also leaves out a line that a crash or a full disk has torn.
func (r *Follower) sees(line []byte) bool {
	if access.IsOwner(r.user) {
		return json.Valid(line)
	}
	var e struct{ UID *uint32 }
	return json.Unmarshal(line, &e) == nil && e.UID != nil && *e.UID == r.user
}

// Close releases the follower's files.
func (r *Follower) Close() {
	for _, file := range r.files {
		disk.Release(file)
	}
}
