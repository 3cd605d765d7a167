package undo

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/query"
	"example.com/tablefs/query/bind"
	"example.com/tablefs/query/relation"
	"example.com/tablefs/query/scan"
	"example.com/tablefs/segment"
	"example.com/tablefs/segment/manifest"
	"example.com/tablefs/sqlfilter/syntax"
	"example.com/tablefs/table/engine"
	"example.com/tablefs/table/property"
)

// KeyOf lists the columns of a version's primary key.
func KeyOf(table *segment.Snapshot) types.Schema {
	key, _ := property.KeyColumns(table.Properties(), table.Schema()) // a table that lacks its key's columns has no rows
	return key
}

// keepKeysUnique lets a displaced row come back only if no row that stays has its key.
func (u *undo) keepKeysUnique(ctx context.Context, key types.Schema) error {
	var equal []string
	for _, column := range key {
		equal = append(equal, fmt.Sprintf("a.%s = b.%[1]s", syntax.QuoteExact(column.Name)))
	}
	sameKey := strings.Join(equal, " AND ")
	if len(u.made.Loads) > 1 { // each file displaced only the rows with its own keys
		together := u.back
		u.back = rowSet{}
		own := "SELECT a._load, a._row FROM a WHERE EXISTS (SELECT 1 FROM b WHERE " + sameKey + ")"
		if err := u.scan(ctx, own, u.loadsOf(together), u.loadsOf(nil, u.load), func(r row, _ *vector.Batch, _ int) {
			if together.has(r) {
				u.back.of(r.load).Add(r.ordinal)
			}
		}); err != nil {
			return err
		}
	}
	u.takeWaiting()
	returning := u.loadsOf(u.back, u.revived...)
	pairs := "SELECT a._load, a._row, b._load, b._row FROM a JOIN b ON " + sameKey
	err := u.scan(ctx, fmt.Sprintf("%s WHERE b._load <> %d", pairs, u.load), returning, nil, func(r row, batch *vector.Batch, i int) {
		u.withhold(r, rowAt(batch, 2, i).load)
	})
	if err != nil || len(u.waiting) == 0 {
		return err
	}
	// Of the returning rows with one key the newest shows, and the others wait for it.
	return u.scan(ctx, pairs+" WHERE b._load > a._load ORDER BY b._load DESC", returning, returning, func(r row, batch *vector.Batch, i int) {
		if newer := rowAt(batch, 2, i); u.returns(newer) {
			u.withhold(r, newer.load)
		}
	})
}

func (u *undo) takeWaiting() {
	for _, w := range u.waiting {
		u.back.addAll(w.Rows)
	}
}

// returns reports whether the undo makes a row show.
func (u *undo) returns(r row) bool {
	if _, revived := slices.BinarySearch(u.revived, r.load); !revived {
		return u.back.has(r) && u.now.HasLoad(r.load)
	}
	deleted := u.now.Deleted(r.load)
	return u.back.has(r) || !u.withheld.has(r) && (deleted == nil || !deleted.Contains(r.ordinal))
}

// blocker is what some withheld rows have in common: see manifest.Withheld.
type blocker struct{ load, source uint64 }

// withhold keeps a returning row hidden until the load that has its key is undone.
func (u *undo) withhold(r row, holder uint64) {
	if !u.returns(r) {
		return
	}
	if u.back.has(r) {
		u.back.remove(r)
	} else {
		u.withheld.of(r.load).Add(r.ordinal)
	}
	w := blocker{holder, u.sourceOf(r)}
	if u.waits[w] == nil {
		u.waits[w] = rowSet{}
	}
	u.waits[w].of(r.load).Add(r.ordinal)
}

// sourceOf returns the last version that showed a returning row.
func (u *undo) sourceOf(r row) uint64 {
	for _, w := range u.waiting {
		i, found := slices.BinarySearchFunc(w.Rows, r.load, func(l manifest.LoadRows, load uint64) int { return cmp.Compare(l.Load, load) })
		if found && w.Rows[i].Rows.Contains(r.ordinal) {
			return w.Source
		}
	}
	return u.made.Version - 1
}

func (u *undo) stillWaiting() (all []manifest.Withheld) {
	inOrder := func(a, b blocker) int { return cmp.Or(cmp.Compare(a.load, b.load), cmp.Compare(a.source, b.source)) }
	for _, w := range slices.SortedFunc(maps.Keys(u.waits), inOrder) {
		all = append(all, manifest.Withheld{For: w.load, Source: w.source, Rows: u.waits[w].list()})
	}
	return all
}

func (u *undo) loadsOf(rows rowSet, more ...uint64) *manifest.Set {
	loads := new(manifest.Set)
	loads.AddMany(more)
	for _, r := range rows.list() {
		loads.Add(r.Load)
	}
	return loads
}

// scan visits the rows of a query over the tables a and b. Each holds every retained
// row of some loads, deleted or not; nil loads give b the rows that show now.
func (u *undo) scan(ctx context.Context, sql string, a, b *manifest.Set, visit func(row, *vector.Batch, int)) error {
	if a.IsEmpty() {
		return nil
	}
	tables := map[string]*segment.Snapshot{"b": u.now}
	for name, loads := range map[string]*manifest.Set{"a": a, "b": b} {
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
	return batches(ctx, u.table.Store, sql, tables, func(batch *vector.Batch) error {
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
func batches(ctx context.Context, s *engine.Store, sql string, tables map[string]*segment.Snapshot, emit func(*vector.Batch) error) error {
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
	return query.New(bound, query.Options{Budget: s.Stored.Budget(), Jobs: s.Stored.Jobs()}).Batches(ctx, emit)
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

func (p pinned) Table(name string) (relation.Relation, error) { return scan.Table(p[name]), nil }

func (p pinned) View(string) (*syntax.Query, bool, error) { return nil, false, nil }
