package engine_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"
	"time"

	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/disk/simdisk"
	"example.com/tablefs/table/statements"
)

// Whether it leads the group, is in it or queues behind it, a writer can leave without harming the others.
func TestStreamersLeaveAWaitOneByOne(t *testing.T) {
	d := simdisk.New()
	s, rival := openOn(t, d.Start(nil)), d.Start(nil)
	must(t, statements.Execute(t.Context(), s, "CREATE TABLE t (n INT); INSERT INTO t VALUES (0)"))
	keys, err := rival.List(simulatedStore + "/tables")
	must(t, err)
	log, err := rival.Open(simulatedStore+"/tables/"+keys[0]+"/log", disk.Read)
	must(t, err)
	must(t, log.Lock())
	var staying, leaving sync.WaitGroup
	for n := range 8 {
		to, row := tableIn(t, s, "t"), fmt.Sprint(n)
		if time.Sleep(5 * time.Millisecond); n%2 == 1 {
			staying.Go(func() { mustAppend(t, to, row) })
			continue
		}
		leaving.Go(func() {
			ctx, cancel := context.WithTimeout(t.Context(), time.Duration(n+1)*40*time.Millisecond)
			defer cancel()
			if err := to.Append(ctx, []byte(row)); !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("writer %d: %v", n, err)
			}
		})
	}
	leaving.Wait()
	rival.Kill()
	staying.Wait()
	wantAnswer(t, s, "SELECT n FROM t ORDER BY n", "n 0 1 3 5 7")
}
