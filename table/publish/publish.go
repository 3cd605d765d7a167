package publish

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"time"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/segment"
	"example.com/tablefs/segment/history"
	"example.com/tablefs/table/publish/delta"
	"example.com/tablefs/table/publish/destination"
)

// The defaults of Options.
const (
	DefaultRetain    = 7 * 24 * time.Hour
	DefaultFileBytes = 128 << 20
	DefaultInterval  = 10 * time.Second
)

// Options steer a publish. The zero value is the default.
type Options struct {
	// Retain is for how long replaced files and old log entries stay, for queries that
	// are still running. 0 means DefaultRetain; a negative value deletes them at once.
	Retain time.Duration
	// FileBytes is roughly the size of the largest data files; 0 means DefaultFileBytes.
	FileBytes int64
	// Interval is the least time between two publishes while following; 0 means DefaultInterval.
	Interval time.Duration
	// Rewind lets a store that was restored from a backup replace the newer rows of its copy.
	Rewind bool
}

// Result says what a publish did.
type Result struct {
	Version      uint64 // of the table, as the copy now shows it
	DeltaVersion int64
	Committed    bool // false if the copy was in step already

	FilesWritten, RowsWritten, BytesWritten int64
	FilesRemoved                            int64 // from the Delta table
	FilesDeleted                            int64 // from the destination
}

// What the log records of the source.
const (
	tableKey   = "tablefs.table" // in the configuration
	versionKey = "version"       // in each commit's parameters
	stateKey   = "state"
	lineageKey = "lineage"
)

type publisher struct {
	table   *segment.Table
	place   destination.Destination
	options Options
	now     func() time.Time
	swept   time.Time
}

func newPublisher(store *segment.Store, table *segment.Table, place destination.Destination, options Options) *publisher {
	options.Retain = max(cmp.Or(options.Retain, DefaultRetain), 0)
	options.FileBytes = cmp.Or(max(options.FileBytes, 0), DefaultFileBytes)
	options.Interval = cmp.Or(max(options.Interval, 0), DefaultInterval)
	return &publisher{table: table, place: place, options: options, now: store.Now}
}

// Once brings the copy up to the table's latest version, in one commit. It may be
// interrupted at any point, and may run beside other publishers of the same table.
func Once(ctx context.Context, store *segment.Store, table *segment.Table, place destination.Destination, options Options) (Result, error) {
	return newPublisher(store, table, place, options).publish(ctx)
}

func (p *publisher) publish(ctx context.Context) (r Result, err error) {
	log, err := p.converge(ctx, &r)
	if err == nil {
		err = p.finish(ctx, log, &r)
	}
	if err != nil {
		return r, fmt.Errorf("cannot publish table %q to %s: %w", p.table.Name(), p.place.URI(""), err)
	}
	return r, nil
}

// converge commits until the copy shows a version that is no older than the call.
func (p *publisher) converge(ctx context.Context, r *Result) (*delta.Log, error) {
	if err := p.table.Settle(ctx); err != nil {
		return nil, err
	}
	// The log is read before the snapshot is taken, so only a restored store can be behind it.
	log, err := p.read(ctx)
	if err != nil {
		return nil, err
	}
	for {
		version, err := p.advance(ctx, log, r)
		lost := errors.Is(err, errLostRace)
		if err != nil && !lost {
			return nil, err
		}
		tried := log.Version + 1
		if lost || r.Committed {
			if log, err = p.read(ctx); err != nil {
				return nil, err
			}
		}
		if lost && log.Version < tried {
			return nil, fault.Damaged.Errorf("version %d of its Delta log exists but is not listed", tried)
		}
		// A commit counts for nothing if others made that version, and trimmed it away, meanwhile.
		if !lost && publishedVersion(log) >= version {
			return log, nil
		}
	}
}

var errLostRace = errors.New("another publisher committed first")

func publishedVersion(log *delta.Log) uint64 {
	version, _ := strconv.ParseUint(log.Latest.Parameters[versionKey], 10, 64)
	return version
}

// read returns the log of a destination that is empty or holds this table's copy.
func (p *publisher) read(ctx context.Context) (*delta.Log, error) {
	log, err := delta.Read(ctx, p.place)
	if err == nil && !log.Exists() {
		if err = p.requireEmpty(ctx); errors.Is(err, fault.NotEmpty) {
			// The files may be those of a first commit that was made just now.
			if again, failure := delta.Read(ctx, p.place); failure == nil && again.Exists() {
				log, err = again, nil
			}
		}
	}
	if err == nil && log.Exists() && log.Metadata.Configuration[tableKey] != p.table.Key() {
		err = fault.Exists.Errorf("it holds the copy of another table, named %q when last published; publish to an empty place", log.Metadata.Name)
	}
	return log, err
}

// requireEmpty allows the files of a first publish that is running or was interrupted.
func (p *publisher) requireEmpty(ctx context.Context) error {
	objects, err := p.place.List(ctx, "")
	for _, object := range objects {
		if _, ours := dataVersion(object.Name); !ours {
			return fault.NotEmpty.Errorf("it holds other files, such as %q; publish to an empty place", object.Name)
		}
	}
	return err
}

// advance commits the difference between a log and the table as it is now, if there is any.
func (p *publisher) advance(ctx context.Context, log *delta.Log, r *Result) (version uint64, err error) {
	snapshot, err := p.snapshot()
	if err != nil {
		return 0, err
	}
	defer snapshot.Close()
	version = snapshot.Version()
	if err := p.requireDescent(log, snapshot); err != nil {
		return 0, err
	}
	c, err := p.prepare(ctx, log, snapshot)
	if err != nil || c == nil {
		return version, err
	}
	if err = log.Commit(ctx, c.info, c.actions); errors.Is(err, fs.ErrExist) {
		return version, errLostRace
	} else if err == nil {
		c.count(r)
	}
	return version, err
}

// requireDescent refuses a table that never had the copy's version, since the copy may be all that is left of it.
func (p *publisher) requireDescent(log *delta.Log, snapshot *segment.Snapshot) error {
	if !log.Exists() || p.options.Rewind {
		return nil
	}
	if descends, err := history.Descends(snapshot.History(), log.Latest.Parameters[lineageKey]); err != nil || descends {
		return err
	}
	return fault.Invalid.Errorf("the copy shows a version %d that is not in the history of the table, now at version %d, as if the store was restored from a backup; "+
		"publish to an empty place, or use --rewind to give up the rows that only the copy has", publishedVersion(log), snapshot.Version())
}

func (p *publisher) snapshot() (*segment.Snapshot, error) {
	if err := p.table.RequireListed(); err != nil {
		return nil, err
	}
	return p.table.Snapshot()
}
