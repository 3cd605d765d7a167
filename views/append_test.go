package views_test

import (
	"path"
	"strings"
	"testing"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/table/statements"
	"example.com/tablefs/views/vfs"
)

// add appends to a file of the table t.
func (f *fixture) add(name, text string) error {
	f.Helper()
	sink, err := f.lookup(path.Join("t", path.Dir(name))).(vfs.Creator).Create(ctx, path.Base(name), vfs.WriteOptions{Append: true})
	f.must(err)
	return f.finish(sink, sink.WriteAt(ctx, []byte(text), 0))
}

func TestAppendsContinueTheirFile(t *testing.T) {
	for name, c := range map[string]struct {
		pieces []string
		rows   string
	}{
		"equal rows":      {[]string{"a,b\n1,2\n", "1,2\n", "1,2\n", "1,2\n3,4\n"}, "a,b\n1,2\n1,2\n1,2\n1,2\n3,4\n"},
		"empty first":     {[]string{"", "a,b\n", "", "x,y\n"}, "a,b\nx,y\n"},
		"one column":      {[]string{"a\n", "x\n", "x\n"}, "a\nx\nx\n"},
		"no header":       {[]string{"1;2\n", "1;2\n"}, "column1,column2\n1,2\n1,2\n"},
		"a new header":    {[]string{"a,b\nx,y\n", "b,a\nu,v\n", "s,t\n"}, "a,b\nx,y\nv,u\nt,s\n"},
		"the whole again": {[]string{"a,b\nx,y\n", "a,b\nx,y\n"}, "a,b\nx,y\n"},
		"quoted names":    {[]string{"\"a,1\",,b\nx,y,z\n", "u,v,w\n"}, "\"a,1\",column2,b\nx,y,z\nu,v,w\n"},
		"line ends first": {[]string{"a,b\nx,y", "\nu,v", "\n", "s,t"}, "a,b\nx,y\nu,v\ns,t\n"},
		"marks":           {[]string{"\ufeffa\nx\n", "\ufeffé\n", "\xff\xfey\x00\n\x00"}, "a\nx\né\ny\n"},
		"many rows":       {[]string{"a,b\n", strings.Repeat("x,y\n", 1<<20)}, "a,b\n" + strings.Repeat("x,y\n", 1<<20)},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			for _, piece := range c.pieces {
				f.must(f.add("incoming/f.csv", piece))
			}
			f.rows(c.rows)
		})
	}
}

func TestABadAppendDoesNotEndTheFile(t *testing.T) {
	f := newFixture(t)
	f.must(f.send("f.csv", "a,b\nx,1\n"))
	f.fails(f.add("incoming/f.csv", "y,lots\n"), fault.BadData, "lots", "append them again")
	f.holds("t/rejected/f.csv", "y,lots\n")
	f.must(f.add("incoming/f.csv", "y,2\n"))
	f.rows("a,b\nx,1\ny,2\n")
}

func TestAppendsThatCouldMisleadAreRefused(t *testing.T) {
	f := newFixture(t)
	f.must(f.send("f.csv", "a,b,c\n1,2,3"))
	f.fails(f.add("incoming/f.csv", "4,5,6\n"), fault.BadData, "start with a line end")
	f.must(f.add("incoming/f.csv", "\n4,5,6\n"))
	f.fails(f.add("overwrite/f.csv", "7,8,9\n"), fault.BadData, "append in incoming/")
	f.fails(f.add("incoming/with:skip_footer=1/f.csv", "7,8,9\n"), fault.BadData, ".part")

	f.must(statements.Execute(ctx, f.store, "ALTER TABLE t DROP COLUMN a; ALTER TABLE t ADD COLUMN d INT"))
	f.fails(f.add("incoming/f.csv", "7,8,9\n"), fault.BadData, "put a header above")
	f.must(f.add("incoming/f.csv", "b,c\n8,9\n"))

	f.fails(f.send("f.csv", "c,b\n1,x\n"), fault.BadData)
	f.fails(f.add("incoming/f.csv", "1,2\n"), fault.BadData, "that file was refused")
	f.rows("b,c,d\n2,3,\n5,6,\n8,9,\n")
}

