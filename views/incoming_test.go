package views_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/views/vfs"
)

func TestRefusedFilesAreKeptApart(t *testing.T) {
	f := newFixture(t)
	first, second := "a,b\n1,2\n1,2,3\n", "a,b\n1,2\n4,5,6\n"
	f.fails(f.send("x.csv", first), fault.BadData, "line 3")
	f.fails(f.send("x.csv", second), fault.BadData, "line 3")
	f.column("t/loads.csv", "status", "rejected", "rejected")
	f.column("t/segments.csv", "rows")
	var kept []string
	for _, name := range f.names("t/rejected") {
		if text := f.read("t/rejected/" + name); !strings.HasSuffix(name, ".error") {
			kept = append(kept, text)
		} else if !strings.Contains(text, "line 3") {
			t.Errorf("%s holds %q", name, text)
		}
	}
	if slices.Sort(kept); !slices.Equal(kept, []string{first, second}) {
		t.Errorf("rejected/ holds %q", kept)
	}
	for _, name := range f.names("t/rejected") {
		f.must(f.lookup("t/rejected/" + name).(vfs.File).Close())
		f.must(f.lookup("t/rejected").(vfs.Remover).Unlink(ctx, name))
	}
	f.lists("t/rejected")
}

func TestWritesFailOnceTheFileIsKnownBad(t *testing.T) {
	f := newFixture(t)
	sink := f.create("t/incoming/x.csv")
	sent := "a,b\n" + strings.Repeat("1,2\n", 100) + "1,2,3\n"
	err, size := sink.WriteAt(ctx, []byte(sent), 0), len(sent)
	for block := []byte(strings.Repeat("1,2\n", 1<<14)); err == nil && size < 1<<30; size += len(block) {
		err = sink.WriteAt(ctx, block, int64(size))
	}
	f.fails(err, fault.BadData, "line 102")
	f.must(sink.Abort(ctx, err))
	if kept := f.read("t/rejected/x.csv"); len(kept) != size {
		t.Errorf("kept %d of %d bytes", len(kept), size)
	}
}

func TestAbortAfterPrepareLoadsNothing(t *testing.T) {
	f := newFixture(t)
	f.must(f.send("a.csv", "n\n1\n"))
	for _, name := range []string{"b.csv", "b.part"} {
		sink := f.create("t/incoming/" + name)
		f.must(sink.WriteAt(ctx, []byte("n\n23"), 0))
		f.must(sink.Prepare(ctx))
		f.must(sink.Abort(ctx, errors.New("killed")))
		f.holds("t/rejected/"+name, "n\n23")
		f.holds("t/rejected/"+name+".error", "killed\n")
	}
	f.lists("t/incoming")
	f.rows("n\n1\n")
}

func TestWaitingFileSurvivesAndLoadsOnRename(t *testing.T) {
	f := newFixture(t)
	f.must(f.send(".a.csv", "n\n1\n"))
	f.must(f.send("bad.part", "n\n1\n2,3\n"))
	f.close()
	f.open()
	f.lists("t/incoming", ".a.csv", "bad.part")

	file := f.lookup("t/incoming/.a.csv")
	sink, err := file.(vfs.Rewriter).Rewrite(ctx, vfs.WriteOptions{Keep: true})
	f.must(errors.Join(err, file.(vfs.File).Close()))
	f.must(f.finish(sink, sink.WriteAt(ctx, []byte("2\n"), 4)))
	f.must(f.rename("t/incoming/.a.csv", "t/incoming/a.tmp"))
	f.column("t/segments.csv", "rows")

	f.must(f.rename("t/incoming/a.tmp", "t/incoming/A.CSV"))
	f.fails(f.rename("t/incoming/bad.part", "t/incoming/bad.csv"), fault.BadData, "line 3")
	f.rows("n\n1\n2\n")
	f.lists("t/incoming")
	f.holds("t/rejected/bad.csv", "n\n1\n2,3\n")
}

