package views

import (
	"context"
	"errors"
	"os"
	"path"
	"strings"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/limits"
	"example.com/tablefs/segment"
	"example.com/tablefs/table"
	"example.com/tablefs/table/drop"
)

// withPrefix starts the name of a directory that sets reading properties.
const withPrefix = "with:"

// incomingDir takes dropped files, and lists those that wait for a rename.
type incomingDir struct {
	table *table.Table
	// prefix is the path below incoming/, with a final slash. Waiting files are kept under it.
	prefix string
	with   drop.Properties
}

func (d *tableDir) incoming(context.Context) (Node, error) { return &incomingDir{table: d.table}, nil }

func (d *incomingDir) Attr() Attr {
	return Attr{Mode: writableDir, ModTime: d.table.Created(), Stable: true}
}

func (d *incomingDir) Lookup(_ context.Context, name string) (Node, error) {
	if text, found := strings.CutPrefix(name, withPrefix); found && d.prefix == "" {
		with, err := drop.ParseProperties(strings.ReplaceAll(text, "%2F", "/"))
		if err != nil {
			return nil, err
		}
		return &incomingDir{table: d.table, prefix: name + "/", with: with}, nil
	}
	kept, err := d.find(name)
	if err != nil {
		return nil, err
	}
	return &waitingFile{newKeptFile(d.table, kept, writableFile), d}, nil
}

func (d *incomingDir) find(name string) (segment.Kept, error) {
	return d.table.Files().FindKept(segment.AreaWaiting, d.prefix+name)
}

func (d *incomingDir) List(context.Context) ([]Entry, error) {
	waiting, err := d.table.Files().Kept(segment.AreaWaiting)
	var listing []Entry
	listed := map[string]bool{}
	for _, kept := range waiting {
		below, isBelow := strings.CutPrefix(kept.Name, d.prefix)
		if name, _, isDir := strings.Cut(below, "/"); isBelow && !listed[name] {
			listing, listed[name] = append(listing, Entry{Name: name, IsDir: isDir}), true
		}
	}
	return listing, err
}

func (d *incomingDir) Create(ctx context.Context, name string, options WriteOptions) (Sink, error) {
	to, err := d.destination(ctx, name)
	if err != nil {
		return nil, err
	}
	if options.Hold || !drop.Loads(name) {
		return asSink(to.BeginWaiting(d.prefix + name))
	}
	return asSink(to.Begin(name))
}

func asSink(d *drop.Drop, err error) (Sink, error) {
	if err != nil {
		return nil, err
	}
	return d, nil
}

func (d *incomingDir) destination(ctx context.Context, name string) (drop.Destination, error) {
	if len(name) > limits.FileNameBytes {
		return drop.Destination{}, fault.TooLarge.Errorf("a file's name has %d bytes; the limit is %d", len(name), limits.FileNameBytes)
	}
	uid := uint32(os.Getuid())
	if caller, found := CallerOf(ctx); found {
		uid = caller.UID
	}
	return d.table.Destination(uid, d.with)
}

func (d *incomingDir) Unlink(ctx context.Context, name string) error {
	kept, err := d.find(name)
	if err != nil {
		return err
	}
	return d.table.Files().RemoveKept(ctx, kept)
}

func (d *incomingDir) Rmdir(_ context.Context, name string) error {
	return fault.Denied.Errorf("%q cannot be removed; it is listed only while files wait in it", name)
}

func (d *incomingDir) Rename(ctx context.Context, name string, to Dir, newName string) error {
	kept, err := d.find(name)
	if err != nil {
		return err
	}
	return moveKept(ctx, d.table, kept, to, newName)
}

// moveKept gives a waiting or rejected file a name in incoming/, under which it
// loads or waits like a new one.
func moveKept(ctx context.Context, from *table.Table, kept segment.Kept, to Dir, name string) error {
	incoming, isIncoming := to.(*incomingDir)
	if !isIncoming || !incoming.table.Is(from) {
		return fault.Denied.Errorf("%q can be moved only into its own table's incoming/; copy it instead", kept.Name)
	}
	destination, err := incoming.destination(ctx, name)
	if err != nil {
		return err
	}
	if drop.Loads(name) {
		if kept.Area == segment.AreaRejected && name == kept.Name {
			// The number that keeps rejected files apart must not hide a name sent again.
			name = path.Base(kept.File)
		}
		return destination.LoadKept(ctx, kept, name)
	}
	_, err = from.Files().RenameKept(ctx, kept, incoming.prefix+name)
	return err
}

// waitingFile can be written again, which is how an upload resumes.
type waitingFile struct {
	*keptFile
	dir *incomingDir
}

func (f *waitingFile) Rewrite(ctx context.Context, options WriteOptions) (Sink, error) {
	to, err := f.dir.destination(ctx, strings.TrimPrefix(f.kept.Name, f.dir.prefix))
	if err != nil {
		return nil, err
	}
	d, err := to.BeginWaiting(f.kept.Name)
	if err != nil || !options.Keep {
		return asSink(d, err)
	}
	if err := d.Resume(f.kept); err != nil {
		return nil, errors.Join(err, d.Abort(ctx, err))
	}
	return d, nil
}
