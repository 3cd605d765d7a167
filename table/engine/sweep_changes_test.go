package engine_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/disk/simdisk"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/stress"
	"example.com/tablefs/table/engine"
)

type act = func(*engine.Store) error

// groundwork gives t an inline load (1), one with data files and an index (2), and a deleted row.
var groundwork = []act{
	executing("CREATE TABLE t (n INT, s STRING)"),
	sending("a.csv", "n,s\n1,one\n2,two\n3,three\n", false),
	sending("b.csv", "n,s\n4,four\n100,"+bulkText+"\n", false),
	executing("CREATE INDEX i ON t (n) USING btree; DELETE FROM t WHERE n = 3"),
}

const (
	groundRows = "n,s\n1,one\n2,two\n4,four\n100,BULK\n"
	compacted  = "ALTER TABLE t COMPACT 'major'"
)

// sweptChanges are interrupted one by one, each after the groundwork and its own preparation.
var sweptChanges = []struct {
	name, preparation string
	act               act
	rows              string // of t afterwards, and then of u
}{
	{"stream", "", streaming("5,five\n6,six\n"), groundRows + "5,five\n6,six\n"},
	{"upsert", "ALTER TABLE t SET TBLPROPERTIES (primary_key='n')", sending("c.csv", "n,s\n1,uno\n4,cuatro\n", false), "n,s\n2,two\n100,BULK\n1,uno\n4,cuatro\n"},
	{"delete", "", executing("DELETE FROM t WHERE n IN (2, 4)"), "n,s\n1,one\n100,BULK\n"},
	{"update", "", executing("UPDATE t SET n = n + 10 WHERE n IN (1, 100)"), "n,s\n2,two\n4,four\n11,one\n110,BULK\n"},
	{"add column", "", executing("ALTER TABLE t ADD COLUMN m INT DEFAULT 7"), "n,s,m\n1,one,7\n2,two,7\n4,four,7\n100,BULK,7\n"},
	{"drop column", "", executing("ALTER TABLE t DROP COLUMN s"), "n\n1\n2\n4\n100\n"},
	{"rename column", "", executing("ALTER TABLE t RENAME COLUMN s TO z"), "n,z\n1,one\n2,two\n4,four\n100,BULK\n"},
	{"retype column", "", executing("ALTER TABLE t ALTER COLUMN n TYPE DECIMAL(5,1)"), "n,s\n1.0,one\n2.0,two\n4.0,four\n100.0,BULK\n"},
	{"rename table", "", executing("ALTER TABLE t RENAME TO u"), "u: " + groundRows},
	{"drop index", "", executing("DROP INDEX IF EXISTS i ON t"), groundRows},
	{"materialize", "", executing("CREATE MATERIALIZED VIEW IF NOT EXISTS u AS SELECT sum(n) AS n FROM t"), groundRows + "u: n\n107\n"},
	{"refresh", "CREATE MATERIALIZED VIEW u WITH DEFERRED REFRESH AS SELECT sum(n) AS n FROM t; REFRESH MATERIALIZED VIEW u; DELETE FROM t WHERE n = 100",
		executing("REFRESH MATERIALIZED VIEW u"), "n,s\n1,one\n2,two\n4,four\nu: n\n7\n"},
	{"undo", compacted, executing("UNDO LOAD 1 ON t"), "n,s\n4,four\n100,BULK\n"},
	{"minor compaction", "INSERT INTO t VALUES (5, 'five'); INSERT INTO t VALUES (6, 'six')", executing("ALTER TABLE t COMPACT 'minor'"), groundRows + "5,five\n6,six\n"},
	{"major compaction", "", executing(compacted), groundRows},
	{"restore", compacted, executing("RESTORE TABLE t TO VERSION 1"), "n,s\n1,one\n2,two\n3,three\n"},
	{"drop table", "", executing("DROP TABLE t"), ""},
	{"undrop", "DROP TABLE t", executing("UNDROP TABLE t"), groundRows},
	{"clean", "INSERT OVERWRITE t VALUES (9, 'nine'); ALTER TABLE t SET TBLPROPERTIES (retention='0 days')", executing("CLEAN FILES FOR TABLE t"), "n,s\n9,nine\n"},
	{"expire", "ALTER TABLE t SET TBLPROPERTIES (expire='n >= 2')", executing("CLEAN FILES FOR TABLE t"), "n,s\n1,one\n"},
	{"expire and free", "ALTER TABLE t SET TBLPROPERTIES (expire='n IN (2, 100)', retention='0')", executing("CLEAN FILES FOR TABLE t"), "n,s\n1,one\n4,four\n"},
	{"within a quota", "ALTER TABLE t SET TBLPROPERTIES (quota='1GiB')", sending("c.csv", "n,s\n5,five\n", false), groundRows + "5,five\n"},
	{"past a quota", "ALTER TABLE t SET TBLPROPERTIES (quota='1KiB')", overQuota(sending("c.csv", "n,s\n5,five\n", false)), groundRows},
	{"purge", "DELETE FROM t WHERE n = 4", executing("PURGE TABLE t"), "n,s\n1,one\n2,two\n100,BULK\n"},
}

