package engine

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"example.com/tablefs/internal/access"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/table/listing"
)

// listings has those that SQL can name, as a user sees them.
var listings = map[string]func(s *Store, user uint32) listing.Listing{
	"_tables":   (*Store).TablesListing,
	"_running":  (*Store).RunningListing,
	"_columns":  ColumnsListing.ofAll,
	"_history":  HistoryListing.ofAll,
	"_loads":    LoadsListing.ofAll,
	"_segments": SegmentsListing.ofAll,
}

// eachTable passes over the tables that are dropped meanwhile.
func (s *Store) eachTable(ctx context.Context, visit func(name string, t *Table) error) error {
	names, err := s.Tables()
	for i := 0; i < len(names) && err == nil; i++ {
		if t, missing := s.Table(names[i]); missing == nil {
			err = cmp.Or(visit(names[i], t), context.Cause(ctx))
		} else if !errors.Is(missing, fault.NotFound) {
			err = missing
		}
	}
	return err
}

// ofAll holds one table's snapshot at a time, since each takes a descriptor.
func (l TableListing) ofAll(s *Store, _ uint32) listing.Listing {
	columns := append([]listing.Column{text("table")}, l.columns...)
	return listing.Listing{Columns: columns, Each: func(ctx context.Context, wanted func(string) bool, emit listing.Emit) error {
		return s.eachTable(ctx, func(name string, t *Table) error {
			now, err := t.Snapshot(ctx)
			if err != nil {
				return err
			}
			defer now.Close()
			return l.each(ctx, t, now, wanted, func(row ...listing.Cell) error { return emit(append([]listing.Cell{listing.Text(name)}, row...)...) })
		})
	}}
}

// TablesListing has a row for each table. It counts only the files that the user may see, and gives just the name of a table that cannot be read.
func (s *Store) TablesListing(user uint32) listing.Listing {
	columns := []listing.Column{text("table"), number("rows"), number("bytes"), number("version"), moment("last_load"), number("waiting"), number("rejected")}
	return listing.Listing{Columns: columns, Each: func(ctx context.Context, _ func(string) bool, emit listing.Emit) error {
		return s.eachTable(ctx, func(name string, t *Table) error {
			row, err := describeTable(ctx, t, user)
			if errors.Is(err, fault.Damaged) {
				row = slices.Repeat([]listing.Cell{listing.Null}, len(columns)-1)
			} else if err != nil {
				return err
			}
			return emit(append([]listing.Cell{listing.Text(name)}, row...)...)
		})
	}}
}

func describeTable(ctx context.Context, t *Table, user uint32) ([]listing.Cell, error) {
	if err := t.Stored.Settle(ctx); err != nil {
		return nil, err
	}
	h, err := t.Stored.History()
	if err != nil {
		return nil, err
	}
	files := func(area Area) listing.Cell {
		return listing.Count(len(slices.DeleteFunc(h.State.KeptIn(area), func(k Kept) bool { return !access.Sees(user, k.UID) })))
	}
	last, err := h.LastLoad()
	return []listing.Cell{
		listing.Count(h.State.Rows), listing.Count(h.State.Bytes()), listing.Count(h.State.Version), listing.Time(last, time.RFC3339),
		files(AreaWaiting), files(AreaRejected),
	}, err
}

// RunningListing has a row for each of this process's jobs that the user may see.
func (s *Store) RunningListing(user uint32) listing.Listing {
	columns := []listing.Column{
		number("id"), text("kind"), text("path"), text("user"), number("pid"), seconds("seconds"), number("rows"), number("memory"), number("scratch"),
	}
	return listing.Listing{Columns: columns, Each: func(_ context.Context, _ func(string) bool, emit listing.Emit) error {
		for _, j := range s.Stored.Jobs().List(user) {
			pid := listing.Count(os.Getpid())
			if j.Process != nil {
				if pid = listing.Null; j.Process() != 0 {
					pid = listing.Count(j.Process())
				}
			}
			if err := emit(listing.Count(j.ID), listing.Literal(string(j.Kind)), listing.Text(j.Path), listing.Text(access.NameOf(j.User)), pid,
				listing.Seconds(time.Since(j.Began)), listing.Count(j.Rows.Load()), listing.Count(j.Memory.Load()), listing.Count(j.Scratch.Load())); err != nil {
				return err
			}
		}
		return nil
	}}
}