func TestPropertiesSettleAnAmbiguousFile(t *testing.T) {
	f := newFixture(t)
	f.fails(f.send("a.csv", "d\n04/06/2021\n"), fault.BadData, "date_order")
	f.fails(f.rename("t/rejected/a.csv", "t/incoming/a.csv"), fault.BadData, "date_order")
	f.lists("t/rejected", "a.csv", "a.csv.error")
	f.must(f.rename("t/rejected/a.csv", "t/incoming/with:date_order=dmy,decimal_mark=,/a.csv"))
	f.lists("t/rejected")
	f.must(f.send("b.csv", "d\n25/06/2021\n"))
	f.must(f.send("c.csv", "d\n05/06/2021\n"))
	f.rows("d\n2021-06-04\n2021-06-25\n2021-06-05\n")
	for _, name := range []string{"with:colour=red", "with:resend=maybe", "with:", "with:resend=append,resend=replace"} {
		_, err := vfs.Resolve(ctx, f.tree.Root(), "t/incoming/"+name)
		f.fails(err, fault.Invalid)
	}
}

func TestMisnamedFilesAreRefused(t *testing.T) {
	f := newFixture(t)
	for _, name := range []string{"a.parquet", "a.csv.gz"} {
		if err := f.send(name, "{}\n{}\n"); err == nil {
			t.Errorf("%s was read as CSV", name)
		}
	}
}

func TestNameSentAgain(t *testing.T) {
	const first = "k,n\na,1\nb,2\nc,3\nd,4\ne,5\n"
	for name, c := range map[string]struct {
		dir, second string
		statuses    []string
		rows        string
	}{
		"same bytes":          {"", first, []string{"loaded", "duplicate"}, first},
		"same bytes, append":  {"with:resend=append/", first, []string{"loaded", "duplicate"}, first},
		"grew":                {"", first + "f,6\n", []string{"undone", "loaded"}, first + "f,6\n"},
		"corrected":           {"", "k,n\na,1\nb,9\nc,3\nd,4\ne,5\n", []string{"loaded", "rejected"}, first},
		"saved another way":   {"", "n;k;new\r\n1;\"a\";x\r\n2.5;b;x\r\n3;c;x\r\n4;d;x\r\n", []string{"loaded", "rejected"}, first},
		"cut off":             {"", "k,n\na,1\nb,2\nc,", []string{"loaded", "rejected"}, first},
		"corrected, replace":  {"with:resend=replace/", "k,n\na,7\n", []string{"undone", "loaded"}, "k,n\na,7\n"},
		"no rows, replace":    {"with:resend=replace/", "k,n\n", []string{"loaded", "rejected"}, first},
		"grew, append":        {"with:resend=append/", first + "f,6\n", []string{"loaded", "loaded"}, first + first[4:] + "f,6\n"},
		"new":                 {"", "k,n\na,1\nb,2\nz,9\n", []string{"loaded", "loaded"}, first + "a,1\nb,2\nz,9\n"},
		"empty after content": {"", "", []string{"loaded", "loaded"}, first},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.must(f.send("x.csv", first))
			if err := f.send(c.dir+"x.csv", c.second); c.statuses[1] == "rejected" {
				f.fails(err, fault.BadData, "load 1")
			}
			f.column("t/loads.csv", "status", c.statuses...)
			f.rows(c.rows)
		})
	}
}

func TestOlderVersionsOfANameAreRemembered(t *testing.T) {
	f := newFixture(t)
	for _, content := range []string{"n\n10\n23", "n\n10\n2345\n", "", "n\n10\n23", "n\n10\n2345\n6\n", "n\n10\n23"} {
		f.must(f.send("a.csv", content))
	}
	f.rows("n\n10\n2345\n6\n")
	f.must(f.send("with:resend=replace/a.csv", "n\n8\n"))
	f.fails(f.send("a.csv", "n\n10\n2345\n6\n"), fault.BadData, "resend")
	f.rows("n\n8\n")
}

func TestCorrectionOfAnOlderFileIsRefusedOnEveryTry(t *testing.T) {
	f := newFixture(t)
	f.must(f.send("a.csv", "n\n1\n2\n3\n"))
	f.must(f.send("a.csv", "n\n7\n"))
	for range 2 {
		f.fails(f.send("a.csv", "n\n1\n5\n3\n"), fault.BadData, "load 1")
	}
	f.fails(f.rename("t/rejected/a~4.csv", "t/incoming/a~4.csv"), fault.BadData, "load 1")
	f.rows("n\n1\n2\n3\n7\n")
}

