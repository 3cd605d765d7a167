package engine_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/sqlfilter/syntax"
	"example.com/tablefs/table/engine"
	"example.com/tablefs/table/saved"
	"example.com/tablefs/table/statements"
)

// move is one operation, and what the model expects of it.
type move struct {
	text    string
	act     func(*engine.Store) error
	after   tableModel
	origin  *origin // of the rows that it adds
	forgets bool    // earlier versions
	unsets  string  // a property that was set for this move alone
}

// weightedOperations repeats each operation by its weight. One gives nil if it does not apply now.
var weightedOperations = func() (all []func(*life) *move) {
	for _, operation := range []struct {
		weight int
		choose func(*life) *move
	}{
		{20, (*life).load}, // an upsert if the table has a key
		{10, (*life).stream},
		{2, (*life).overwrite},
		{7, (*life).delete},
		{7, (*life).update},
		{8, (*life).alter},
		{4, (*life).index},
		{6, (*life).view},
		{6, (*life).undo},
		{8, (*life).compact},
		{4, (*life).restore},
		{4, (*life).clean},
		{1, (*life).purge},
		{4, (*life).expire},
		{3, (*life).exceedQuota},
	} {
		all = append(all, slices.Repeat([]func(*life) *move{operation.choose}, operation.weight)...)
	}
	return all
}()

var cities = []string{"Oslo", "Rome", "Lima", "Pune"}

func (l *life) statement(after tableModel, format string, arguments ...any) *move {
	text := fmt.Sprintf(format, arguments...)
	return &move{text: text, act: executing(text), after: after}
}

func executing(text string) func(*engine.Store) error {
	return func(s *engine.Store) error { return statements.Execute(context.Background(), s, text) }
}

func (l *life) nextSerial() int {
	l.serial++
	return l.serial
}

// adding makes a move of a few new rows with different keys, and returns those as CSV.
func (l *life) adding(file string, overwrite bool) (*move, string) {
	next := &move{after: l.now.clone(), origin: &origin{file: file, replaces: overwrite || l.keyed}}
	var rows []rowModel
	for _, key := range l.random.Perm(l.keys)[:1+l.random.IntN(min(oneOf(l, 2, 9), l.keys))] {
		row := rowModel{serial: l.nextSerial(), origin: next.origin, cells: map[int]string{0: strconv.Itoa(key), 1: oneOf(l, cities...), 2: fmt.Sprint("row", l.serial)}}
		for _, column := range l.now.columns[3:] {
			row.cells[column.serial] = oneOf(l, "", "7", strconv.Itoa(l.random.IntN(1000)))
		}
		rows = append(rows, row)
	}
	if l.bulky && file != "" && l.random.IntN(8) == 0 {
		rows[0].cells[2] += bulkText
	}
	next.after.displaced[next.origin] = next.after.remove(func(old rowModel) bool {
		return overwrite || l.keyed && slices.ContainsFunc(rows, old.sameKey)
	})
	next.after.add(rows)
	lines := l.now.lines(rows)
	next.text = fmt.Sprintf("add %q, overwrite %v: %q", file, overwrite, abridged(lines))
	return next, lines
}

// bulkText gives its load data files.
var bulkText = strings.NewReplacer(",", "", "\n", "").Replace(bulkRows)

func (l *life) send(overwrite bool) *move {
	name := fmt.Sprintf("f%d.csv", l.nextSerial())
	next, lines := l.adding(name, overwrite)
	next.act = sending(name, l.now.header()+"\n"+lines, overwrite)
	return next
}

func (l *life) load() *move { return l.send(false) }

func (l *life) overwrite() *move { return l.send(true) }

func (l *life) stream() *move {
	next, lines := l.adding("", false)
	next.act = streaming(lines)
	return next
}

func streaming(lines string) func(*engine.Store) error {
	return func(s *engine.Store) error {
		t, err := s.Table("t")
		if err != nil {
			return err
		}
		return t.Append(context.Background(), []byte(lines))
	}
}

