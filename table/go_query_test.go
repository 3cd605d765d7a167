package table_test

import (
	"context"
	"database/sql"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/tablefs/table"
)

func TestArgumentsAreValues(t *testing.T) {
	store, made := goTable(t, "n INT, word STRING")
	succeed(t, table.Insert(t.Context(), made, [][]any{{1, "?"}, {2, "b"}, {3, "c"}}))
	succeed(t, store.Execute(t.Context(), "UPDATE t SET word = ? WHERE n = ?; -- and ?", "it's", 3))
	for _, c := range []struct {
		sql  string
		args []any
		want []string
	}{
		{"SELECT word FROM t WHERE n IN (?, ?)", []any{1, 3}, []string{"?", "it's"}},
		{"SELECT n FROM t WHERE n IN (?) AND word NOT IN ( ? )", []any{[]int{1, 3}, []string{"?", "b"}}, []string{"3"}},
		{"SELECT n FROM t WHERE n IN (?) OR n IN (?)", []any{[]int{}, []int(nil)}, nil},
		{"SELECT count(*) FROM t WHERE n NOT IN (?)", []any{[]int{}}, []string{"3"}},
		{"SELECT n FROM t WHERE word = '?' /* ? */ OR word LIKE ?", []any{"b%"}, []string{"1", "2"}},
		{"SELECT n FROM t WHERE word = ?", []any{"word"}, nil},
		{"SELECT 1-?", []any{-1}, []string{"2"}},
		{"SELECT -?", []any{5}, []string{"-5"}},
		{"SELECT n FROM t WHERE n BETWEEN ? AND ? LIMIT ? OFFSET ?", []any{1, 2.5, 5, 1}, []string{"2"}},
		{"SELECT n FROM t WHERE n = (SELECT max(n) - ? FROM t)", []any{1}, []string{"2"}},
		{"SELECT sum(n + ?) || ',' || sum(n + ?) FROM t", []any{1, 2}, []string{"9,12"}},
		{"SELECT DISTINCT ? FROM t", []any{"a"}, []string{"a"}},
		{"SELECT CAST(DATE '2024-01-01' + INTERVAL (?) DAY AS DATE)", []any{2}, []string{"2024-01-03"}},
	} {
		if got, err := goRows[string](store, c.sql, c.args...); err != nil || !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s gave %q, %v, want %q", c.sql, got, err, c.want)
		}
	}
	for _, c := range []struct {
		sql  string
		args []any
		text string
	}{
		{"DELETE FROM t WHERE n = ?", nil, "none was given"},
		{"DELETE FROM t WHERE n = ?", []any{1, 2}, "number of arguments is 2"},
		{"DELETE FROM t WHERE n = ? OR n = ?", []any{1}, "has 2 ?"},
		{"DELETE FROM t WHERE n = ?", []any{func() {}}, "argument 1"},
		{"DELETE FROM t WHERE n = ?", []any{"1 OR TRUE"}, "is not a number"},
		{"DELETE FROM ?", []any{"t"}, "expected"},
		{"DELETE FROM t; DELETE FROM t WHERE n = ?", []any{1}, "one statement"},
		{"INSERT INTO t SELECT * FROM t LIMIT ?", []any{-1}, "whole number"},
		{"CREATE VIEW v AS SELECT n FROM t WHERE n = ?", []any{1}, "saved as text"},
		{"CREATE MATERIALIZED VIEW v AS SELECT n FROM t WHERE n = ?", []any{1}, "saved as text"},
	} {
		expectError(t, store.Execute(t.Context(), c.sql, c.args...), table.ErrInvalid, c.text)
	}
	if got, err := goRows[int](store, "SELECT count(*) FROM t"); err != nil || got[0] != 3 {
		t.Fatal("a refused statement changed the table:", got, err)
	}
}

