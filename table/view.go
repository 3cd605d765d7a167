package table

import (
	"context"
	"fmt"
	"strings"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/limits"
	"example.com/tablefs/query"
	"example.com/tablefs/segment/catalog"
	"example.com/tablefs/sqlfilter/syntax"
)

// Views returns the saved views as they are now.
func (s *Store) Views() (catalog.Views, error) { return s.stored.Catalog.Views() }

// QueryView binds steps to a saved or materialized view and its tables as they are now.
func (s *Store) QueryView(ctx context.Context, name string, steps ...string) (*Query, error) {
	return s.newCatalog(ctx).query(steps, func(c *queryCatalog) (p *query.Plan, err error) {
		parsed, found, err := c.View(name)
		if err == nil && !found {
			return nil, noView(name)
		}
		if view, stored := c.materialized[name]; stored && view.Deferred {
			parsed, err = syntax.ParseQuery("SELECT * FROM " + syntax.QuoteExact(name))
		}
		if err == nil {
			p, err = c.bind(parsed)
		}
		return p, aboutView("cannot read", name, err)
	})
}

// SaveView creates or replaces a view, durably, if CheckView passes it. The text is kept as it is.
func (s *Store) SaveView(ctx context.Context, name, text string) error {
	return s.editViews(ctx, func(now catalog.Views) ([]catalog.View, error) { return s.saving(ctx, now, name, text) })
}

// CheckView refuses a text that is not one SELECT which the view could run now.
func (s *Store) CheckView(ctx context.Context, name, text string) error {
	now, err := s.Views()
	if err == nil {
		_, err = s.saving(ctx, now, name, text)
	}
	return err
}

// CheckViewName refuses a name that no view may be saved under.
func (s *Store) CheckViewName(name string) error {
	const longestExtension = 16
	if err := checkName(name); err != nil {
		return err
	}
	if strings.Contains(name, ".") || len(name) > limits.NameBytes-longestExtension {
		return fault.Invalid.Errorf("%.80q cannot name a view: its files add an extension, so use no dot and at most %d bytes", name, limits.NameBytes-longestExtension)
	}
	now, err := s.Views()
	if _, replaces := now.Find(name); replaces || err != nil {
		return err
	}
	return s.stored.Catalog.RequireFreeName(name)
}

// RevertView takes back the save of text, unless the view has been changed again. An earlier text of "" means no view.
func (s *Store) RevertView(ctx context.Context, name, text, earlier string) error {
	return s.editViews(ctx, func(now catalog.Views) ([]catalog.View, error) {
		if view, _ := now.Find(name); view.Text != text || text == earlier {
			return nil, nil
		}
		return []catalog.View{{Name: name, Text: earlier}}, nil
	})
}

// RenameView gives a view that no other uses a new name, replacing any view of that name.
func (s *Store) RenameView(ctx context.Context, name, newName string) error {
	return s.editViews(ctx, func(now catalog.Views) ([]catalog.View, error) {
		view, _ := now.Find(name)
		drop, err := s.dropping(ctx, now, name)
		if err != nil || name == newName {
			return nil, err
		}
		save, err := s.saving(ctx, now, newName, view.Text)
		return append(save, drop...), err
	})
}

// editViews plans and edits under one lock, so that no view or table changes under the plan.
func (s *Store) editViews(ctx context.Context, plan func(now catalog.Views) ([]catalog.View, error)) error {
	release, err := s.stored.LockDefinitions(ctx)
	if err != nil {
		return err
	}
	defer release()
	now, err := s.Views()
	if err != nil {
		return err
	}
	edits, err := plan(now)
	if len(edits) == 0 || err != nil {
		return err
	}
	return s.stored.Catalog.EditViews(ctx, now, edits...)
}

// saving returns the edit that gives a view a text, or none if it has that text.
func (s *Store) saving(ctx context.Context, now catalog.Views, name, text string) ([]catalog.View, error) {
	if err := s.CheckViewName(name); err != nil {
		return nil, err
	}
	edit := catalog.View{Name: name, Text: text}
	if _, err := s.usedBy(ctx, now.With(edit), edit); err != nil {
		return nil, aboutView("cannot save", name, err)
	}
	if old, _ := now.Find(name); old.Text == text {
		return nil, nil
	}
	return []catalog.View{edit}, nil
}

func (s *Store) dropping(ctx context.Context, now catalog.Views, name string) ([]catalog.View, error) {
	if s.stored.Catalog.Materialized()[name] != nil {
		return nil, fault.Invalid.Errorf("%q is a materialized view; to remove it, use DROP MATERIALIZED VIEW", name)
	}
	if _, found := now.Find(name); !found {
		return nil, noView(name)
	}
	for _, other := range now.List() {
		// One that cannot be read anyway loses nothing.
		if used, err := s.usedBy(ctx, now, other); err == nil && used.queries[name] != nil {
			return nil, fault.Invalid.Errorf("the view %q is used by the view %q; change or drop that first", name, other.Name)
		}
	}
	return []catalog.View{{Name: name}}, context.Cause(ctx)
}

// usedBy binds a view, and fails if that is not possible. The catalog, which is closed, lists what it used.
func (s *Store) usedBy(ctx context.Context, views catalog.Views, view catalog.View) (_ *queryCatalog, err error) {
	defer fault.Recover(&err)
	parsed, err := syntax.ParseQuery(view.Text)
	if err != nil {
		return nil, err
	}
	c := s.newCatalog(ctx)
	defer c.Close()
	c.views, c.defining = &views, view.Name
	_, err = c.bind(parsed)
	return c, err
}

func noView(name string) error { return fault.NotFound.Errorf("there is no view %q", name) }

// aboutView keeps a missing table from passing for a missing view.
func aboutView(failure, name string, err error) error {
	switch {
	case err == nil:
		return nil
	case fault.KindOf(err) == fault.NotFound:
		return fault.Invalid.Errorf("%s the view %q: %s", failure, name, err.Error())
	}
	return fmt.Errorf("%s the view %q: %w", failure, name, err)
}
