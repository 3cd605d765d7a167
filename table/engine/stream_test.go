package engine_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/table/engine"
)

func tableIn(t testing.TB, s *engine.Store, name string) *engine.Table {
	t.Helper()
	found, err := s.Table(name)
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func mustAppend(t testing.TB, to *engine.Table, rows string) {
	t.Helper()
	if err := to.Append(t.Context(), []byte(rows)); err != nil {
		t.Error(err)
	}
}

func TestStreamedRowsAreTakenAsWritten(t *testing.T) {
	s := storeAfter(t, "CREATE TABLE t (name STRING, n BIGINT) TBLPROPERTIES (skip_rows=1, skip_footer=1, header=true, bad_records=ignore);")
	to := tableIn(t, s, "t")
	for _, rows := range []string{"a,1\nb,2\nTotal,3\n", "a,1", "a,1", "\uFEFFname,n\r\n\r\n,\r\n", "sep=;,4\n", "5\" disk,5\n", "name,n\n", ""} {
		mustAppend(t, to, rows)
	}
	for _, rows := range []string{"c,6\nd,x\n", "c,6\nd\n", "c,6,7\n", "c,6\n\"d,7\n", "\xff\xfec\x00"} {
		if err := to.Append(t.Context(), []byte(rows)); !errors.Is(err, fault.BadData) {
			t.Errorf("%q: %v", rows, err)
		}
	}
	wantAnswer(t, s, "SELECT * FROM t", "name,n a,1 b,2 Total,3 a,1 a,1 , sep=;,4 \"5\"\" disk\",5")
}

func TestStreamedTextMayBeCutAnywhere(t *testing.T) {
	const text = "1,\"a\r\n\"\"b\"\"\n\"\r\n2,5\" é\n3,\"c,\"\n4,d"
	for size := 1; size <= len(text); size++ {
		s := storeAfter(t, "CREATE TABLE t (n BIGINT, s STRING);")
		appender, err := tableIn(t, s, "t").NewAppender()
		for at := 0; at < len(text) && err == nil; at += size {
			err = appender.Write(t.Context(), []byte(text[at:min(at+size, len(text))]))
		}
		if err != nil {
			t.Fatal(err)
		}
		wantAnswer(t, s, "SELECT count(*) AS n FROM t", "n 3")
		if err := appender.Finish(t.Context()); err != nil {
			t.Fatal(err)
		}
		wantAnswer(t, s, "SELECT * FROM t", "n,s 1,\"a\r \"\"b\"\" \" 2,\"5\"\" é\" 3,\"c,\" 4,d")
	}
}

func TestStreamWidensInferredTypesAndNeedsColumns(t *testing.T) {
	s := storeAfter(t, "CREATE TABLE t;")
	to := tableIn(t, s, "t")
	if err := to.Append(t.Context(), []byte("1,a\n")); err == nil || !strings.Contains(err.Error(), "no columns yet") {
		t.Fatal(err)
	}
	if _, err := to.Load(t.Context(), "a.csv", strings.NewReader("n,s\n1,a\n"), engine.LoadOptions{}); err != nil {
		t.Fatal(err)
	}
	mustAppend(t, to, "2.5,007")
	wantAnswer(t, s, "SELECT * FROM t", "n,s 1.0,a 2.5,007")
}

func TestBadStreamedRowFailsOnlyItsOwnWrite(t *testing.T) {
	const writers, rows = 8, 40
	s := storeAfter(t, "CREATE TABLE t (writer BIGINT, n BIGINT);")
	to := tableIn(t, s, "t")
	var all sync.WaitGroup
	for writer := range writers {
		all.Go(func() {
			for n := range rows {
				mustAppend(t, to, fmt.Sprintf("%d,%d", writer, n))
				if n%writers != writer {
					continue
				}
				err := to.Append(t.Context(), fmt.Appendf(nil, "%d,1000\n%[1]d,bad%[1]d\n", writer))
				if err == nil || !strings.Contains(err.Error(), "line 2") || !strings.Contains(err.Error(), fmt.Sprint("bad", writer)) {
					t.Errorf("writer %d: %v", writer, err)
				}
			}
		})
	}
	all.Wait()
	wantAnswer(t, s, "SELECT count(*) AS a, count(DISTINCT writer*100+n) AS b, max(n) AS c FROM t", "a,b,c 320,320,39")
}

func BenchmarkStream(b *testing.B) {
	for _, writers := range []int{1, 8} {
		b.Run(fmt.Sprint(writers, " writers"), func(b *testing.B) {
			s, err := engine.Open(context.Background(), b.TempDir()+"/store", engine.Options{Create: true})
			if err != nil {
				b.Fatal(err)
			}
			defer func() { _ = s.Close() }()
			if _, err := s.CreateTable(context.Background(), "t"); err != nil {
				b.Fatal(err)
			}
			to := tableIn(b, s, "t")
			const row = "7,Paris,2024-01-02 10:00:00,12.50\n"
			if _, err := to.Load(b.Context(), "a.csv", strings.NewReader("id,city,at,amount\n"+row), engine.LoadOptions{}); err != nil {
				b.Fatal(err)
			}
			b.ReportAllocs()
			b.ResetTimer()
			var all sync.WaitGroup
			for range writers {
				all.Go(func() {
					for range b.N / writers {
						mustAppend(b, to, row)
					}
				})
			}
			all.Wait()
		})
	}
}

func TestConcurrentStreamersMayShareAKey(t *testing.T) {
	s := storeAfter(t, "CREATE TABLE t (id BIGINT, n BIGINT) TBLPROPERTIES (primary_key=id);")
	to := tableIn(t, s, "t")
	var all sync.WaitGroup
	for range 4 {
		all.Go(func() {
			for n := range 20 {
				mustAppend(t, to, fmt.Sprintf("%d,%d", n%2, n))
			}
		})
	}
	all.Wait()
	wantAnswer(t, s, "SELECT * FROM t ORDER BY id", "id,n 0,18 1,19")
}
