package backup

import (
	"fmt"
	"slices"

	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/segment"
	"example.com/tablefs/segment/catalog"
	"example.com/tablefs/segment/internal/dirs"
	"example.com/tablefs/segment/journal"
	"example.com/tablefs/segment/manifest"
)

// requireAncestor refuses a backup that has anything which the source never had.
func (b *run) requireAncestor() error {
	if err := b.previous.Dir.ClaimForBackup(); err != nil {
		return err
	}
	if err := b.previous.Catalog.Refresh(); err != nil { // a writer may have come and gone before the claim
		return err
	}
	catalog := b.previous.Catalog.Journal
	shared, err := b.shared(b.previous.Dir.Path(dirs.CatalogDir), b.source.Dir.Path(dirs.CatalogDir), catalog.End(), b.source.Catalog.Journal.End().Offset)
	if err != nil {
		return err
	}
	if shared != catalog.End() {
		return b.diverged(catalog, "its list of tables and views")
	}
	for _, ours := range b.previous.Catalog.Stored() {
		if err := b.requireAncestorOf(b.source.Catalog.ByKey(ours.Dir.ID), b.previous.TableOf(ours)); err != nil {
			return err
		}
	}
	if !catalog.Sealed() {
		return b.seal(b.previous.Dir.Path(dirs.CatalogDir), shared)
	}
	return nil
}

func (b *run) requireAncestorOf(listed *catalog.Table, ours *segment.Table) error {
	st, err := ours.Log.Refresh()
	if err != nil {
		return fmt.Errorf("the backup cannot be read, so name a new directory: %w", err)
	}
	follows := ours.Log.Journal.Sealed() // all that there is to go by once the source has deleted the table
	if listed != nil {
		theirs := b.source.TableOf(listed)
		if !theirs.Dir.Missing() {
			if follows, err = descendsFrom(theirs, ours, st); err != nil {
				return err
			}
		}
		c := b.copyOf(theirs)
		c.previous, c.shown = ours, ours.Log.Journal.End()
	}
	if !follows {
		return b.diverged(ours.Log.Journal, fmt.Sprintf("the table %q", ours.Name()))
	}
	return nil
}

// descendsFrom reports whether t has the last transaction of a copy, and therefore all of them.
// Commit records do not count, since whoever opens a copy for writing supplies those that it lacks.
func descendsFrom(t *segment.Table, copied *segment.Table, theirs *manifest.State) (bool, error) {
	ours, err := t.Log.Refresh()
	if err != nil || ours.Generation < theirs.Generation {
		return false, err
	}
	for generation := theirs.Generation; generation > 0; generation-- {
		want, err := preparedIn(copied, theirs, generation)
		if err != nil {
			return false, err
		}
		have, err := preparedIn(t, ours, generation)
		if err != nil {
			return false, err
		}
		if generation == theirs.Generation {
			have = have[:min(len(have), len(want))]
		}
		if same := slices.Equal(have, want); !same || len(want) > 0 {
			return same, nil
		}
	}
	return true, nil
}

func preparedIn(t *segment.Table, st *manifest.State, generation uint64) ([]uint32, error) {
	if generation == st.Generation {
		return st.Prepared, nil
	}
	a, err := t.Log.Archives.Archive(generation)
	if err != nil {
		return nil, err
	}
	return a.Prepared, nil
}

// shared returns the position up to which the backup's log in one directory is the source's in another.
func (b *run) shared(ourDir, theirDir string, end journal.Position, theirEnd int64) (journal.Position, error) {
	ours, theirs := journal.Path(ourDir, end.Generation), journal.Path(theirDir, end.Generation)
	from, err := b.openSource(theirs)
	if err != nil {
		return end, err
	}
	defer disk.Release(from)
	return journal.Shared(b.previous.Dir.Pool.Reader(ours), from, ours, theirs, end, theirEnd)
}

func (b *run) diverged(log *journal.Journal, what string) error {
	if !log.Sealed() {
		return fault.Invalid.Errorf("%s has been written to since it was made, and may hold the only copy of changes to %s; "+
			"back up to a new directory, and mount backups with --read-only", b.dir, what)
	}
	return fault.Invalid.Errorf("the store is older than the backup %s or has diverged from it: it lacks changes to %s; "+
		"check the order of the arguments, or back up to a new directory", b.dir, what)
}