func TestLargeCorrectionIsRefused(t *testing.T) {
	f := newFixture(t)
	numbers := func(from int) string {
		text := []byte("n\n")
		for n := range 150_000 {
			text = fmt.Appendf(text, "%d\n", from+n)
		}
		return string(text)
	}
	f.must(f.send("a.csv", numbers(0)))
	f.fails(f.send("a.csv", numbers(50_000)), fault.BadData, "resend")
	f.must(f.send("a.csv", numbers(100_000)))
}

func TestConcurrentDropsLoadOnceEach(t *testing.T) {
	f := newFixture(t)
	contents := []string{"n\n1\n", "n\n2.5\n", "n,m\n3,x\n", "n\n4\n"}
	var sinks []vfs.Sink
	for i := range 3 * len(contents) {
		sink := f.create(fmt.Sprintf("t/incoming/%d.csv", i%len(contents)))
		f.must(sink.WriteAt(ctx, []byte(contents[i%len(contents)]), 0))
		sinks = append(sinks, sink)
	}
	var writers sync.WaitGroup
	for _, sink := range sinks {
		writers.Go(func() {
			if err := errors.Join(sink.Prepare(ctx), sink.Commit(ctx)); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	lines := strings.Fields(f.read("t/query/out.csv"))
	if slices.Sort(lines); !slices.Equal(lines, []string{"1.0,", "2.5,", "3.0,x", "4.0,", "n,m"}) {
		t.Errorf("the table holds %q", lines)
	}
}

// Whatever the order of writes, truncations and early closes, the table gets
// the file's final bytes.
func TestAnyWayOfWritingLoadsTheFinalBytes(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(r *rapid.T) {
		f := openFixture(r, t.TempDir())
		defer f.close()
		want := "id,note\n"
		for id := range rapid.IntRange(1, 6).Draw(r, "rows") {
			want += fmt.Sprintf("%d,\"x,\ny\"\n", id)
		}
		name := rapid.SampledFrom([]string{"a.csv", "a.part"}).Draw(r, "name")
		sink := f.create("t/incoming/" + name)
		written := 0 // the bytes before this are right
		for range rapid.IntRange(0, 8).Draw(r, "calls") {
			at := rapid.IntRange(0, len(want)).Draw(r, "at")
			switch rapid.IntRange(0, 3).Draw(r, "call") {
			case 0:
				_ = sink.Prepare(ctx) // the file may be unfinished
			case 1:
				f.must(sink.Truncate(ctx, int64(at)))
				written = min(written, at)
			case 2:
				f.must(sink.WriteAt(ctx, []byte(want[at:]), int64(at)))
			case 3:
				at = max(at, written)
				f.must(sink.WriteAt(ctx, []byte(want[written:at]), int64(written)))
				written = at
			}
		}
		f.must(f.finish(sink, sink.WriteAt(ctx, []byte(want[written:]), int64(written))))
		if name == "a.part" {
			f.must(f.rename("t/incoming/a.part", "t/incoming/a.csv"))
		}
		f.rows(want)
		f.column("t/loads.csv", "status", "loaded")
	})
}

// Two copies in a row: the second starts before the first has committed.
func TestAFileIsReadByWhatTheOneBeforeItSettles(t *testing.T) {
	f := newFixture(t)
	first, second := f.create("t/incoming/a.csv"), f.create("t/incoming/b.csv")
	f.must(first.WriteAt(ctx, []byte("d\n25/03/2024\n"), 0))
	f.must(first.Prepare(ctx))
	committed := make(chan error)
	time.AfterFunc(100*time.Millisecond, func() { committed <- first.Commit(ctx) })
	f.must(second.WriteAt(ctx, []byte("d\n01/04/2024\n"), 0))
	f.must(errors.Join(second.Prepare(ctx), <-committed))
	f.must(second.Commit(ctx))
	if got := f.read("t/query/out.csv"); got != "d\n2024-03-25\n2024-04-01\n" {
		t.Errorf("got %q", got)
	}
}
