package table_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"net/netip"
	"reflect"
	"strings"
	"testing"
	"time"

	"example.com/tablefs/table"
)

// goTable makes the table t in a new store, with no columns if none are given.
func goTable(t *testing.T, columns string) (*table.Store, *table.Table) {
	t.Helper()
	store, err := table.Open(t.TempDir(), table.Options{Create: true})
	succeed(t, err)
	t.Cleanup(func() { succeed(t, store.Close()) })
	if columns == "" {
		_, err = store.CreateTable("t")
	} else {
		err = store.Execute(t.Context(), "CREATE TABLE t ("+columns+")")
	}
	succeed(t, err)
	made, err := store.Table("t")
	succeed(t, err)
	return store, made
}

func goRows[T any](store *table.Store, sql string, args ...any) (rows []T, err error) {
	q, err := store.Query(context.Background(), sql, args...)
	if err != nil {
		return nil, err
	}
	defer q.Close()
	for row, err := range table.Rows[T](context.Background(), q) {
		if err != nil {
			return nil, err
		}
		rows = append(rows, row)
	}
	return rows, nil
}

// roundTrip stores values as rows, and expects to read each back, and to find it as an argument.
func roundTrip[T any](t *testing.T, columnType string, values ...T) {
	t.Run(fmt.Sprint(columnType, " as ", reflect.TypeFor[T]()), func(t *testing.T) {
		type row struct {
			ID int
			V  T
		}
		var rows []row
		for i, v := range values {
			rows = append(rows, row{i, v})
		}
		store, made := goTable(t, "id INT, v "+columnType)
		succeed(t, table.Insert(t.Context(), made, rows))
		if got, err := goRows[row](store, "SELECT * FROM t"); err != nil || !reflect.DeepEqual(got, rows) {
			t.Fatalf("got %v, %v, want %v", got, err, rows)
		}
		for i, v := range values {
			got, err := goRows[int](store, "SELECT id FROM t WHERE v = ? OR v IS NULL AND ? IS NULL", v, v)
			if err != nil || !reflect.DeepEqual(got, []int{i}) {
				t.Errorf("the argument %v found %v, %v", v, got, err)
			}
			succeed(t, store.Execute(t.Context(), "INSERT INTO t VALUES (?, ?)", 100+i, v))
			if got, err := goRows[row](store, "SELECT * FROM t WHERE id = ?", 100+i); err != nil || !reflect.DeepEqual(got, []row{{100 + i, v}}) {
				t.Errorf("the argument %v was stored as %v, %v", v, got, err)
			}
		}
	})
}

func TestEveryTypeSurvivesGoValues(t *testing.T) {
	first, day := time.Time{}, time.Date(1969, 12, 31, 0, 0, 0, 0, time.UTC)
	last := time.Date(9999, 12, 31, 23, 59, 59, 999_999_000, time.UTC)
	type point struct {
		X    int
		Name *string `tablefs:"the name"`
	}
	roundTrip(t, "BOOLEAN", new(true), new(false), nil)
	roundTrip[int16](t, "SMALLINT", math.MinInt16, math.MaxInt16)
	roundTrip[int32](t, "INT", math.MinInt32, math.MaxInt32)
	roundTrip[int64](t, "BIGINT", math.MinInt64, math.MaxInt64, math.MaxInt64-1)
	roundTrip(t, "BIGINT", sql.NullInt64{Valid: true}, sql.NullInt64{})
	roundTrip[uint64](t, "DECIMAL(22,2)", 0, math.MaxUint64)
	roundTrip(t, "DECIMAL(9,2)", 19.99, -0.1, 9999999.99)
	roundTrip(t, "DECIMAL(38,4)", "-9999999999999999999999999999999999.9999", "-9999999999999999999999999999999999.9998", "0.0001")
	roundTrip(t, "DOUBLE", 0.1, math.MaxFloat64, math.SmallestNonzeroFloat64, math.Inf(-1))
	roundTrip[float32](t, "DOUBLE", 0.1, math.MaxFloat32)
	roundTrip(t, "DOUBLE", 1<<53, -3)
	roundTrip(t, "DATE", first, day)
	roundTrip(t, "DATE", "2024-02-29")
	roundTrip(t, "TIMESTAMP", first, day, last)
	roundTrip(t, "TIMESTAMPTZ", first, day.Add(time.Microsecond), last)
	roundTrip(t, "STRING", new(""), nil, new("NULL"), new(`'; DROP TABLE t; -- "?" %2F /*`), new(" é😀\x00\n"), new("id"))
	roundTrip(t, "STRING", netip.MustParseAddr("192.0.2.1"))
	roundTrip(t, "CHAR(2)", "é😀", "a")
	roundTrip(t, "VARCHAR(3)", sql.Null[string]{V: "abc", Valid: true}, sql.Null[string]{})
	roundTrip(t, "BINARY", []byte{0, 0xff, '\\', 'x', '\''}, []byte{}, nil)
	roundTrip(t, "ARRAY<INT>", []*int{new(1), nil}, []*int{}, nil)
	roundTrip(t, "ARRAY<BINARY>", [][]byte{{0xff, '"'}})
	roundTrip(t, "MAP<STRING, ARRAY<DOUBLE>>", map[string][]float64{`"b"`: {0.5}, "a": nil}, map[string][]float64{}, nil)
	roundTrip(t, "MAP<INT, TIMESTAMPTZ>", map[int]time.Time{10: day, 9: last})
	roundTrip(t, `STRUCT<X BIGINT, "the name" STRING>`, &point{1, new("a")}, &point{}, nil)
}

