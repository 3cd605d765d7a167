package destination

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/fault"
)

// draftPrefix starts the name of a file still being written. Engines skip names that start with a dot.
const draftPrefix = ".tablefs-draft-"

// directory is a Destination of files. They are published for other programs to
// read, so unlike those of a store they get the modes that the umask allows.
type directory struct {
	root    string
	durable *sync.Map // the fs.FileInfo of each directory whose path has been synced
}

func openDirectory(path string) (Destination, error) {
	if path == "" {
		return nil, fault.Invalid.Errorf("the destination is empty; %s", addressForms)
	}
	root, err := disk.AbsPath(path)
	if err != nil {
		return nil, fmt.Errorf("cannot publish: %w, or else %s", err, addressForms)
	}
	if info, err := os.Stat(root); err == nil && !info.IsDir() {
		return nil, fault.Invalid.Errorf("the destination %q is a file; %s", root, addressForms)
	}
	return directory{root, new(sync.Map)}, checkListable(root)
}

func (d directory) path(name string) string { return filepath.Join(d.root, name) }

func (d directory) URI(name string) string { return "file://" + d.path(name) }

func (d directory) Get(_ context.Context, name string) ([]byte, error) {
	if err := checkName(name); err != nil {
		return nil, err
	}
	return os.ReadFile(d.path(name))
}

func (d directory) Delete(_ context.Context, name string) error {
	if err := checkName(name); err != nil {
		return err
	}
	return disk.RemoveIfPresent(disk.OS{}, d.path(name))
}

func (d directory) List(ctx context.Context, prefix string) ([]Object, error) {
	objects, err := d.files(ctx, prefix)
	slices.SortFunc(objects, byName)
	return slices.DeleteFunc(objects, isDraft), err
}

func (d directory) Sweep(ctx context.Context, before time.Time, _ func(string) bool) error {
	files, err := d.files(ctx, "")
	for _, file := range files {
		if isDraft(file) && file.Modified.Before(before) {
			err = errors.Join(err, d.Delete(ctx, file.Name))
		}
	}
	return err
}

func isDraft(file Object) bool { return strings.HasPrefix(filepath.Base(file.Name), draftPrefix) }

// files lists objects and drafts. Any of them may vanish meanwhile.
func (d directory) files(ctx context.Context, prefix string) (files []Object, err error) {
	top := strings.TrimSuffix(d.root, "/") + "/" // the slash follows a root that is a link
	err = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		name := strings.TrimPrefix(path, top)
		switch {
		case err != nil:
		case entry.IsDir():
			if name != "" && !strings.HasPrefix(name, prefix) && !strings.HasPrefix(prefix, name+"/") {
				return fs.SkipDir
			}
		case strings.HasPrefix(name, prefix):
			var info fs.FileInfo
			if info, err = entry.Info(); err == nil {
				files = append(files, Object{name, info.Size(), info.ModTime()})
			}
		}
		if err == nil || errors.Is(err, fs.ErrNotExist) {
			return ctx.Err()
		}
		return err
	})
	return files, err
}

func (d directory) Put(ctx context.Context, name string, write func(io.Writer) error) error {
	return d.store(ctx, name, write, os.Rename)
}

func (d directory) Create(ctx context.Context, name string, data []byte) error {
	return d.store(ctx, name, Bytes(data), link)
}

// link is the one way to take a name only if it is free that also works over NFS.
// There a request that was sent twice can find its own link.
func link(draft, path string) error {
	err := os.Link(draft, path)
	if errors.Is(err, fs.ErrExist) {
		ours, _ := os.Stat(draft)
		if theirs, _ := os.Stat(path); os.SameFile(ours, theirs) {
			return nil
		}
	} else if err != nil {
		return fmt.Errorf("%w; the destination's file system must support hard links", err)
	}
	return err
}

// store writes a draft, and has reveal give it its name once it is durable.
func (d directory) store(ctx context.Context, name string, write func(io.Writer) error, reveal func(draft, path string) error) error {
	if err := checkName(name); err != nil {
		return err
	}
	path := d.path(name)
	dir := filepath.Dir(path)
	if err := d.makeDurable(dir); err != nil {
		return err
	}
	file, err := os.OpenFile(filepath.Join(dir, draftPrefix+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(file.Name()) }() // Sweep takes any that stays
	defer disk.Release(file)
	if err := write(file); err != nil {
		return err
	}
	if err := errors.Join(file.Sync(), file.Close(), ctx.Err()); err != nil {
		return err
	}
	if err := reveal(file.Name(), path); err != nil {
		return err
	}
	return disk.OS{}.SyncDir(dir)
}

// makeDurable creates the root or a directory below it. It syncs the path once, and not for each file.
func (d directory) makeDurable(dir string) error {
	if known, ok := d.durable.Load(dir); ok {
		if now, err := os.Stat(dir); err == nil && os.SameFile(known.(fs.FileInfo), now) {
			return nil
		}
	}
	create := disk.MakeDirs
	if len(dir) > len(d.root) {
		if err := d.makeDurable(filepath.Dir(dir)); err != nil {
			return err
		}
		create = disk.MakeDir
	}
	if err := create(sharedDirs{}, dir); err != nil {
		return err
	}
	info, err := os.Stat(dir)
	if err == nil {
		d.durable.Store(dir, info)
	}
	return err
}

// sharedDirs is the real file system, with directories as open as the umask allows.
type sharedDirs struct{ disk.OS }

func (sharedDirs) Mkdir(path string) error { return os.Mkdir(path, 0o777) }
