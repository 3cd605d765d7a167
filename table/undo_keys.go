package table

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/query"
	"example.com/tablefs/query/bind"
	"example.com/tablefs/segment"
	"example.com/tablefs/sqlfilter/syntax"
	"example.com/tablefs/table/property"
)

// keyOf lists the columns of a version's primary key.
func keyOf(table *segment.Snapshot) types.Schema {
	key, _ := property.KeyColumns(table.Properties(), table.Schema()) // a table that lacks its key's columns has no rows
	return key
}

// keepKeysUnique lets a displaced row come back only if no row that stays has its key.
func (u *undo) keepKeysUnique(ctx context.Context, key types.Schema) error {
	waiting := u.waitingRows()
	if len(u.revived)+len(u.back)+len(waiting) == 0 {
		return nil
	}
	var equal []string
	for _, column := range key {
		equal = append(equal, fmt.Sprintf("a.%s = b.%[1]s", syntax.QuoteExact(column.Name)))
	}
	sameKey := strings.Join(equal, " AND ")
	withKeyIn := "SELECT a._load, a._row FROM a WHERE EXISTS (SELECT 1 FROM b WHERE " + sameKey + " AND b._load %s %d)"
	if len(u.made.Loads) > 1 { // each file displaced only the rows with its own keys
		waiting.addAll(u.back.list())
		clear(u.back)
	}
	err := u.scan(ctx, fmt.Sprintf(withKeyIn, "=", u.load), u.loadsOf(waiting), u.loadsOf(nil, u.load), func(r row, _ *vector.Batch, _ int) {
		if waiting.has(r) {
			u.back.of(r.load).Add(r.ordinal)
		}
	})
	if err != nil {
		return err
	}
	returning := u.loadsOf(u.back, u.revived...)
	err = u.scan(ctx, fmt.Sprintf(withKeyIn, "<>", u.load), returning, nil, func(r row, _ *vector.Batch, _ int) { u.withhold(r) })
	if err != nil || len(waiting) == 0 {
		return err
	}
	newer := "SELECT a._load, a._row, b._load, b._row FROM a JOIN b ON " + sameKey + " WHERE b._load > a._load"
	return u.scan(ctx, newer, returning, returning, func(r row, batch *vector.Batch, i int) {
		if u.returns(rowAt(batch, 2, i)) {
			u.withhold(r)
		}
	})
}

// returns reports whether the undo makes a row show.
func (u *undo) returns(r row) bool {
	if _, revived := slices.BinarySearch(u.revived, r.load); !revived {
		return u.back.has(r) && u.now.HasLoad(r.load)
	}
	deleted := u.now.Deleted(r.load)
	return u.back.has(r) || !u.withheld.has(r) && (deleted == nil || !deleted.Contains(r.ordinal))
}

func (u *undo) withhold(r row) {
	switch {
	case !u.returns(r):
	case u.back.has(r):
		u.back.remove(r)
	default:
		u.withheld.of(r.load).Add(r.ordinal)
	}
}

// waitingRows finds the rows that an earlier undo did not bring back, perhaps because this
// load, or an undone one that it replaced, had their keys.
func (u *undo) waitingRows() rowSet {
	since, replaced := u.made.Version, new(segment.Set)
	for _, c := range slices.Backward(u.history) {
		if c.Version == u.made.Version || c.Added.Intersects(replaced) {
			since = c.Version
			for _, d := range c.Deleted {
				if !u.now.HasLoad(d.Load) {
					replaced.Add(d.Load)
				}
			}
		}
	}
	waiting, restored := rowSet{}, rowSet{} // the second waited until a RESTORE showed them
	for i, c := range u.history {
		if c.Operation == segment.UndoOperation && c.Version > since {
			undone := slices.IndexFunc(u.history[:i], func(made segment.Change) bool { return made.Added.Intersects(c.Removed) })
			if undone >= 0 && len(c.Deleted)+len(u.history[undone].Deleted) > 0 {
				waiting.addAll(c.Deleted)
				waiting.addAll(u.history[undone].Deleted)
				u.sources = append(u.sources, u.history[undone].Version-1)
			}
		}
		isRestore := c.Operation == segment.RestoreOperation
		if shown := waiting.take(c.Undeleted); isRestore {
			restored.addAll(shown)
		}
		if hidden := restored.take(c.Deleted); isRestore {
			waiting.addAll(hidden)
		}
	}
	return waiting
}

// take removes some rows, and returns those that the set had.
func (s rowSet) take(rows []segment.LoadRows) (had []segment.LoadRows) {
	for _, r := range rows {
		if own := s[r.Load]; own != nil {
			common := own.Clone()
			common.And(r.Rows)
			own.AndNot(common)
			had = append(had, segment.LoadRows{Load: r.Load, Rows: common})
		}
	}
	return had
}

func (u *undo) loadsOf(rows rowSet, more ...uint64) *segment.Set {
	loads := new(segment.Set)
	loads.AddMany(more)
	for _, r := range rows.list() {
		loads.Add(r.Load)
	}
	return loads
}

// scan visits the rows of a query over the tables a and b. Each holds every retained
// row of some loads, deleted or not; nil loads give b the rows that show now.
func (u *undo) scan(ctx context.Context, sql string, a, b *segment.Set, visit func(row, *vector.Batch, int)) error {
	if a.IsEmpty() {
		return nil
	}
	tables := map[string]*segment.Snapshot{"b": u.now}
	for name, loads := range map[string]*segment.Set{"a": a, "b": b} {
		if loads == nil {
			continue
		}
		only, err := u.now.Remaining(loads)
		if err != nil {
			return err
		}
		defer only.Close()
		tables[name] = only
	}
	return u.table.store.batches(ctx, sql, tables, func(batch *vector.Batch) error {
		for i := range batch.Rows {
			visit(rowAt(batch, 0, i), batch, i)
		}
		return nil
	})
}

func rowAt(batch *vector.Batch, column, i int) row {
	return row{uint64(batch.Columns[column].Ints[i]), uint64(batch.Columns[column+1].Ints[i])}
}

// batches runs a query over some snapshots, which stay the caller's. No view takes part.
func (s *Store) batches(ctx context.Context, sql string, tables map[string]*segment.Snapshot, emit func(*vector.Batch) error) error {
	parsed, err := syntax.ParseQuery(sql)
	if err != nil {
		return err
	}
	if block, ok := parsed.Body.(*syntax.Block); ok {
		readOrdinals(block)
	}
	bound, err := bind.Select(parsed, pinned(tables))
	if err != nil {
		return err
	}
	return query.New(bound, query.Options{Budget: s.stored.Budget(), Scratch: s.stored.Scratch}).Batches(ctx, emit)
}

// readOrdinals serves a query that starts with _load, _row for each of its tables. SQL has no name for the ordinal.
func readOrdinals(block *syntax.Block) {
	sources := []syntax.Source{block.From}
	if join, ok := block.From.(*syntax.Join); ok {
		sources = []syntax.Source{join.Left, join.Right}
	}
	for i, source := range sources {
		if table, ok := source.(*syntax.TableName); ok {
			table.Ordinals = true
			block.Items[2*i+1].Expr = &syntax.Field{
				Operand: &syntax.Name{Text: table.Name, Quoted: true}, Name: &syntax.Name{Text: syntax.OrdinalName, Quoted: true},
			}
		}
	}
}

// pinned is a catalog of nothing but some snapshots.
type pinned map[string]*segment.Snapshot

func (p pinned) Table(name string) (*segment.Snapshot, error) { return p[name], nil }
func (p pinned) View(string) (*syntax.Query, bool, error)     { return nil, false, nil }