func (l *life) condition() (string, func(rowModel) bool) {
	key, city := l.random.IntN(l.keys), oneOf(l, cities...)
	keyOf := func(row rowModel) int {
		n, _ := strconv.Atoi(row.cells[0])
		return n
	}
	switch l.random.IntN(4) {
	case 0:
		return fmt.Sprint("id = ", key), func(row rowModel) bool { return keyOf(row) == key }
	case 1:
		return fmt.Sprintf("id between %d and %d", key, key+8), func(row rowModel) bool { return keyOf(row) >= key && keyOf(row) <= key+8 }
	case 2:
		return fmt.Sprintf("city like '%%%s%%'", city[1:]), func(row rowModel) bool { return row.cells[1] == city }
	}
	last := l.now.columns[len(l.now.columns)-1]
	return last.name + " is null", func(row rowModel) bool { return row.cell(last) == "" }
}

func (l *life) delete() *move {
	condition, matches := l.condition()
	after := l.now.clone()
	after.remove(matches)
	return l.statement(after, "DELETE FROM t WHERE %s", condition)
}

func (l *life) update() *move {
	condition, matches := l.condition()
	city := oneOf(l, cities...)
	next := l.statement(l.now.clone(), "UPDATE t SET city = '%s' WHERE %s", city, condition)
	old := next.after.remove(matches)
	if len(old) > 0 {
		next.origin = &origin{update: true, replaces: true}
		next.after.displaced[next.origin] = old
	}
	for _, row := range old {
		row.serial, row.origin = l.nextSerial(), next.origin
		next.after.add([]rowModel{row.with(l.now.columns[1], city)})
	}
	return next
}

// otherKind keeps a column from being both text and a decimal in its life: the
// store refuses that, because 7 and 7.0 are different text.
func (l *life) otherKind(column columnModel) string {
	kinds := []string{"INT", "BIGINT", []string{"STRING", decimalKind}[column.serial%2]}
	return oneOf(l, slices.DeleteFunc(kinds, func(kind string) bool { return kind == column.kind })...)
}

func (l *life) alter() *move {
	after := l.now.clone()
	serial := l.nextSerial()
	name := fmt.Sprint("c", serial)
	if len(after.columns) < 4+l.random.IntN(3) {
		column := columnModel{serial, name, "INT", oneOf(l, "", "5")}
		after.columns = append(after.columns, column)
		if column.initial == "" {
			return l.statement(after, "ALTER TABLE t ADD COLUMN %s INT", name)
		}
		return l.statement(after, "ALTER TABLE t ADD COLUMN %s INT DEFAULT %s", name, column.initial)
	}
	i := 3 + l.random.IntN(len(after.columns)-3)
	old := after.columns[i]
	switch l.random.IntN(5) {
	case 0:
		after.columns = slices.Delete(after.columns, i, i+1)
		return l.statement(after, "ALTER TABLE t DROP COLUMN %s", old.name)
	case 1:
		after.columns[i].name = name
		return l.statement(after, "ALTER TABLE t RENAME COLUMN %s TO %s", old.name, name)
	case 2:
		if l.sorted {
			return l.statement(after, "ALTER TABLE t SET TBLPROPERTIES (sort_columns='%s')", oneOf(l, "id", "city", "city,id"))
		}
	}
	after.columns[i].kind = l.otherKind(old)
	return l.statement(after, "ALTER TABLE t ALTER COLUMN %s TYPE %s", old.name, after.columns[i].kind)
}

func (l *life) index() *move {
	kind := oneOf(l, "btree", "bloom", "ngram")
	column := map[string]string{"btree": "id", "bloom": "id", "ngram": "city"}[kind]
	if l.random.IntN(3) == 0 {
		return l.statement(l.now, "DROP INDEX IF EXISTS by_%s ON t", kind)
	}
	return l.statement(l.now, "CREATE INDEX IF NOT EXISTS by_%s ON t (%s) USING %[1]s", kind, column)
}

