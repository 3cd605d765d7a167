package saved

import (
	"context"
	"fmt"
	"strings"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/limits"
	"example.com/tablefs/query"
	"example.com/tablefs/segment/catalog"
	"example.com/tablefs/sqlfilter/syntax"
	"example.com/tablefs/table/engine"
)

// Query binds steps to a saved or materialized view and its tables as they are now.
func Query(ctx context.Context, s *engine.Store, name string, steps ...string) (*engine.Query, error) {
	return s.NewCatalog(ctx).Query(steps, func(c *engine.Catalog) (p *query.Plan, err error) {
		parsed, found, err := c.View(name)
		if err == nil && !found {
			return nil, noView(name)
		}
		if view, stored := c.Materialized[name]; stored && view.Deferred {
			parsed, err = syntax.ParseQuery("SELECT * FROM " + syntax.QuoteExact(name))
		}
		if err == nil {
			p, err = c.Bind(parsed)
		}
		return p, aboutView("cannot read", name, err)
	})
}

// Save creates or replaces a view, durably, if Check passes it. The text is kept as it is.
func Save(ctx context.Context, s *engine.Store, name, text string) error {
	return Edit(ctx, s, func(now catalog.Views) ([]catalog.View, error) { return PlanSave(ctx, s, now, name, text) })
}

// Check refuses a text that is not one SELECT which the view could run now.
func Check(ctx context.Context, s *engine.Store, name, text string) error {
	now, err := s.Views()
	if err == nil {
		_, err = PlanSave(ctx, s, now, name, text)
	}
	return err
}

// CheckName refuses a name that no view may be saved under.
func CheckName(s *engine.Store, name string) error {
	const longestExtension = 16
	if err := engine.CheckName(name); err != nil {
		return err
	}
	if strings.Contains(name, ".") || len(name) > limits.NameBytes-longestExtension {
		return fault.Invalid.Errorf("%.80q cannot name a view: its files add an extension, so use no dot and at most %d bytes", name, limits.NameBytes-longestExtension)
	}
	now, err := s.Views()
	if _, replaces := now.Find(name); replaces || err != nil {
		return err
	}
	return s.Stored.Catalog.RequireFreeName(name)
}

// Revert takes back the save of text, unless the view has been changed again. An earlier text of "" means no view.
func Revert(ctx context.Context, s *engine.Store, name, text, earlier string) error {
	return Edit(ctx, s, func(now catalog.Views) ([]catalog.View, error) {
		if view, _ := now.Find(name); view.Text != text || text == earlier {
			return nil, nil
		}
		return []catalog.View{{Name: name, Text: earlier}}, nil
	})
}

// Rename gives a view that no other uses a new name, replacing any view of that name.
func Rename(ctx context.Context, s *engine.Store, name, newName string) error {
	return Edit(ctx, s, func(now catalog.Views) ([]catalog.View, error) {
		view, _ := now.Find(name)
		drop, err := PlanDrop(ctx, s, now, name)
		if err != nil || name == newName {
			return nil, err
		}
		save, err := PlanSave(ctx, s, now, newName, view.Text)
		return append(save, drop...), err
	})
}

// Edit plans and edits under one lock, so that no view or table changes under the plan.
func Edit(ctx context.Context, s *engine.Store, plan func(now catalog.Views) ([]catalog.View, error)) error {
	release, err := s.Stored.LockDefinitions(ctx)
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
	return s.Stored.Catalog.EditViews(ctx, now, edits...)
}

// PlanSave returns the edit that gives a view a text, or none if it has that text.
func PlanSave(ctx context.Context, s *engine.Store, now catalog.Views, name, text string) ([]catalog.View, error) {
	if err := CheckName(s, name); err != nil {
		return nil, err
	}
	edit := catalog.View{Name: name, Text: text}
	if _, err := usedBy(ctx, s, now.With(edit), edit); err != nil {
		return nil, aboutView("cannot save", name, err)
	}
	if old, _ := now.Find(name); old.Text == text {
		return nil, nil
	}
	return []catalog.View{edit}, nil
}

func PlanDrop(ctx context.Context, s *engine.Store, now catalog.Views, name string) ([]catalog.View, error) {
	if s.Stored.Catalog.Materialized()[name] != nil {
		return nil, fault.Invalid.Errorf("%q is a materialized view; to remove it, use DROP MATERIALIZED VIEW", name)
	}
	if _, found := now.Find(name); !found {
		return nil, noView(name)
	}
	for _, other := range now.List() {
		// One that cannot be read anyway loses nothing.
		if used, err := usedBy(ctx, s, now, other); err == nil && used.Queries[name] != nil {
			return nil, fault.Invalid.Errorf("the view %q is used by the view %q; change or drop that first", name, other.Name)
		}
	}
	return []catalog.View{{Name: name}}, context.Cause(ctx)
}

// usedBy binds a view, and fails if that is not possible. The catalog, which is closed, lists what it used.
func usedBy(ctx context.Context, s *engine.Store, views catalog.Views, view catalog.View) (_ *engine.Catalog, err error) {
	defer fault.Recover(&err)
	parsed, err := syntax.ParseQuery(view.Text)
	if err != nil {
		return nil, err
	}
	c := s.NewCatalog(ctx)
	defer c.Close()
	c.Views, c.Defining = &views, view.Name
	_, err = c.Bind(parsed)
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
