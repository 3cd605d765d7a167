package engine_test

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/metrics"
	"example.com/tablefs/internal/stress"
	"example.com/tablefs/segment/manifest"
	"example.com/tablefs/table/engine"
	"example.com/tablefs/table/statements"
	"example.com/tablefs/table/upkeep"
)

const day = 24 * time.Hour

func (c *cleanable) today() string { return c.store.Stored.Now().UTC().Format(time.DateOnly) }

func (c *cleanable) expectProblems(want ...string) {
	c.Helper()
	problems, err := upkeep.Problems(c.store, upkeep.Tolerance{Wait: time.Hour})
	c.ok(err)
	if !slices.EqualFunc(problems, want, strings.HasPrefix) {
		c.Fatalf("got the problems %q, want %q", problems, want)
	}
}

func (c *cleanable) refuses(sql string, kind fault.Kind, cause string) {
	c.Helper()
	if err := statements.Execute(c.Context(), c.store, sql); !errors.Is(err, kind) || !strings.Contains(err.Error(), cause) {
		c.Fatalf("%s gave %v, want %q", sql, err, cause)
	}
}

func TestOnlyRowsKeepAFeedFromBeingLate(t *testing.T) {
	c := newCleanable(t, "CREATE TABLE t (n INT) TBLPROPERTIES (expect_every='26 hours')")
	c.expectProblems()
	c.ahead += 27 * time.Hour
	c.expectProblems("late: table \"t\" expects rows every 26 hours, and it has had none")
	c.load("a.csv", "n\n1\n")
	c.expectProblems()
	c.ahead += 27 * time.Hour
	c.load("empty.csv", "")
	c.load("header.csv", "n\n")
	c.load("a.csv", "n\n1\n")
	c.run("UPDATE t SET n = 2")
	c.expectProblems("late: table \"t\" expects rows every 26 hours, and the last came at")
	c.expect("SELECT count(*) AS n FROM _tables WHERE last_load < now() - INTERVAL 26 HOUR", "n\n1\n")
	c.ok(c.table().Append(t.Context(), []byte("3\n")))
	c.expectProblems()
	c.run("ALTER TABLE t SET TBLPROPERTIES (expect_every='1 month', retention='7 years')")
	c.ahead += 30 * day
	c.expectProblems()
	c.refuses("ALTER TABLE t SET TBLPROPERTIES (expect_every='0')", fault.Invalid, "unset it")
}

func TestExpiryIsAVersionThatCanBeRestored(t *testing.T) {
	c := newCleanable(t, "CREATE TABLE t (day DATE, n INT) TBLPROPERTIES (expire='day < current_date - INTERVAL 1 MONTH')")
	old := "day,n\n" + strings.Repeat("2001-01-01,1\n", 5000)
	c.load("old.csv", old)
	c.load("mixed.csv", "day,n\n2001-01-01,2\n"+c.today()+",3\n,4\n")
	read := metrics.PagesRead.Load()
	_, err := upkeep.Clean(t.Context(), c.store, manifest.Retention)
	if c.ok(err); metrics.PagesRead.Load()-read > 1 {
		t.Errorf("a segment that expired whole was read")
	}
	c.clean()
	c.expect("SELECT n FROM t", "n\n3\n4\n")
	c.expect("SELECT version, operation, rows_removed FROM _history WHERE version > 2", "version,operation,rows_removed\n3,expire,5001\n")
	c.run("ALTER TABLE t UNSET TBLPROPERTIES (expire); RESTORE TABLE t TO VERSION 2")
	c.clean()
	c.expect("SELECT count(*) AS n FROM t", "n\n5003\n")
}