func (l *life) view() *move {
	if l.random.IntN(8) == 0 {
		return l.statement(l.now, "DROP MATERIALIZED VIEW IF EXISTS totals")
	}
	next := l.statement(l.now, "CREATE MATERIALIZED VIEW IF NOT EXISTS totals AS SELECT city, count(*) AS n FROM t GROUP BY city; REFRESH MATERIALIZED VIEW totals")
	refresh := next.act
	next.act = func(s *engine.Store) error {
		if err := refresh(s); err != nil {
			return err
		}
		rows, err := printed(saved.Query(l.Context(), s, "totals"))
		if err == nil {
			l.compare("the view", rows, l.now.totals(), true)
		}
		return err
	}
	return next
}

func (l *life) undo() *move {
	if len(l.now.rows) == 0 {
		return nil
	}
	return l.undoing(oneOf(l, l.now.rows...).origin)
}

// undoAny also chooses among the loads whose rows have all been replaced or deleted.
func (l *life) undoAny() *move {
	snapshot, err := l.table().Snapshot(l.Context())
	l.check(err)
	defer snapshot.Close()
	loads := slices.SortedFunc(maps.Keys(l.now.displaced), func(a, b *origin) int { return cmp.Compare(a.version, b.version) })
	loads = slices.DeleteFunc(loads, func(load *origin) bool {
		id, _ := strconv.ParseUint(load.id, 10, 64)
		return !snapshot.HasLoad(id)
	})
	if len(loads) == 0 {
		return nil
	}
	return l.undoing(oneOf(l, loads...))
}

func (l *life) undoing(undone *origin) *move {
	oldest := slices.Min(slices.Collect(maps.Keys(l.retained)))
	expired := undone.replaces && undone.version <= oldest ||
		slices.ContainsFunc(l.now.displaced[undone], func(row rowModel) bool { return row.withheld != nil && row.withheld.version <= oldest })
	if !l.keyed && undone.update && l.now.updatedSince(undone) || expired {
		return nil // the store refuses these, or no longer has every row
	}
	after := l.now.clone()
	after.undo(undone, l.keyed)
	return l.statement(after, "UNDO LOAD %s ON t", undone.id)
}

func (l *life) compact() *move {
	return l.statement(l.now, "ALTER TABLE t COMPACT '%s'", oneOf(l, "minor", "major"))
}

func (l *life) restore() *move {
	version := l.someVersion()
	return l.statement(l.retained[version], "RESTORE TABLE t TO VERSION %d", version)
}

func (l *life) clean() *move { return l.statement(l.now, "CLEAN FILES FOR TABLE t") }

func (l *life) purge() *move {
	next := l.statement(l.now, "PURGE TABLE t")
	next.forgets = true
	return next
}

func (l *life) expire() *move {
	condition, matches := l.condition()
	l.perform(l.statement(l.now, "ALTER TABLE t SET TBLPROPERTIES (expire=%s)", syntax.QuoteString(condition)))
	after := l.now.clone()
	after.remove(matches)
	next := l.statement(after, "CLEAN FILES FOR TABLE t")
	next.unsets = "expire"
	return next
}

func (l *life) exceedQuota() *move {
	l.perform(l.statement(l.now, "ALTER TABLE t SET TBLPROPERTIES (quota='1')"))
	refused := l.load()
	return &move{text: "past the quota: " + refused.text, act: overQuota(refused.act), after: l.now, unsets: "quota"}
}

// overQuota succeeds if an act is refused for that reason.
func overQuota(refused act) act {
	return func(s *engine.Store) error {
		if err := refused(s); !errors.Is(err, fault.OverQuota) {
			return errors.Join(errors.New("the quota was not applied"), err)
		}
		return nil
	}
}
