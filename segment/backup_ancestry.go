package segment

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/segment/journal"
)

// requireAncestor refuses a backup that has anything which the source never had.
func (b *backup) requireAncestor() error {
	if err := b.previous.claimForBackup(); err != nil {
		return err
	}
	if err := b.previous.refreshCatalog(); err != nil { // a writer may have come and gone before the claim
		return err
	}
	catalog := b.previous.catalog
	shared, err := b.shared(b.previous.path(catalogDir), b.source.path(catalogDir), catalog.End(), b.source.catalog.End().Offset)
	if err != nil {
		return err
	}
	if shared != catalog.End() {
		return b.diverged(catalog, "its list of tables and views")
	}
	for _, ours := range b.previous.storedTables() {
		if err := b.requireAncestorOf(b.source.tables[ours.id], ours); err != nil {
			return err
		}
	}
	if !catalog.Sealed() {
		return b.seal(b.previous.path(catalogDir), shared)
	}
	return nil
}

func (b *backup) requireAncestorOf(theirs, ours *Table) error {
	st, err := ours.refresh()
	if err != nil {
		return fmt.Errorf("the backup cannot be read, so name a new directory: %w", err)
	}
	follows := ours.log.Sealed() // all that there is to go by once the source has deleted the table
	if theirs != nil {
		if _, err := b.fsys.List(theirs.dir); !errors.Is(err, fs.ErrNotExist) {
			if follows, err = theirs.descendsFrom(ours, st); err != nil {
				return err
			}
		}
		c := b.copyOf(theirs)
		c.previous, c.shown = ours, ours.log.End()
	}
	if !follows {
		return b.diverged(ours.log, fmt.Sprintf("the table %q", ours.Name()))
	}
	return nil
}

// descendsFrom reports whether t has the last transaction of a copy, and therefore all of them.
// Commit records do not count, since whoever opens a copy for writing supplies those that it lacks.
func (t *Table) descendsFrom(copied *Table, theirs *state) (bool, error) {
	ours, err := t.refresh()
	if err != nil || ours.generation < theirs.generation {
		return false, err
	}
	for generation := theirs.generation; generation > 0; generation-- {
		want, err := copied.preparedIn(theirs, generation)
		if err != nil {
			return false, err
		}
		have, err := t.preparedIn(ours, generation)
		if err != nil {
			return false, err
		}
		if generation == theirs.generation {
			have = have[:min(len(have), len(want))]
		}
		if same := slices.Equal(have, want); !same || len(want) > 0 {
			return same, nil
		}
	}
	return true, nil
}

func (t *Table) preparedIn(st *state, generation uint64) ([]uint32, error) {
	if generation == st.generation {
		return st.prepared, nil
	}
	a, err := t.archive(generation)
	if err != nil {
		return nil, err
	}
	return a.prepared, nil
}

// shared returns the position up to which the backup's log in one directory is the source's in another.
func (b *backup) shared(ourDir, theirDir string, end journal.Position, theirEnd int64) (journal.Position, error) {
	ours, theirs := journal.Path(ourDir, end.Generation), journal.Path(theirDir, end.Generation)
	from, err := b.openSource(theirs)
	if err != nil {
		return end, err
	}
	defer disk.Release(from)
	return journal.Shared(b.previous.pool.Reader(ours), from, ours, theirs, end, theirEnd)
}

func (b *backup) diverged(log *journal.Journal, what string) error {
	if !log.Sealed() {
		return fault.Invalid.Errorf("%s has been written to since it was made, and may hold the only copy of changes to %s; "+
			"back up to a new directory, and mount backups with --read-only", b.dir, what)
	}
	return fault.Invalid.Errorf("the store is older than the backup %s or has diverged from it: it lacks changes to %s; "+
		"check the order of the arguments, or back up to a new directory", b.dir, what)
}
