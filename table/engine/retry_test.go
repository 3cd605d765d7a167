package engine_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/disk/simdisk"
	"example.com/tablefs/table/engine"
	"example.com/tablefs/table/statements"
)

// meddledFS lets a rival act whenever a load is about to commit its data files.
type meddledFS struct {
	disk.FS
	meddle func()
}

func (m *meddledFS) SyncDir(dir string) error {
	if strings.HasSuffix(dir, "/segments") && m.meddle != nil {
		m.meddle()
	}
	return m.FS.SyncDir(dir)
}

func openOn(t *testing.T, fsys disk.FS) *engine.Store {
	s, err := engine.Open(context.Background(), simulatedStore, engine.Options{Create: true, FS: fsys})
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

func TestAStreamCannotStarveALongChange(t *testing.T) {
	const mostAttempts = 10
	for name, change := range map[string]act{
		"update": executing("UPDATE t SET s = s || '!' WHERE n = 0"),
		"insert": executing("INSERT INTO t SELECT n, s || '!' FROM t WHERE n = 0"),
		"drop":   sending("b.csv", "n,s\n0,"+bulkText+"!\n", false),
	} {
		t.Run(name, func(t *testing.T) {
			d := simdisk.New()
			fsys := &meddledFS{FS: d.Start(nil)}
			slow, rival := openOn(t, fsys), openOn(t, d.Start(nil))
			must(t, statements.Execute(t.Context(), slow, "CREATE TABLE t (n INT, s STRING) TBLPROPERTIES (primary_key='n')"))
			must(t, sending("a.csv", "n,s\n0,"+bulkText+"\n", false)(slow))
			var writers sync.WaitGroup
			attempts := 0
			fsys.meddle = func() {
				if attempts++; attempts > mostAttempts {
					return
				}
				row, written := fmt.Sprintf("%d,x\n", attempts), make(chan struct{})
				writers.Go(func() {
					defer close(written)
					if err := streaming(row)(rival); err != nil {
						t.Error(err)
					}
				})
				select {
				case <-written:
				case <-time.After(200 * time.Millisecond): // it is being held back
				}
			}
			must(t, change(slow))
			if writers.Wait(); attempts > mostAttempts {
				t.Fatal("the change committed only once the stream had stopped")
			}
			wantAnswer(t, slow, "SELECT count(*) AS n FROM t WHERE s = 'x'", fmt.Sprint("n ", attempts))
			wantAnswer(t, slow, "SELECT n FROM t WHERE s LIKE '%!'", "n 0")
		})
	}
}

// The rival runs before each of the first statement's locks in turn, in another process.
func TestAViewAndTheChangeThatBreaksItNeverBothSucceed(t *testing.T) {
	for _, create := range []string{"CREATE VIEW v AS SELECT s FROM t", "CREATE MATERIALIZED VIEW v AS SELECT s, count(*) AS c FROM t GROUP BY s"} {
		for _, breaking := range []string{"DROP TABLE t", "ALTER TABLE t DROP COLUMN s", "ALTER TABLE t RENAME COLUMN s TO z"} {
			for _, pair := range [][2]string{{create, breaking}, {breaking, create}} {
				t.Run(pair[0]+" against "+pair[1], func(t *testing.T) {
					t.Parallel()
					for lock := int32(1); raceAt(t, lock, pair[0], pair[1]); lock++ {
					}
				})
			}
		}
	}
}

// interruptedFS calls pause before each lock that its process takes.
type interruptedFS struct {
	disk.FS
	pause func()
}

type interruptedFile struct {
	disk.File
	pause func()
}

func (i interruptedFS) Open(path string, mode disk.Mode) (disk.File, error) {
	file, err := i.FS.Open(path, mode)
	if err != nil {
		return nil, err
	}
	return interruptedFile{file, i.pause}, nil
}

func (f interruptedFile) TryLock() (bool, error) {
	f.pause()
	return f.File.TryLock()
}

// raceAt starts second before the nth lock of first, and reports whether first took that many.
func raceAt(t *testing.T, n int32, first, second string) (raced bool) {
	d := simdisk.New()
	rival := openOn(t, d.Start(nil))
	must(t, statements.Execute(t.Context(), rival, "CREATE TABLE t (n INT, s STRING); INSERT INTO t VALUES (1, 'one')"))
	var locks atomic.Int32
	var secondErr error
	done := make(chan struct{})
	s := openOn(t, interruptedFS{d.Start(nil), func() {
		if locks.Add(1) != n {
			return
		}
		go func() {
			defer close(done)
			secondErr = statements.Execute(context.Background(), rival, second)
		}()
		select {
		case <-done:
		case <-time.After(30 * time.Millisecond): // it waits for first
		}
	}})
	firstErr := statements.Execute(t.Context(), s, first)
	if locks.Swap(n) < n {
		return false
	}
	if <-done; (firstErr == nil) == (secondErr == nil) {
		t.Fatalf("at lock %d, want exactly one to be refused; got %v", n, errors.Join(firstErr, secondErr))
	}
	return true
}