func TestAFileIsReplacedWithItsAppends(t *testing.T) {
	f := newFixture(t)
	f.must(f.send("f.csv", "n\n0\n"))
	f.must(f.send("f.csv", "n\n1\n"))
	f.must(f.add("incoming/f.csv", "2\n"))
	f.must(f.add("incoming/f.csv", "3\n"))
	f.fails(f.send("f.csv", "n\n1\n2\n3\n4\n"), fault.BadData, "to replace load 2 and what was appended to it")
	f.must(f.rename("t/rejected/f.csv", "t/incoming/with:resend=replace/f.csv"))
	f.rows("n\n0\n1\n2\n3\n4\n")
	f.must(statements.Execute(ctx, f.store, "UNDO LOAD 6 ON t"))
	f.rows("n\n0\n1\n2\n3\n")
}

func TestAppendsInheritTheirFilesProperties(t *testing.T) {
	for _, c := range []struct {
		with, name string
		pieces     []string
		rows       string
	}{
		{"date_order=dmy", "f.csv", []string{"d,n\n03/04/2024,1\n", "05/04/2024,2\n", "06/04/2024,3\n"}, "d,n\n2024-04-03,1\n2024-04-05,2\n2024-04-06,3\n"},
		{"null_values=none", "f.csv", []string{"k,n\na,1\n", "b,none\n", "n,k\nnone,c\n", "none,d\n"}, "k,n\na,1\nb,\nc,\nd,\n"},
		{"encoding=latin1", "f.csv", []string{"\xe9\na\n", "\xe8\n", "\xe9\nb\n"}, "é\na\nè\nb\n"},
		{"skip_rows=1", "f.csv", []string{"title\nk,n\na,1\n", "b,2\n", "k,n\nc,3\n"}, "k,n\na,1\nb,2\nc,3\n"},
		{"quote='", "f.csv", []string{"'k,''1',n\na,1\n", "'b,c',2\n"}, "\"k,'1\",n\na,1\n\"b,c\",2\n"},
		{`escape=\`, "f.csv", []string{`"k\"1",n` + "\na,1\n", `"b\"c",2` + "\n"}, `"k""1",n` + "\na,1\n" + `"b""c",2` + "\n"},
		{"resend=replace", "f.csv", []string{"k,n\na,1\n", "k,n\nb,2\n"}, "k,n\na,1\nb,2\n"},
		{"date_order=dmy", "f.jsonl", []string{`{"d":"03/04/2024"}` + "\n", `{"d":"05/04/2024"}` + "\n"}, "d\n2024-04-03\n2024-04-05\n"},
	} {
		t.Run(c.with, func(t *testing.T) {
			f := newFixture(t)
			f.must(f.send("with:"+c.with+"/"+c.name, c.pieces[0]))
			for _, piece := range c.pieces[1:] {
				f.must(f.add("incoming/"+c.name, piece))
			}
			f.rows(c.rows)
		})
	}
}

func TestAnAppendsOwnPropertiesHoldForItAlone(t *testing.T) {
	f := newFixture(t)
	f.must(f.send("with:null_values=x/f.csv", "k,v\na,b\n"))
	f.must(f.add("incoming/with:null_values=y/f.csv", "x,y\n"))
	f.must(f.add("incoming/f.csv", "x,y\n"))
	f.must(f.send("f.csv", "k,v\nc,d\n"))
	f.must(f.add("incoming/f.csv", "x,y\n"))
	f.column("t/query/out.csv", "k", "a", "x", "", "c", "x")

	f.must(f.send("with:skip_footer=1/g.csv", "k,v\ne,f\nend\n"))
	f.fails(f.add("incoming/g.csv", "g,h\n"), fault.BadData, "skip_footer")
}