func TestSelectReadsOneSnapshotUntilClosed(t *testing.T) {
	const odd = `a"; b?`
	_, made := goTable(t, `n INT, "a""; b?" STRING`)
	succeed(t, table.Insert(t.Context(), made, [][]any{{1, "x,y"}, {2, ""}, {3, nil}}))
	q, err := made.Select(t.Context(), []string{odd, "n"}, "n < ?", 10)
	succeed(t, err)
	succeed(t, table.Insert(t.Context(), made, [][]any{{4, "later"}}))
	for row, err := range table.Rows[*struct{ N int }](t.Context(), q) {
		if succeed(t, err); row.N == 2 {
			break
		}
	}
	var out strings.Builder
	n, err := q.WriteCSV(t.Context(), &out)
	if want := "\"a\"\"; b?\",n\n\"x,y\",1\n\"\",2\n,3\n"; err != nil || out.String() != want || n != int64(len(want)) {
		t.Errorf("got %q, %d, %v, want %q", out.String(), n, err, want)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = q.WriteCSV(cancelled, &out)
	expectError(t, err, context.Canceled, "")
	q.Close()
	q.Close()
	for _, err = range q.Batches(t.Context()) {
	}
	expectError(t, err, table.ErrInvalid, "closed")
}

func TestErrorsHaveKinds(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "store")
	_, err := table.Open(dir, table.Options{})
	expectError(t, err, table.ErrNotFound, "store")
	store, err := table.Open(dir, table.Options{Create: true})
	succeed(t, err)
	succeed(t, store.Execute(t.Context(), "CREATE TABLE t (n INT)"))
	_, err = store.CreateTable("t")
	expectError(t, err, table.ErrExists, `"t"`)
	_, err = store.Query(t.Context(), "SELECT * FROM missing")
	expectError(t, err, table.ErrNotFound, "missing")
	succeed(t, store.Close())

	store, err = table.Open(dir, table.Options{ReadOnly: true})
	succeed(t, err)
	made, err := store.Table("t")
	succeed(t, err)
	expectError(t, table.Insert(t.Context(), made, []int{1}), table.ErrReadOnly, "read-only")
	_, err = made.Select(t.Context(), []string{"n + 1"}, "")
	expectError(t, err, table.ErrInvalid, "n + 1")
	succeed(t, store.Close())
}

func TestTimeArgumentsInATableWithAZone(t *testing.T) {
	store, made := goTable(t, "wall TIMESTAMP, instant TIMESTAMPTZ")
	succeed(t, store.Execute(t.Context(), "ALTER TABLE t SET TBLPROPERTIES ('time_zone' = 'Asia/Tokyo')"))
	noon := time.Date(2024, 1, 15, 12, 0, 0, 0, time.UTC)
	succeed(t, table.Insert(t.Context(), made, [][]any{{noon, noon}}))
	inTokyo := time.Date(2024, 1, 15, 12, 0, 0, 0, time.FixedZone("", 9*60*60))
	got, err := goRows[[]any](store, "SELECT * FROM t WHERE wall = ? AND wall = ? AND instant = ?", "2024-01-15 12:00:00", inTokyo, noon)
	if err != nil || !reflect.DeepEqual(got, [][]any{{noon, noon}}) {
		t.Fatal(got, err)
	}
	for _, where := range []string{
		"wall = ?", "? = wall", "wall IN (?)", "wall BETWEEN ? AND wall AND wall <= ?", "instant = ?", "wall = CAST(? AS TIMESTAMP)",
		"wall = coalesce(?, wall)", "greatest(wall, ?) = wall", "wall IN (SELECT max(wall) FROM t HAVING max(wall) = ?)",
	} {
		for _, arg := range []any{got[0][0], &noon, sql.Null[time.Time]{V: noon, Valid: true}} {
			args := slices.Repeat([]any{arg}, strings.Count(where, "?"))
			if n, err := goRows[int](store, "SELECT count(*) FROM t WHERE "+where, args...); err != nil || n[0] != 1 {
				t.Errorf("%s with a %T found %v, %v", where, arg, n, err)
			}
		}
	}
	for _, statement := range []string{
		"INSERT OVERWRITE t VALUES (?, ?)", "INSERT OVERWRITE t (instant, WALL) VALUES (?, ?)", "UPDATE t SET wall = ?, instant = ?",
	} {
		noon = noon.Add(time.Hour)
		succeed(t, store.Execute(t.Context(), statement, noon, noon))
		if got, err := goRows[[]any](store, "SELECT * FROM t WHERE wall IN (?)", []time.Time{noon}); err != nil || !reflect.DeepEqual(got, [][]any{{noon, noon}}) {
			t.Errorf("%s stored %v, %v", statement, got, err)
		}
	}
}
