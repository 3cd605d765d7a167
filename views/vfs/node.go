// Package vfs is the interfaces between a tree of files and the transport that serves it.
package vfs

import (
	"context"
	"io/fs"
	"time"

	"example.com/tablefs/internal/access"
)

// Tree is what a transport, such as FUSE, serves. Everything reachable from
// it is safe for concurrent use, and its errors carry a fault kind.
type Tree interface {
	Root() Dir
	// Report adds a failure to _errors.log. The transport calls it for each
	// error that a node returns, other than a missing name or a cancellation,
	// so nodes log only what they cannot return. path is relative to the root.
	Report(ctx context.Context, path string, err error)
	// Space describes the disk that holds the store.
	Space() (Space, error)
}

// Space is a disk's capacity in bytes.
type Space struct{ Total, Free uint64 }

// Node is a Dir or a File. What else it can do is told by the optional
// interfaces below; an operation that it lacks is refused as not permitted.
type Node interface {
	// Attr is cheap: it never runs a query.
	Attr() Attr
}

// Attr describes a node.
type Attr struct {
	// Mode holds the permission bits, and fs.ModeDir for a directory.
	Mode fs.FileMode
	// ModTime is the time of the last change; zero means the time of mounting.
	ModTime time.Time
	// Stable marks a directory whose name may be trusted for a second without
	// another Lookup: a table, its fixed subdirectories, a query step.
	Stable bool
	// TakesCopies marks a directory that is the target of cp -rp and rsync -a, which
	// fail unless they can set its mode and owner.
	TakesCopies bool
}

// Entry is one line of a listing.
type Entry struct {
	Name  string
	IsDir bool
}

// Dir is a directory. It can be kept for any length of time and is never
// closed, so it holds no snapshot: each Lookup sees the store as it is now.
type Dir interface {
	Node
	// Lookup finds a name, listed or not. It never runs a query. The caller
	// closes the result if it is a File.
	Lookup(ctx context.Context, name string) (Node, error)
	List(ctx context.Context) ([]Entry, error)
}

// File is one unchanging version of a file, fixed when it was looked up. The
// context of a call bounds that call only; work that outlives it, such as
// reading ahead, ends at Close.
type File interface {
	Node
	// KnownSize gives the size if that takes no query.
	KnownSize() (size int64, known bool)
	// Size waits for the true size.
	Size(ctx context.Context) (int64, error)
	// Check returns any error that reading would meet in the query or its values.
	// It is quick for a file that can fail only from damage.
	Check(ctx context.Context) error
	// ReadAt fills p unless the file ends first. At the end it may return
	// io.EOF or nil with the short count.
	ReadAt(ctx context.Context, p []byte, off int64) (int, error)
	// Close cancels the file's work and frees its snapshot. It is called once,
	// after every other call has returned.
	Close() error
}

// Follower is a File that grows. Its size is what has arrived so far, and
// ReadAt returns what there is. It may wait when that is nothing.
type Follower interface {
	File
	Follows()
}

// Creator is a Dir in which files can be made.
type Creator interface {
	Create(ctx context.Context, name string, options WriteOptions) (Sink, error)
}

// Rewriter is a File that can be opened for writing: a waiting file, or a
// definition such as schema.sql. The Sink outlives the File.
type Rewriter interface {
	Rewrite(ctx context.Context, options WriteOptions) (Sink, error)
}

// WriteOptions says how a file was opened for writing.
type WriteOptions struct {
	// Keep starts from the file's present bytes instead of from none.
	Keep bool
	// Wait makes the file wait for a rename even if its name would load.
	Wait bool
	// Append says that the writer means to add to the last file of the name, though that may have loaded and gone.
	Append bool
}

