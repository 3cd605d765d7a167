package materialized_test

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/disk/simdisk"
	"example.com/tablefs/table/engine"
	"example.com/tablefs/table/statements"
)

var ctx = context.Background()

// failer is what testing.T and rapid.T share.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

// fixture is one process on a simulated disk.
type fixture struct {
	t       failer
	disk    *simdisk.Disk
	process *simdisk.Process
	*engine.Store
	files int
}

const tables = `
CREATE TABLE sales (id INT, shop INT, city STRING, day DATE, qty INT, price DECIMAL(9,2));
CREATE TABLE shops (shop INT, region STRING, size INT);`

func newFixture(t failer) *fixture {
	f := &fixture{t: t}
	f.open(simdisk.New())
	f.run(tables)
	return f
}

func (f *fixture) open(disk *simdisk.Disk) {
	f.disk, f.process = disk, disk.Start(nil)
	var err error
	f.Store, err = engine.Open(context.Background(), "/store", engine.Options{Create: true, FS: f.process, PageRows: 8})
	f.check(err)
}

func (f *fixture) check(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatalf("%v", err)
	}
}

func (f *fixture) run(script string) {
	f.t.Helper()
	f.check(statements.Execute(ctx, f.Store, script))
}

var headers = map[string]string{"sales": "id,shop,city,day,qty,price\n", "shops": "shop,region,size\n"}

func (f *fixture) tryLoad(name, rows string, overwrite bool) error {
	t, err := f.Table(name)
	if err == nil {
		f.files++
		_, err = t.Load(ctx, fmt.Sprintf("%d.csv", f.files), strings.NewReader(headers[name]+rows), engine.LoadOptions{Overwrite: overwrite})
	}
	return err
}

func (f *fixture) load(name, rows string) {
	f.t.Helper()
	f.check(f.tryLoad(name, rows, false))
}

var viewName = regexp.MustCompile(`materialized view:? "?(\w+)`)

// ask returns a query's header and rows, and the first view that its explanation names.
func (f *fixture) ask(sql string, rewriting bool) (rows []string, view string) {
	f.t.Helper()
	f.SetRewriting(rewriting)
	defer f.SetRewriting(true)
	q, err := f.Query(ctx, sql)
	if err != nil {
		f.t.Fatalf("%s: %v", sql, err)
	}
	defer q.Close()
	return f.read(q)
}

func (f *fixture) read(q *engine.Query) (rows []string, view string) {
	f.t.Helper()
	var header []string
	for _, column := range q.Plan.Schema() {
		header = append(header, column.Name+" "+column.Type.String())
	}
	rows = append(rows, strings.Join(header, ","))
	f.check(q.Plan.Batches(ctx, func(batch *vector.Batch) error {
		for row := range batch.Rows {
			var cells []string
			for _, v := range batch.Columns {
				if value := v.Value(row); value.Null {
					cells = append(cells, "NULL")
				} else {
					cells = append(cells, types.Text(v.Type, value))
				}
			}
			rows = append(rows, strings.Join(cells, ","))
		}
		return nil
	}))
	explained, err := q.Plan.Explain(ctx)
	f.check(err)
	if found := viewName.FindStringSubmatch(explained); found != nil {
		view = found[1]
	}
	return rows, view
}

// compare checks that rewriting changes neither names, types nor rows, and returns the view that answered.
func (f *fixture) compare(sql string) string {
	f.t.Helper()
	want, none := f.ask(sql, false)
	got, view := f.ask(sql, true)
	unordered := regexp.MustCompile(`(?i)group by|distinct|shops|sales b`).MatchString(sql) && !strings.Contains(sql, "order by")
	if unordered {
		slices.Sort(want[1:])
		slices.Sort(got[1:])
	}
	if none != "" || !slices.Equal(got, want) {
		f.t.Fatalf("%s\nthrough %q:\n%s\nwithout views (%q):\n%s", sql, view, strings.Join(got, "\n"), none, strings.Join(want, "\n"))
	}
	return view
}

func (f *fixture) expectView(sql, want string) {
	f.t.Helper()
	if got := f.compare(sql); got != want {
		f.t.Fatalf("%s\nwas answered by %q, want %q", sql, got, want)
	}
}

func (f *fixture) expectRows(sql string, want ...string) {
	f.t.Helper()
	if got, _ := f.ask(sql, true); !slices.Equal(got[1:], want) {
		f.t.Fatalf("%s\ngave %q, want %q", sql, got[1:], want)
	}
}
