package upkeep

import (
	"context"
	"log/slog"
	"maps"
	"time"

	"example.com/tablefs/internal/event"
	"example.com/tablefs/internal/idle"
	"example.com/tablefs/segment"
	"example.com/tablefs/segment/history"
	"example.com/tablefs/table/engine"
	"example.com/tablefs/table/property"
)

const (
	// firstLookDelay leaves a new mount to what it was started for.
	firstLookDelay = time.Second
	// lookPace spaces the looks, so that a burst of commits shares one.
	lookPace = 250 * time.Millisecond
)

// feedWatch knows when the feed of each table that expects files is due.
type feedWatch struct {
	store *engine.Store
	due   map[*segment.Table]time.Time
	told  map[*segment.Table]time.Time // the time that it was reported to have missed
}

// WatchFeeds adds an event when a feed becomes late, until ctx ends. It learns at once of what
// this process commits, and of a property that another has set as often as a clean-up runs.
func WatchFeeds(ctx context.Context, s *engine.Store) {
	w := feedWatch{store: s, due: map[*segment.Table]time.Time{}, told: map[*segment.Table]time.Time{}}
	for survey := time.Now().Add(firstLookDelay); !s.ReadOnly; {
		select {
		case <-ctx.Done():
			return
		case <-s.Stored.Arrivals().Signal():
		case <-time.After(w.untilNext(time.Until(survey))):
		}
		tables := s.Stored.Arrivals().Take()
		if !time.Now().Before(survey) {
			survey = time.Now().Add(cleanInterval)
			maps.DeleteFunc(w.told, func(t *segment.Table, _ time.Time) bool { return t.RequireListed() != nil })
			_ = eachTable(s, func(t *engine.Table) error { // a clean-up reports the failure
				tables = append(tables, t.Stored)
				return nil
			})
		}
		w.look(tables)
		select {
		case <-ctx.Done():
		case <-time.After(lookPace):
		}
	}
}

func (w *feedWatch) untilNext(most time.Duration) time.Duration {
	for _, due := range w.due {
		most = min(most, due.Sub(w.store.Stored.Now()))
	}
	return most
}

// look reads some tables anew, and those that seem to be late.
func (w *feedWatch) look(tables []*segment.Table) {
	defer idle.Stir()
	now := w.store.Stored.Now()
	for t, due := range w.due {
		if !due.After(now) {
			tables = append(tables, t)
		}
	}
	for _, t := range tables {
		delete(w.due, t)
		if st, err := t.Read(); err != nil || st.Definition.Properties[property.ExpectEvery] == "" || t.RequireListed() != nil {
			continue
		}
		usage, err := history.UsageOf(t, now)
		switch due, expected := property.Due(usage); {
		case err != nil || !expected || w.told[t].Equal(due):
		case due.After(now):
			w.due[t] = due
		default:
			w.told[t] = due
			w.store.Stored.Events().Add(event.Entry{Event: "late", Table: t.Name(), LastLoad: usage.LastLoad})
			event.Log(slog.LevelWarn, "late", slog.String("table", t.Name()), slog.Time("due", due))
		}
	}
}

// isLate reports whether a table's feed is.
func isLate(u history.Usage) bool {
	due, expected := property.Due(u)
	return expected && !due.After(u.At)
}
