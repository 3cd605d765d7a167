package drops

import (
	"context"
	"errors"
	"math"
	"path"
	"strconv"
	"strings"

	"example.com/tablefs/internal/access"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/job"
	"example.com/tablefs/internal/limits"
	"example.com/tablefs/table/drop"
	"example.com/tablefs/table/engine"
	"example.com/tablefs/views/vfs"
)

const (
	// WithPrefix starts the name of a directory that sets reading properties.
	WithPrefix = "with:"
	// overwritePrefix keeps the files that wait in overwrite/ apart from those in incoming/.
	overwritePrefix = "overwrite:/"

	allFiles = math.MaxInt
)

// incomingDir is incoming/, overwrite/ or a directory in them. It takes dropped
// files, and lists those that wait for a rename.
type incomingDir struct {
	table  *engine.Table
	shared *Shared
	// prefix starts the names under which its waiting files are kept.
	prefix string
	// below is the end of prefix that is also part of a loaded file's name.
	below      string
	with       drop.Properties
	overwrites bool
}

func (d *incomingDir) Attr() vfs.Attr {
	return vfs.Attr{Mode: vfs.WritableDir, ModTime: d.table.Created(), Stable: d.below == "", TakesCopies: true}
}

func (d *incomingDir) Lookup(ctx context.Context, name string) (vfs.Node, error) {
	if text, found := strings.CutPrefix(name, WithPrefix); found && d.below == "" && d.with == nil {
		with, err := drop.ParseProperties(strings.ReplaceAll(text, "%2F", "/"))
		if err != nil {
			return nil, err
		}
		sub := d.subdirectory(name)
		sub.below, sub.with = "", with
		return sub, nil
	}
	kept, err := d.find(ctx, name)
	if errors.Is(err, fault.NotFound) {
		sub, err := d.findSubdirectory(name)
		if err != nil {
			return nil, err
		}
		return sub, nil
	}
	if err != nil {
		return nil, err
	}
	return &waitingFile{newKeptFile(d.table, kept, vfs.WritableFile), d}, nil
}

func (d *incomingDir) find(ctx context.Context, name string) (engine.Kept, error) {
	kept, err := d.table.Files().Find(engine.AreaWaiting, d.prefix+name)
	if errors.Is(err, fault.NotFound) && drop.Ignored(name) {
		return d.table.Files().Find(engine.AreaRemoved, d.ignoredName(ctx, name))
	}
	return kept, err
}

// ignoredName is the name under which a lock file or the like is kept among the removed files.
// There it is in nobody's way and expires, but its maker can still find it. Each user has their own.
func (d *incomingDir) ignoredName(ctx context.Context, name string) string {
	return strconv.FormatUint(uint64(access.UserOf(ctx)), 10) + "/" + d.prefix + name
}

func (d *incomingDir) List(context.Context) ([]vfs.Entry, error) {
	waiting, err := d.waiting(allFiles)
	paths := d.shared.folders.under(d.table, d.prefix)
	for _, kept := range waiting {
		paths = append(paths, kept.Name)
	}
	var listing []vfs.Entry
	listed := map[string]bool{"": true}
	for _, full := range paths {
		below := full[len(d.prefix):]
		isBelow := d.overwrites || !strings.HasPrefix(full, overwritePrefix)
		if name, _, isDir := strings.Cut(below, "/"); isBelow && !listed[name] {
			listing, listed[name] = append(listing, vfs.Entry{Name: name, IsDir: isDir}), true
		}
	}
	return listing, err
}

func (d *incomingDir) Create(ctx context.Context, name string, options vfs.WriteOptions) (vfs.Sink, error) {
	to, err := d.destination(ctx, name)
	if err != nil {
		return nil, err
	}
	d.shared.folders.use(ctx, d)
	switch {
	case drop.Ignored(name):
		return asSink(to.BeginIgnored(d.ignoredName(ctx, name)))
	case options.Wait || !loadsAt(d.below+name):
		return asSink(to.BeginWaiting(d.prefix + name))
	}
	if err := d.claim(ctx, name); err != nil {
		return nil, err
	}
	if options.Append {
		return asSink(to.BeginAppending(d.below + name))
	}
	return asSink(to.Begin(d.below + name))
}

