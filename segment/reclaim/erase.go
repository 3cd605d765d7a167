package reclaim

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"example.com/tablefs/internal/disk"
	"example.com/tablefs/segment"
	"example.com/tablefs/segment/internal/commitlog"
	"example.com/tablefs/segment/internal/dirs"
	"example.com/tablefs/segment/manifest"
)

// eraseTables deletes the tables that nothing can bring back and nobody reads.
func eraseTables(ctx context.Context, s *segment.Store, c *Cleaned) error {
	var errs []error
	for _, listed := range s.Catalog.Stored() {
		if t := s.TableOf(listed); erasable(s, t) {
			errs = append(errs, s.Catalog.Erase(ctx, listed, func() bool { return !erasable(s, t) })) // UNDROP may come first
		}
	}
	return errors.Join(append(errs, removeErased(ctx, s, c))...)
}

// erasable says no when in doubt, as for a table whose log cannot be read.
func erasable(s *segment.Store, t *segment.Table) bool {
	// The builder is seen gone before the catalog is read, so that has all that it wrote.
	abandoned := t.Listing.Abandoned()
	if s.Catalog.Refresh() != nil || t.Listing.Listed() {
		return false
	}
	named := !t.Listing.Named().IsZero()
	if !named && !abandoned {
		return false
	}
	st, err := t.Log.Refresh()
	if err != nil || len(st.Pending) > 0 || isLoading(t) {
		return false
	}
	if at, dropped := t.Listing.Dropped(); named && !t.Listing.Materialized() && (!dropped || s.Now().Sub(at) < st.Definition.Retention()) {
		return false
	}
	pinned, err := t.Log.Journal.PinnedIn(commitlog.AllPoints.From, commitlog.AllPoints.To)
	return !pinned && err == nil
}

// isLoading reports whether a living process may have a file in staging.
func isLoading(t *segment.Table) bool {
	names, err := t.Dir.List(dirs.StagingDir)
	for _, name := range names {
		if k, _, ok := manifest.ParseKey(name); ok && t.Dir.Alive(k) {
			return true
		}
	}
	return err != nil
}

// removeErased deletes the directories of erased tables, whoever began to.
func removeErased(ctx context.Context, s *segment.Store, c *Cleaned) error {
	erased := s.Catalog.Erased()
	if len(erased) == 0 {
		return nil
	}
	names, err := s.Dir.FS.List(s.Dir.Path(dirs.TablesDir))
	if err != nil {
		return err
	}
	for _, t := range erased {
		_ = s.TableOf(t).Log.Close() // what it could not record is of no more use
		if _, present := slices.BinarySearch(names, filepath.Base(t.Dir.Home)); !present {
			continue
		}
		if err := s.Catalog.Journal.Sync(ctx); err != nil {
			return err
		}
		if err := disk.RemoveTree(s.Dir.FS, t.Dir.Home); err != nil {
			return err
		}
		c.Tables++
	}
	return nil
}

// EraseTables deletes the tables that nothing can bring back and nobody reads,
// and names those that are out of the catalog but must stay for now.
func EraseTables(ctx context.Context, s *segment.Store) (left []string, err error) {
	err = eraseTables(ctx, s, new(Cleaned))
	for _, t := range s.Catalog.Stored() {
		if s.Catalog.RequireListed(t) != nil {
			left = append(left, t.Label())
		}
	}
	return left, err
}
