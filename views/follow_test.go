package views_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"

	"example.com/tablefs/views/vfs"
)

// readFollowed reads all that has arrived, a few bytes at a time.
func (f *fixture) readFollowed(ctx context.Context, file vfs.File) string {
	size, err := file.Size(ctx)
	f.must(err)
	text := make([]byte, size)
	for at := 0; at < len(text); {
		n, err := file.ReadAt(ctx, text[at:min(at+7, len(text))], int64(at))
		f.must(err)
		at += n
	}
	return string(text)
}

func (f *fixture) appendTo(ctx context.Context, name, text string) {
	file := f.lookup(name).(vfs.File)
	appender, err := file.(vfs.Appendable).Append(ctx)
	f.must(err)
	f.must(errors.Join(appender.Write(ctx, 1, []byte(text)), appender.Close(ctx), file.Close()))
}

func TestFollowerSeesRowsThatHaveSinceGone(t *testing.T) {
	f := newFixture(t)
	f.must(f.send("a.csv", "n\n1\n2\n"))
	file := f.lookup("t/query/n>1/follow.csv").(vfs.File)
	defer func() { f.must(file.Close()) }()
	f.appendTo(t.Context(), "t/stream", "0\n3\n")
	f.must(f.send("../overwrite/b.csv", "n\n4\n"))
	f.must(f.send("c.csv", "more,n\nx,5\n"))
	for range 2 {
		if got := f.readFollowed(t.Context(), file); got != "n\n2\n3\n4\n5\n" {
			t.Errorf("got %q", got)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	go cancel()
	if n, err := file.ReadAt(ctx, make([]byte, 9), 10); n != 0 || !errors.Is(err, context.Canceled) {
		t.Errorf("at the end: %d, %v", n, err)
	}
}

func TestFollowerKeepsUpWithConcurrentWriters(t *testing.T) {
	f := newFixture(t)
	f.must(f.send("a.csv", "n\n0\n"))
	file := f.lookup("t/query/follow.csv").(vfs.File)
	defer func() { f.must(file.Close()) }()
	var writers sync.WaitGroup
	for writer := range 4 {
		writers.Go(func() {
			for n := range 50 {
				f.appendTo(t.Context(), "t/stream", fmt.Sprintln(1000+100*writer+n))
			}
		})
	}
	got := make([]byte, len("n\n0\n")+200*len("1000\n"))
	for at := 0; at < len(got); {
		n, err := file.ReadAt(t.Context(), got[at:], int64(at))
		f.must(err)
		at += n
	}
	writers.Wait()
	f.holds("t/query/out.csv", string(got))
}

func TestFollowerIsUnaffectedByCompactionAndUpserts(t *testing.T) {
	f := newFixture(t)
	f.appendTo(t.Context(), "_sql", "CREATE TABLE k (id BIGINT, s STRING) TBLPROPERTIES (primary_key=id, sort_columns=id);")
	f.appendTo(t.Context(), "k/stream", "9,a\n")
	file := f.lookup("k/query/follow.csv").(vfs.File)
	defer func() { f.must(file.Close()) }()
	for _, row := range []string{"5,b\n", "3,c\n", "5,d\n", "1,e\n"} {
		f.appendTo(t.Context(), "k/stream", row)
	}
	f.appendTo(t.Context(), "_sql", "ALTER TABLE k COMPACT 'MAJOR';")
	f.appendTo(t.Context(), "k/stream", "3,f\n")
	if got := f.readFollowed(t.Context(), file); got != "id,s\n9,a\n5,b\n3,c\n5,d\n1,e\n3,f\n" {
		t.Errorf("got %q", got)
	}
	f.holds("k/query/order:id/out.csv", "id,s\n1,e\n3,f\n5,d\n9,a\n")
}

func TestFollowerYieldsLoadsInCommitOrder(t *testing.T) {
	f := newFixture(t)
	f.must(f.send("a.csv", "n\n1\n"))
	eager, lazy := f.lookup("t/query/follow.csv").(vfs.File), f.lookup("t/query/follow.csv").(vfs.File)
	defer func() { f.must(errors.Join(eager.Close(), lazy.Close())) }()
	slow := f.create("t/incoming/b.csv") // it gets the lower id, and commits later
	f.must(slow.WriteAt(t.Context(), []byte("n\n2\n"), 0))
	f.must(slow.Prepare(t.Context()))
	f.appendTo(t.Context(), "t/stream", "3\n")
	f.readFollowed(t.Context(), eager)
	f.must(slow.Commit(t.Context()))
	for _, file := range []vfs.File{eager, lazy} {
		if got := f.readFollowed(t.Context(), file); got != "n\n1\n3\n2\n" {
			t.Errorf("got %q", got)
		}
	}
}
