package views_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
	"testing"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/views/vfs"
)

const sales = "city,amount\nParis,7\nOslo,3\n,9\n"

// walk reads every listed file below dir, and counts them.
func (f *fixture) walk(dir string) (files int) {
	entries, err := f.lookup(dir).(vfs.Dir).List(ctx)
	f.must(err)
	for _, entry := range entries {
		if name := path.Join(dir, entry.Name); entry.IsDir {
			files += f.walk(name)
		} else {
			f.read(name)
			files++
		}
	}
	return files
}

func TestEveryListedFileCanBeRead(t *testing.T) {
	f := newFixture(t)
	empty := f.walk("")
	if empty < 12 {
		t.Errorf("an empty table gives only %d files", empty)
	}
	f.must(f.send("a.csv", sales))
	f.must(f.send("with:date_order=dmy/b.part", sales))
	f.fails(f.send("c.csv", "city,amount\n1,2,3\n"), fault.BadData)
	if files := f.walk(""); files != empty+3 {
		t.Errorf("a waiting file, a rejected one and its reason add %d files", files-empty)
	}
}

func TestSteps(t *testing.T) {
	f := newFixture(t)
	f.must(f.send("a.csv", sales))
	f.holds("t/query/amount>5/select:amount,_file/limit:1/out.csv", "amount,_file\n7,a.csv\n")
	f.lists("t/query/amount>5", "explain.txt", "out.csv")
	if text := f.read("t/query/amount>5/explain.txt"); !strings.Contains(text, "pages read: ") {
		t.Errorf("explain.txt holds %q", text)
	}
	f.fails(vfs.Cat(ctx, f.tree.Root(), "t/query/amont>5/out.csv", io.Discard), fault.Invalid, "amount")
	f.fails(vfs.Cat(ctx, f.tree.Root(), "t/query/.git", io.Discard), fault.NotFound)
	f.fails(vfs.Cat(ctx, f.tree.Root(), "t/query/out.csv/x", io.Discard), fault.NotFound)
	f.fails(vfs.Cat(ctx, f.tree.Root(), "t/query", io.Discard), fault.Invalid, "directory")
}

func TestFileIsOneSnapshotAndDirectoryIsNot(t *testing.T) {
	f := newFixture(t)
	f.must(f.send("a.csv", "n\n1\n"))
	dir := f.lookup("t/query/n>0").(vfs.Dir)
	file := f.lookup("t/query/n>0/out.csv").(vfs.File)
	f.must(f.send("b.csv", "n\n2\n"))
	if size, err := file.Size(ctx); size != 4 || err != nil {
		t.Errorf("the open file has size %d, %v", size, err)
	}
	f.must(file.Close())
	var text strings.Builder
	if f.must(vfs.Cat(ctx, dir, "out.csv", &text)); text.String() != "n\n1\n2\n" {
		t.Errorf("the kept directory gives %q", text.String())
	}
}

func TestListings(t *testing.T) {
	f := newFixture(t)
	f.must(f.send("=a.csv", "=cmd(),order\n@x,-3\n,5\n"))
	f.must(f.send("b.part", "x"))
	open := f.create("t/incoming/c.csv")
	f.column("t/loads.csv", "status", "loaded", "waiting", "loading")
	f.column("t/loads.csv", "file", "'=a.csv", "b.part", "c.csv")
	f.column("t/loads.csv", "rows", "2", "", "")
	f.must(f.finish(open, nil))
	f.column("t/segments.csv", "rows", "2")
	f.holds("t/columns.csv", "name,type,nulls,min,max,unit\n'=cmd(),STRING,1,'@x,'@x,\norder,BIGINT,0,-3,5,\n")
	f.holds("t/schema.sql", "CREATE TABLE t (\n  \"=cmd()\" STRING,\n  \"order\" BIGINT\n);\n")
}

func TestRemovingDestroysNoRows(t *testing.T) {
	f := newFixture(t)
	root := f.tree.Root().(vfs.Remover)
	f.must(f.send("a.part", sales))
	f.fails(root.Rmdir(ctx, "t"), fault.NotEmpty)
	f.must(f.rename("t/incoming/a.part", "t/incoming/a.csv"))
	f.fails(root.Rmdir(ctx, "t"), fault.NotEmpty)

	_, err := f.store.CreateTable(context.Background(), "u")
	f.must(err)
	f.fails(f.rename("u", "t"), fault.Exists)
	f.must(f.rename("u", "v"))
	f.must(root.Rmdir(ctx, "v"))
	f.lists("", "_errors.log", "_events.jsonl", "_help.txt", "_metrics.txt", "_running.csv", "_sql", "_tables.csv", "_views", "t")
	f.rows(sales)
}

func TestTableNames(t *testing.T) {
	f := newFixture(t)
	for _, name := range []string{"_x", ".git", "a\nb", "\xff"} {
		_, err := f.tree.Root().(vfs.DirMaker).Mkdir(ctx, name)
		f.fails(err, fault.Invalid)
	}
}

func TestErrorLogIsBoundedAndCannotBeForged(t *testing.T) {
	f := newFixture(t)
	f.tree.Report(ctx, "t/a\nb", errors.New("bad\n2027-01-01 forged \x1b[2J\u2028\xff é"))
	_, line, _ := strings.Cut(f.read("_errors.log"), " ")
	if want := `"t/a\nb": bad\n2027-01-01 forged \x1b[2J\u2028\xff é` + "\n"; line != want {
		t.Errorf("logged %q, want %q", line, want)
	}
	for i := range 3000 {
		f.tree.Report(ctx, "t", fmt.Errorf("%01000d", i))
	}
	if log := f.read("_errors.log"); len(log) > 1<<20 || len(log) < 1<<19 || !strings.HasSuffix(log, "2999\n") {
		t.Errorf("the log has %d bytes, or lacks the newest failure", len(log))
	}
}
