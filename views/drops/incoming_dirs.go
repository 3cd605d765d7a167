package drops

import (
	"context"
	"slices"
	"strings"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/table/drop"
	"example.com/tablefs/table/engine"
	"example.com/tablefs/views/vfs"
)

// holdsFiles reports whether a path leads through a directory whose files wait:
// NAME.part, or a hidden one such as rsync makes for unfinished files.
func holdsFiles(path string) bool {
	dirs := strings.Split(path, "/")
	return slices.ContainsFunc(dirs[:len(dirs)-1], func(dir string) bool {
		return strings.HasPrefix(dir, ".") || strings.HasSuffix(strings.ToLower(dir), ".part")
	})
}

func loadsAt(path string) bool { return drop.Loads(path) && !holdsFiles(path) }

func (d *incomingDir) subdirectory(name string) *incomingDir {
	sub := *d
	sub.prefix, sub.below = d.prefix+name+"/", d.below+name+"/"
	return &sub
}

func (d *incomingDir) findSubdirectory(name string) (*incomingDir, error) {
	sub := d.subdirectory(name)
	if d.shared.folders.has(d.table, sub.prefix) && sub.prefix != overwritePrefix {
		return sub, nil
	}
	waiting, err := sub.waiting(1)
	if err == nil && (len(waiting) == 0 || sub.prefix == overwritePrefix) {
		err = vfs.NotFound(name)
	}
	return sub, err
}

// waiting lists up to limit files that wait at any depth below the directory.
func (d *incomingDir) waiting(limit int) ([]engine.Kept, error) {
	return d.table.Files().Under(engine.AreaWaiting, d.prefix, limit)
}

func (d *incomingDir) Mkdir(ctx context.Context, name string) (vfs.Dir, error) {
	sub := d.subdirectory(name)
	if _, err := d.destination(ctx, name); err != nil {
		return nil, err
	}
	switch {
	case sub.prefix == overwritePrefix || strings.HasPrefix(name, WithPrefix):
		return nil, fault.Invalid.Errorf("%q cannot name a subdirectory; %s works only at the top of incoming/ and overwrite/", name, WithPrefix)
	case d.overwrites && !holdsFiles(sub.below):
		return nil, fault.Denied.Errorf("each file in %q would replace the one before; name the directory NAME.part, fill it, and rename it to NAME", name)
	}
	return sub, d.shared.folders.add(ctx, d, name)
}

func (d *incomingDir) Rmdir(ctx context.Context, name string) error {
	sub := d.subdirectory(name)
	if _, err := d.destination(ctx, name); err != nil {
		return err
	}
	waiting, err := sub.waiting(1)
	if err != nil {
		return err
	}
	if len(waiting) > 0 {
		return fault.NotEmpty.Errorf("%q cannot be removed while files wait in it", name)
	}
	d.shared.folders.remove(d.table, sub.prefix)
	return nil
}

// loadAs loads the files of a NAME.part directory in one transaction. If one is
// refused they all stay, so that a second try cannot load part of the set.
func (d *incomingDir) loadAs(ctx context.Context, to vfs.Dir, name string) error {
	target, isIncoming := to.(*incomingDir)
	if !isIncoming || !target.table.Is(d.table) || !holdsFiles(d.below) || holdsFiles(target.below+name+"/") {
		return fault.Denied.Errorf("cannot move %q there: a directory can only be renamed from NAME.part to a name that its table's "+
			"incoming/ or overwrite/ does not have yet, which loads its files", d.below)
	}
	destination, err := target.destination(ctx, name)
	if err != nil {
		return err
	}
	waiting, err := d.waiting(allFiles)
	if err != nil {
		return err
	}
	if err := requireOneSender(waiting); err != nil {
		return err
	}
	var batch []drop.Renamed
	var others []engine.Kept
	for _, kept := range waiting {
		if inner := kept.Name[len(d.prefix):]; loadsAt(inner) {
			batch = append(batch, drop.Renamed{Kept: kept, Name: target.below + name + "/" + inner})
		} else {
			others = append(others, kept)
		}
	}
	if len(batch) == 0 && (target.overwrites || len(others) > 0) {
		return fault.BadData.Errorf("%q holds no file with a name that loads, such as NAME.csv", d.below)
	}
	if len(batch) > 0 {
		if err := destination.LoadBatch(ctx, batch); err != nil {
			return err
		}
	}
	d.shared.folders.remove(d.table, d.prefix)
	// The rest wait beside the directory, which must go, or the next rename to its name would land inside it.
	for _, kept := range others {
		flat := strings.ReplaceAll(name+"/"+kept.Name[len(d.prefix):], "/", "%2F")
		if _, err := d.table.Files().Rename(ctx, kept, target.prefix+flat); err != nil {
			return err
		}
	}
	return nil
}

// sentAs returns the path below incoming/ or overwrite/ that a kept file was sent to.
func sentAs(kept engine.Kept) string {
	name := strings.TrimPrefix(kept.File, overwritePrefix)
	if top, rest, nested := strings.Cut(name, "/"); nested && strings.HasPrefix(top, WithPrefix) {
		return rest
	}
	return name
}