// running opens the store, performs the acts until one fails, and ends the process.
func running(process *simdisk.Process, acts ...act) error {
	defer process.Kill()
	s, err := engine.Open(context.Background(), simulatedStore, engine.Options{Create: true, FS: process})
	if err != nil {
		return err
	}
	defer disk.Release(s)
	for _, act := range acts {
		if err := act(s); err != nil {
			return err
		}
	}
	return nil
}

// checkedRows recovers the store, checks it, and returns the rows of t and of u.
func checkedRows(d *simdisk.Disk) (all string, err error) {
	err = running(d.Start(nil), func(s *engine.Store) error {
		for _, source := range []struct{ name, label string }{{"t", ""}, {"u", "u: "}} {
			rows, err := printed(s.Query(context.Background(), "SELECT * FROM "+source.name))
			if err == nil {
				all += source.label + strings.ReplaceAll(rows, bulkText, "BULK")
			} else if !errors.Is(err, fault.NotFound) && !errors.Is(err, fault.Invalid) {
				return err
			}
		}
		return s.Check(context.Background())
	})
	return all, err
}

func TestChangesAfterAFaultAtEveryStep(t *testing.T) {
	ground := simdisk.New()
	must(t, running(ground.Start(nil), groundwork...))
	for i, change := range sweptChanges {
		t.Run(change.name, func(t *testing.T) {
			t.Parallel()
			prepared := ground.Clone()
			must(t, running(prepared.Start(nil), executing(change.preparation)))
			before, err := checkedRows(prepared)
			must(t, err)
			whole := prepared.Clone().Start(nil)
			must(t, running(whole, change.act))
			stride := stress.Pick(1+whole.Steps()/6, 1)
			for name, failing := range sweptFaults {
				for step := (i + len(name)) % stride; step <= whole.Steps(); step += stride {
					d := prepared.Clone()
					failure := running(d.Start(failing(step)), change.act)
					for survivor, d := range []*simdisk.Disk{d.AfterPowerCut(uint64(step), 0.5), d} {
						if err := verifyChange(d, change.act, failure, before, change.rows); err != nil {
							t.Fatalf("%s at step %d gave %v; power cut: %v; %v", name, step, failure, survivor == 0, err)
						}
					}
				}
			}
		})
	}
}

// verifyChange wants a change whole or, only if it failed, not at all; a retry must then succeed.
func verifyChange(d *simdisk.Disk, change act, failure error, before, after string) error {
	rows, err := checkedRows(d)
	if err == nil && failure != nil && rows == before {
		if err := running(d.Start(nil), change); err != nil {
			return fmt.Errorf("the retry failed: %w", err)
		}
		rows, err = checkedRows(d)
	}
	if err == nil && rows != after {
		return fmt.Errorf("the rows are %.200q, want %q", rows, after)
	}
	return err
}