// claim asks whether the caller may load a single file here.
func (d *incomingDir) claim(ctx context.Context, name string) error {
	if !d.overwrites {
		return nil
	}
	return d.shared.overwrites.claim(ctx, d.table, name)
}

func asSink(d *drop.Drop, err error) (vfs.Loader, error) {
	if err != nil {
		return nil, err
	}
	return d, nil
}

func (d *incomingDir) destination(ctx context.Context, name string) (drop.Destination, error) {
	if len(name) > limits.FileNameBytes {
		return drop.Destination{}, fault.TooLarge.Errorf("a file's name has %d bytes; the limit is %d", len(name), limits.FileNameBytes)
	}
	to, err := d.table.Destination(access.UserOf(ctx), d.with)
	to.Overwrite, to.Sender = d.overwrites, job.OriginOf(ctx)
	return to, err
}

func (d *incomingDir) Unlink(ctx context.Context, name string) error {
	kept, err := d.find(ctx, name)
	if err != nil {
		return err
	}
	d.shared.folders.use(ctx, d)
	return d.table.Files().Remove(ctx, kept)
}

func (d *incomingDir) Rename(ctx context.Context, name string, to vfs.Dir, newName string) error {
	kept, err := d.find(ctx, name)
	if errors.Is(err, fault.NotFound) {
		sub, err := d.findSubdirectory(name)
		if err != nil {
			return err
		}
		return sub.loadAs(ctx, to, newName)
	}
	if err != nil {
		return err
	}
	d.shared.folders.use(ctx, d)
	return moveKept(ctx, d.table, kept, to, newName)
}

// moveKept gives a waiting or rejected file a name in incoming/, under which it
// loads or waits like a new one.
func moveKept(ctx context.Context, from *engine.Table, kept engine.Kept, to vfs.Dir, name string) error {
	incoming, isIncoming := to.(*incomingDir)
	if !isIncoming || !incoming.table.Is(from) {
		return fault.Denied.Errorf("%q can be moved only into its own table's incoming/ or overwrite/; copy it instead", kept.Name)
	}
	destination, err := incoming.destination(ctx, name)
	if err != nil {
		return err
	}
	incoming.shared.folders.use(ctx, incoming)
	if loaded := incoming.below + name; loadsAt(loaded) {
		if kept.Area == engine.AreaRejected && name == kept.Name {
			// The name that keeps rejected files apart must not hide a name sent again.
			if loaded = sentAs(kept); incoming.below != "" {
				loaded = incoming.below + path.Base(loaded)
			}
		}
		if err := incoming.claim(ctx, name); err != nil {
			return err
		}
		return destination.LoadKept(ctx, kept, loaded)
	}
	if drop.Ignored(name) {
		return from.Files().Ignore(ctx, kept, incoming.ignoredName(ctx, name))
	}
	_, err = from.Files().Rename(ctx, kept, incoming.prefix+name)
	return err
}

// waitingFile can be written again, which is how an upload resumes.
type waitingFile struct {
	*keptFile
	dir *incomingDir
}

func (f *waitingFile) Rewrite(ctx context.Context, options vfs.WriteOptions) (vfs.Sink, error) {
	to, err := f.dir.destination(ctx, path.Base(f.kept.Name))
	if err != nil {
		return nil, err
	}
	begin := to.BeginWaiting
	if f.kept.Area == engine.AreaRemoved {
		begin = to.BeginIgnored
	}
	d, err := begin(f.kept.Name)
	if err != nil || !options.Keep {
		return asSink(d, err)
	}
	if err := d.Resume(f.kept); err != nil {
		return nil, errors.Join(err, d.Abort(ctx, err))
	}
	return d, nil
}

func (d *incomingDir) Displaced(path string) bool { return !d.table.IsNamed(vfs.TopOf(path)) }
