package catalog

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/segment/internal/codec"
	"example.com/tablefs/segment/manifest"
)

// bind appends the record that plan returns, with every other change to the
// catalog shut out.
func (c *Catalog) bind(ctx context.Context, plan func() (binding, error)) error {
	if err := c.dir.RequireWritable(); err != nil {
		return err
	}
	return c.Journal.Exclusively(ctx, func() error {
		if err := c.Refresh(); err != nil {
			return err
		}
		b, err := plan()
		if err != nil {
			return err
		}
		b.time = c.dir.Now()
		var spare int64
		if b.adds() { // so that tables can be dropped on a full disk
			spare = c.dir.Tuning.Headroom / 4
		}
		if err := c.Journal.Append(ctx, codec.Encode(b.code), nil, spare); err != nil {
			return err
		}
		if err := c.Refresh(); err != nil {
			return err
		}
		return c.Journal.Sync(ctx)
	})
}

// Rename gives a table a name that no other has.
func (c *Catalog) Rename(ctx context.Context, from, to string) error {
	return c.bind(ctx, func() (binding, error) {
		t, err := c.Find(from)
		if err != nil {
			return binding{}, err
		}
		return binding{table: t.Dir.ID, name: to}, c.RequireFreeName(to)
	})
}

// DropForGood takes a table out of the catalog for good.
func (c *Catalog) DropForGood(ctx context.Context, t *Table) error {
	return c.bind(ctx, func() (binding, error) { return binding{table: t.Dir.ID}, c.RequireListed(t) })
}

// Create makes a table. Its schema may be left to its first load.
func (c *Catalog) Create(ctx context.Context, name string, schema types.Schema, properties map[string]string) (*Table, error) {
	return c.create(ctx, name, name, schema, properties)
}

// create makes a table that is meant to have a name, and lists it under that or under none.
func (c *Catalog) create(ctx context.Context, name, listed string, schema types.Schema, properties map[string]string) (*Table, error) {
	id := c.dir.NewKey()
	err := c.bind(ctx, func() (binding, error) {
		if err := c.RequireFreeName(name); err != nil {
			return binding{}, err
		}
		start, err := manifest.FirstCheckpoint(c.dir.Now(), schema, properties)
		if err != nil {
			return binding{}, err
		}
		return binding{table: id, name: listed}, c.dir.Table(id).Create(start)
	})
	if err != nil {
		return nil, fmt.Errorf("cannot create table %q: %w", name, err)
	}
	return c.ByKey(id), nil
}

// Build makes a table or a materialized view that gets its name only once fill has succeeded,
// so nobody sees it empty. After a failure or a crash the next clean-up deletes it.
func (c *Catalog) Build(ctx context.Context, name string, materialized bool, schema types.Schema, properties map[string]string, fill func(*Table) error) (err error) {
	t, err := c.create(ctx, name, "", schema, properties)
	if err != nil {
		return err
	}
	listed := name
	if materialized {
		listed = materializedPrefix + name
	}
	t.name.Store(&name)
	t.derived.Store(materialized)
	t.building.Store(true)
	defer func() {
		t.building.Store(false)
		t.abandoned.Store(err != nil)
	}()
	if err := fill(t); err != nil {
		return err
	}
	if err := c.bind(ctx, func() (binding, error) { return binding{table: t.Dir.ID, name: listed}, c.RequireFreeName(name) }); err != nil {
		return fmt.Errorf("cannot create table %q: %w", name, err)
	}
	return nil
}

// Drop takes a table out of the catalog. Undrop can bring it back within its retention.
func (c *Catalog) Drop(ctx context.Context, name string) error {
	return c.bind(ctx, func() (binding, error) {
		t, err := c.Find(name)
		if err != nil {
			return binding{}, err
		}
		return binding{table: t.Dir.ID, reversible: true}, nil
	})
}

// Undrop brings back the last table that was dropped under a name, if that is allowed.
func (c *Catalog) Undrop(ctx context.Context, name string, allowed func(*Table) error) error {
	return c.bind(ctx, func() (binding, error) {
		t := c.lastDropped(name)
		if t == nil {
			return binding{}, fault.NotFound.Errorf("there is no dropped table %q", name)
		}
		if err := c.RequireFreeName(name); err != nil {
			return binding{}, fmt.Errorf("cannot undrop %q: %w; rename that first", name, err)
		}
		return binding{table: t.Dir.ID, name: name}, allowed(t)
	})
}

func (c *Catalog) lastDropped(name string) *Table {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, t := range slices.Backward(c.undroppable) {
		if t.Name() == name {
			return t
		}
	}
	return nil
}

// DropMaterialized takes a materialized view out of the catalog.
func (c *Catalog) DropMaterialized(ctx context.Context, name string) error {
	if err := c.Refresh(); err != nil {
		return err
	}
	if t := c.Materialized()[name]; t != nil {
		return c.DropForGood(ctx, t)
	}
	return fault.NotFound.Errorf("there is no materialized view %q", name)
}

// Erase gives a table up for good, unless it is found to be wanted while nothing else can change the catalog.
func (c *Catalog) Erase(ctx context.Context, t *Table, wanted func() bool) error {
	errWanted := errors.New("the table is wanted")
	err := c.bind(ctx, func() (binding, error) {
		if c.ByKey(t.Dir.ID) != t || wanted() {
			return binding{}, errWanted
		}
		return binding{table: t.Dir.ID, name: erasedName}, nil
	})
	if err == errWanted {
		return nil
	}
	return err
}

// EditViews saves and drops views, all or none, durably. It fails with ErrConflict
// unless the views are still those of base, against which the caller checked the edits.
func (c *Catalog) EditViews(ctx context.Context, base Views, edits ...View) error {
	return c.bind(ctx, func() (binding, error) {
		now, err := c.Views()
		if err != nil {
			return binding{}, err
		}
		if now.version != base.version {
			return binding{}, manifest.ErrConflict
		}
		for _, edit := range edits {
			if _, replaces := now.Find(edit.Name); replaces {
				continue
			}
			if err := c.RequireFreeName(edit.Name); err != nil {
				return binding{}, err
			}
		}
		if len(edits) == 0 {
			return binding{}, fault.Internal.Errorf("no view was edited")
		}
		return binding{views: edits}, nil
	})
}