func expectError(t *testing.T, err, kind error, text string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want the kind %q and %q", err, kind, text)
	}
}

func TestInsertRefusesWhatItCannotHold(t *testing.T) {
	day := time.Date(2024, 1, 15, 0, 0, 0, 0, time.UTC)
	for _, c := range []struct {
		column    string
		good, bad any
		text      string
	}{
		{"SMALLINT", 1, 40000, "SMALLINT cannot hold 40000"},
		{"BIGINT", 1, uint64(1 << 63), "cannot hold 9223372036854775808"},
		{"INT", 1.0, 1.5, "cannot hold 1.5"},
		{"INT", 1, true, "a Go bool does not match INT; use int64"},
		{"INT NOT NULL", 1, nil, "NOT NULL"},
		{"DOUBLE", 1, 1<<53 + 1, "cannot hold 9007199254740993"},
		{"DECIMAL(4,2)", 99, 100, "cannot hold 100"},
		{"DECIMAL(4,2)", 0.12, 0.125, "cannot hold 0.125"},
		{"DECIMAL(4,2)", 0, math.NaN(), "cannot hold NaN"},
		{"DATE", day, day.Add(time.Hour), "midnight"},
		{"TIMESTAMP", day, day.In(time.FixedZone("", 3600)), "in UTC"},
		{"TIMESTAMPTZ", day.In(time.FixedZone("", 3600)), day.Add(1), "Truncate"},
		{"TIMESTAMPTZ", day, day.AddDate(8000, 0, 0), "9999"},
		{"STRING", "", 5, "a Go int does not match STRING"},
		{"STRING", "", "\xff", "not UTF-8"},
		{"VARCHAR(2)", "ab", "abc", "too long"},
		{"ARRAY<SMALLINT>", []int{1}, []int{1 << 20}, "cannot hold 1048576"},
	} {
		store, made := goTable(t, "v "+c.column)
		err := table.Insert(t.Context(), made, [][]any{{c.good}, {c.bad}})
		expectError(t, err, table.ErrBadData, `row 2, column "v": `)
		expectError(t, err, table.ErrBadData, c.text)
		if rows, err := goRows[any](store, "SELECT * FROM t"); len(rows) > 0 || err != nil {
			t.Errorf("%s kept %v, %v", c.column, rows, err)
		}
	}
	_, made := goTable(t, "a INT, b INT")
	expectError(t, table.Insert(t.Context(), made, []struct{ A time.Time }{{}}), table.ErrInvalid, "time.Time does not match INT")
	expectError(t, table.Insert(t.Context(), made, []struct{ C int }{{}}), table.ErrInvalid, `"C"`)
	expectError(t, table.Insert(t.Context(), made, [][]any{{1}}), table.ErrBadData, "1 values for 2 columns")
	expectError(t, table.Insert(t.Context(), made, []*struct{ A int }{nil}), table.ErrBadData, "nil pointer")
}