// Sink receives one file, which takes effect whole or not at all. Calls come
// one at a time, and the last is exactly one of Commit and Abort.
//
// Once WriteAt or Truncate has failed, the transport fails the writer's later
// calls itself and passes that error to Abort. A failed Prepare is not final:
// the file may only have been incomplete, and more writes can follow.
type Sink interface {
	// WriteAt takes all of p or fails, and does not keep p. It fails as soon
	// as the file is known to be bad, because shells ignore a failed close.
	WriteAt(ctx context.Context, p []byte, off int64) error
	// ReadAt reads back what was written.
	ReadAt(ctx context.Context, p []byte, off int64) (int, error)
	Truncate(ctx context.Context, size int64) error
	// Prepare is called when the writer has probably finished. It does all
	// that can fail and makes the outcome durable, but not visible. A later
	// WriteAt or Truncate undoes it. It is called again at each close that may
	// be the last, and for a file of no bytes too.
	Prepare(ctx context.Context) error
	// Withdraw undoes a Prepare, because the file has turned out to be still open.
	Withdraw(ctx context.Context) error
	// Commit makes the prepared file take effect.
	Commit(ctx context.Context) error
	// Abort undoes any Prepare and keeps the bytes as rejected, with the cause.
	Abort(ctx context.Context, cause error) error
}

// Loader is a Sink whose file adds rows to a table.
type Loader interface {
	Sink
	// RowEnds holds the bytes with which a row can end. It is empty unless the file is
	// lines of text that load at the commit, so that its start might pass for the whole.
	RowEnds() string
	// HeldBy names a process that keeps the file from loading, for listings.
	HeldBy(holder string)
}

// Appendable is a File whose writes take effect as they arrive, whatever
// their offset: stream and _sql.
type Appendable interface {
	Append(ctx context.Context) (Appender, error)
}

// Appender is one open Appendable. Several writers can share it, so it keeps
// their unfinished text apart. Calls come one at a time. After an error the
// transport fails every later write itself.
type Appender interface {
	// Write takes all of p or fails, and does not keep p.
	Write(ctx context.Context, writer uint64, p []byte) error
	// End says that a writer has finished; cleanly says that it was seen to. It
	// fails if that leaves text unused.
	End(ctx context.Context, writer uint64, cleanly bool) error
	// Close follows the End of every writer, unless there was an error.
	Close(ctx context.Context) error
}

// DirMaker is a Dir in which directories can be made.
type DirMaker interface {
	Mkdir(ctx context.Context, name string) (Dir, error)
}

// Remover is a Dir whose entries can be removed.
type Remover interface {
	Unlink(ctx context.Context, name string) error
	Rmdir(ctx context.Context, name string) error
}

// Renamer is a Dir whose entries can be moved, replacing any of the new name.
// A rename that loads files returns once they are committed.
type Renamer interface {
	Rename(ctx context.Context, name string, to Dir, newName string) error
}

// Sharer is a Tree that guests may use. The transport asks it before every
// request of theirs, and lists only the names that they may read.
type Sharer interface {
	// Permit judges an action by the context's Caller on a path below the root.
	Permit(ctx context.Context, role access.Role, action access.Action, path string) error
}

// Displaceable is a Dir of a table, which a statement can drop or rename while a transport keeps the Dir.
type Displaceable interface {
	// Displaced reports, cheaply, whether its path from the root no longer leads to it.
	Displaced(path string) bool
}

// Repeater is a File that can be read again on the same snapshot.
type Repeater interface {
	File
	// Repeat returns a File with the same bytes, which is closed on its own. It
	// runs the query anew, unless a result was written whole and not read through.
	Repeat() Repeater
	// Reopened reports whether readers of the format open it once for its index and
	// again for its rows, and so need the same snapshot both times.
	Reopened() bool
	// UnreadSince reports whether such a result is being written, or was finished after some time.
	UnreadSince(time.Time) bool
}

// Heir is a Tree that holds something in memory which must outlive a daemon that another replaces.
type Heir interface {
	// Bequeath returns what it has not returned before, or nothing.
	Bequeath() []byte
	Inherit([]byte)
}