func TestExpiryMustSuitTheTable(t *testing.T) {
	c := newCleanable(t, "CREATE TABLE t (day DATE, n INT) TBLPROPERTIES (expire='day < current_date')")
	for _, condition := range []string{"nothing < 1", "n", "day <", "1 = 1", "n IN (SELECT n FROM t)", "max(n) > 1"} {
		c.refuses("ALTER TABLE t SET TBLPROPERTIES (expire='"+condition+"')", fault.Invalid, "expire must be a condition")
	}
	c.refuses("ALTER TABLE t DROP COLUMN day", fault.Invalid, "expire")
	c.refuses("ALTER TABLE t RENAME COLUMN day TO date", fault.Invalid, "expire")
	c.run("DROP TABLE t; CREATE TABLE t TBLPROPERTIES (expire='day < current_date')")
	c.load("a.csv", "n\n1\n")
	c.expectProblems("not expiring")
}

func TestAFullTableCanStillBeMadeSmaller(t *testing.T) {
	c := newCleanable(t, "CREATE TABLE t (id INT, word STRING) TBLPROPERTIES (retention='0')")
	c.load("a.csv", scattered("word", 0, 3000))
	c.run("ALTER TABLE t SET TBLPROPERTIES (quota='1KiB')")
	c.expectProblems("full: ")
	c.refuses("INSERT INTO t VALUES (1, 'x')", fault.OverQuota, "quota of 1.0 KiB")
	c.run("CREATE INDEX i ON t (id) USING btree; ALTER TABLE t COMPACT 'major'; DELETE FROM t; CLEAN FILES FOR TABLE t; INSERT INTO t VALUES (1, 'x')")
	c.expect("SELECT * FROM t", "id,word\n1,x\n")
}

// footprint is what a store takes at one time.
type footprint struct {
	disk, memory int64
	opening      time.Duration
}

func (c *cleanable) footprint() (f footprint) {
	c.ok(filepath.WalkDir(c.dir, func(_ string, entry fs.DirEntry, err error) error {
		if info, _ := entry.Info(); err == nil && info != nil && !entry.IsDir() {
			f.disk += info.Size()
		}
		return err
	}))
	began := time.Now()
	fresh, err := engine.Open(c.Context(), c.dir, engine.Options{ReadOnly: true})
	c.ok(err)
	_, err = printed(fresh.Query(c.Context(), "SELECT count(*) FROM t"))
	f.opening = time.Since(began)
	c.ok(errors.Join(err, fresh.Close()))
	var memory runtime.MemStats
	c.store.DropCache()
	runtime.GC()
	runtime.GC() // for what is pooled
	runtime.ReadMemStats(&memory)
	f.memory = int64(memory.HeapAlloc)
	return f
}

// The short run keeps a month for half a year. Times are only reported.
func TestYearsOfDropsLevelOff(t *testing.T) {
	days, kept, period := stress.Pick(180, 3*365), stress.Pick(1, 13), stress.Pick(60, 182)
	c := newCleanable(t, fmt.Sprintf("CREATE TABLE t (day DATE, n INT, s STRING) TBLPROPERTIES (expire='day < current_date - INTERVAL %d MONTH', retention='%d days')",
		kept, stress.Pick(3, 30)))
	var peaks [2]footprint
	for today := range days {
		rows := []byte("day,n,s\n")
		for n := range 8000 {
			rows = fmt.Appendf(rows, "%s,%d,%x\n", c.today(), n, rand.Uint64())
		}
		c.load(c.today()+".csv", string(rows))
		c.ok(upkeep.CompactDue(t.Context(), c.store))
		_, err := upkeep.Clean(t.Context(), c.store, manifest.Retention)
		c.ok(err)
		if left := days - 1 - today; left < 2*period && left%3 == 0 {
			now, peak := c.footprint(), &peaks[1-left/period]
			*peak = footprint{max(peak.disk, now.disk), max(peak.memory, now.memory), peak.opening + 3*now.opening/time.Duration(period)}
		}
		c.ahead += day
	}
	c.clean()
	c.expect(fmt.Sprintf("SELECT min(day) = current_date - INTERVAL %d MONTH AS right_start FROM t", kept), "right_start\ntrue\n")
	t.Logf("the most disk and memory, and the mean time to open, in the last two periods of %d days: %+v", period, peaks)
	if peaks[1].disk > peaks[0].disk*5/4 || stress.Pick(false, true) && peaks[1].memory > peaks[0].memory*5/4 {
		t.Error("the store goes on growing")
	}
}