func readError[T any](store *table.Store, expression string) error {
	_, err := goRows[T](store, "SELECT "+expression)
	return err
}

func TestRowsRefusesWhatGoCannotHold(t *testing.T) {
	store, _ := goTable(t, "")
	expectError(t, readError[int8](store, "128"), table.ErrBadData, "int8 cannot hold 128")
	expectError(t, readError[uint](store, "-1"), table.ErrBadData, "uint cannot hold -1")
	expectError(t, readError[int64](store, "9223372036854775808"), table.ErrBadData, "cannot hold")
	expectError(t, readError[int](store, "1.50"), table.ErrBadData, "cannot hold 1.50")
	expectError(t, readError[int](store, "15e-1"), table.ErrBadData, "cannot hold 1.5")
	expectError(t, readError[float64](store, "9007199254740993"), table.ErrBadData, "cannot hold")
	expectError(t, readError[float64](store, "0.12345678901234567890"), table.ErrBadData, "use string")
	expectError(t, readError[float32](store, "1e-1"), table.ErrBadData, "use float64")
	expectError(t, readError[float32](store, "16777217"), table.ErrBadData, "cannot hold")
	expectError(t, readError[int](store, "CAST(NULL AS INT)"), table.ErrBadData, "cannot hold NULL; use *int")
	expectError(t, readError[string](store, "NULL"), table.ErrBadData, "cannot hold NULL")
	expectError(t, readError[[]int](store, "CAST('[1,null]' AS ARRAY<INT>)"), table.ErrBadData, "cannot hold NULL")
	expectError(t, readError[int](store, "'1'"), table.ErrInvalid, "does not match STRING")
	expectError(t, readError[int](store, "1, 2"), table.ErrInvalid, "row of 2 columns")
	expectError(t, readError[struct{ AB int }](store, "1 AS a_b, 2 AS ab"), table.ErrInvalid, "matches both")
}

func TestInsertGivesColumnsAndDefaults(t *testing.T) {
	type stamp struct{ At time.Time }
	type row struct {
		stamp
		UserID  uint64 `tablefs:"user id"`
		Tags    map[string]int32
		Skipped chan int `tablefs:"-"`
	}
	store, made := goTable(t, "")
	succeed(t, table.Insert(t.Context(), made, []*row{{UserID: 1}}))
	succeed(t, store.Execute(t.Context(), "ALTER TABLE t ADD COLUMN n INT DEFAULT 7"))
	succeed(t, table.Insert(t.Context(), made, []struct{ UserID int }{{2}}))
	got, err := goRows[[]any](store, "SELECT * FROM t")
	if want := [][]any{{time.Time{}, "1", nil, int64(7)}, {nil, "2", nil, int64(7)}}; err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("got %v, %v, want %v", got, err, want)
	}
}

func TestInsertFromIsOneTransaction(t *testing.T) {
	store, made := goTable(t, "n INT")
	count := func(last func() error) func(func(int, error) bool) {
		return func(yield func(int, error) bool) {
			for n := range 10_000 {
				if !yield(n, nil) {
					return
				}
			}
			yield(0, last())
		}
	}
	broken := errors.New("the source broke")
	expectError(t, table.InsertFrom(t.Context(), made, count(func() error { return broken })), broken, "cannot insert")
	retype := func() error { return store.Execute(t.Context(), "ALTER TABLE t ALTER COLUMN n TYPE BIGINT") }
	expectError(t, table.InsertFrom(t.Context(), made, count(retype)), table.ErrBusy, "cannot insert")
	succeed(t, table.InsertFrom(t.Context(), made, count(func() error { return nil })))
	if got, err := goRows[int](store, "SELECT sum(n) FROM t"); err != nil || got[0] != 49_995_000 {
		t.Fatal(got, err)
	}
}

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
