package engine_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/disk/simdisk"
	"example.com/tablefs/internal/stress"
	"example.com/tablefs/table/engine"
	"example.com/tablefs/table/statements"
)

func storeAfter(t *testing.T, script string) *engine.Store {
	t.Helper()
	s, err := engine.Open(context.Background(), t.TempDir(), engine.Options{Create: true, PageRows: 64, BlockBytes: 4 << 10})
	must(t, err)
	t.Cleanup(func() { must(t, errors.Join(s.Check(context.Background()), s.Close())) })
	must(t, statements.Execute(t.Context(), s, script))
	return s
}

// answer is a query's CSV with spaces between the lines, or else its error.
func answer(t *testing.T, s *engine.Store, sql string) string {
	rows, err := printed(s.Query(t.Context(), sql))
	if err != nil {
		return err.Error()
	}
	return strings.ReplaceAll(strings.TrimSuffix(rows, "\n"), "\n", " ")
}

func wantAnswer(t *testing.T, s *engine.Store, sql, want string) {
	t.Helper()
	if got := answer(t, s, sql); got != want {
		t.Errorf("%s gave %q, want %q", sql, got, want)
	}
}

func TestInsertTakesOnlyExactValues(t *testing.T) {
	const refused = "refused"
	s := storeAfter(t, "")
	for i, c := range []struct{ column, value, want string }{
		{"INT", "2.0", "2"}, {"INT", "'007'", "7"}, {"INT", "2.5", refused}, {"INT", "'2.5'", refused},
		{"INT", "3000000000", refused}, {"INT", "'x'", refused}, {"INT NOT NULL", "NULL", refused},
		{"DECIMAL(5,2)", "1.500", "1.50"}, {"DECIMAL(5,2)", "1.005", refused}, {"DECIMAL(5,2)", "1000", refused},
		{"DECIMAL(5,2)", "CAST(0.1 AS DOUBLE)", "0.10"}, {"DECIMAL(5,2)", "CAST(0.125 AS DOUBLE)", refused},
		{"DOUBLE", "0.1", "0.1"}, {"DOUBLE", "'0.1'", "0.1"}, {"DOUBLE", "9007199254740993", refused},
		{"DATE", "'2024-02-29'", "2024-02-29"}, {"DATE", "'2024-02-29 10:00:00'", refused},
		{"DATE", "TIMESTAMP '2024-02-29 00:00:00'", "2024-02-29"}, {"DATE", "TIMESTAMP '2024-02-29 00:00:01'", refused},
		{"TIMESTAMP", "'2024-02-29 10:00:00Z'", "2024-02-29 10:00:00"}, {"TIMESTAMP", "'2024-02-29 10:00:00-05'", refused},
		{"TIMESTAMP", "'2024-02-29'", "2024-02-29 00:00:00"}, {"DATE", "5", refused},
		{"BOOLEAN", "1", "true"}, {"BOOLEAN", "'yes'", "true"}, {"BOOLEAN", "5", refused},
		{"VARCHAR(2)", "'ab'", "ab"}, {"VARCHAR(2)", "'abc'", refused}, {"STRING", "1.50", "1.50"},
		{"INT[]", "'[1]'", "[1]"}, {"INT[]", "'[1.5]'", refused},
	} {
		for j, form := range []string{"VALUES (%s)", "SELECT %s"} {
			name := fmt.Sprintf("t%d_%d", i, j)
			must(t, statements.Execute(t.Context(), s, fmt.Sprintf("CREATE TABLE %s (a %s)", name, c.column)))
			err := statements.Execute(t.Context(), s, "INSERT INTO "+name+" "+fmt.Sprintf(form, c.value))
			want := "a " + c.want
			if c.want == refused {
				want = "a"
			}
			if got := answer(t, s, "SELECT * FROM "+name); got != want || (err != nil) != (c.want == refused) {
				t.Errorf(form+" into %s gave %q and %v, want %s", c.value, c.column, got, err, c.want)
			}
		}
	}
}

func TestInsertColumns(t *testing.T) {
	s := storeAfter(t, `CREATE TABLE t (a BIGINT NOT NULL, b STRING); CREATE TABLE bare; CREATE VIEW v AS SELECT 1;
		INSERT INTO t (B, a) VALUES ('x', 9007199254740993), (7, 1e0); INSERT INTO t (a) (SELECT 3);
		INSERT INTO bare (n, later) VALUES (1, NULL), (2.5, NULL); INSERT INTO bare VALUES (3, 'now');
		CREATE TABLE blank AS SELECT a, NULL AS nothing FROM t WHERE a = 3; CREATE TABLE none AS SELECT a FROM t WHERE false`)
	for _, bad := range []string{"t (b) VALUES ('x')", "t (a, a) VALUES (1, 2)", "t (c) VALUES (1)", "t VALUES (1)", "t (a) VALUES (1, 2)", "t (a) VALUES (4), (4.5)", "v VALUES (1)"} {
		if statements.Execute(t.Context(), s, "INSERT INTO "+bad) == nil {
			t.Errorf("INSERT INTO %s succeeded", bad)
		}
	}
	wantAnswer(t, s, "SELECT * FROM t", "a,b 9007199254740993,x 1,7 3,")
	wantAnswer(t, s, "SELECT * FROM bare", "n,later 1.0, 2.5, 3.0,now")
	wantAnswer(t, s, "SELECT * FROM blank", "a,nothing 3,")
	wantAnswer(t, s, "SELECT * FROM none", "a")
	must(t, statements.Execute(t.Context(), s, "INSERT OVERWRITE TABLE t SELECT * FROM t WHERE false"))
	wantAnswer(t, s, "SELECT * FROM t", "a,b")
}

func TestInsertReadsTimesInTheTablesZone(t *testing.T) {
	s := storeAfter(t, `CREATE TABLE t (at TIMESTAMPTZ, day DATE) TBLPROPERTIES ('time_zone'='Europe/Paris');
		INSERT INTO t VALUES ('2024-01-01 10:00:00', TIMESTAMPTZ '2024-01-01 23:00:00Z'), (TIMESTAMP '2024-01-01 10:00:00', NULL), ('2024-01-01 09:00:00Z', NULL)`)
	wantAnswer(t, s, "SELECT count(*) AS n, min(day) AS d FROM t WHERE at = '2024-01-01 09:00:00Z'", "n,d 3,2024-01-02")
	if statements.Execute(t.Context(), s, "INSERT INTO t (day) VALUES (TIMESTAMPTZ '2024-01-01 00:00:00Z')") == nil {
		t.Error("a DATE took one o'clock")
	}
}

func TestInsertReadsTheOldSnapshot(t *testing.T) {
	s := storeAfter(t, "CREATE TABLE t (n BIGINT, s STRING); CREATE INDEX i ON t (s) USING bloom; INSERT INTO t VALUES (0, '0')")
	for rows := 1; rows < 4096; rows *= 2 {
		must(t, statements.Execute(t.Context(), s, fmt.Sprintf("INSERT INTO t SELECT n + %d, n + %[1]d FROM t", rows)))
	}
	must(t, statements.Execute(t.Context(), s, "INSERT OVERWRITE t SELECT * FROM t WHERE n % 3 = 0"))
	want := "n,s"
	for n := 0; n < 4096; n += 3 {
		want += fmt.Sprintf(" %d,%[1]d", n)
	}
	wantAnswer(t, s, "SELECT * FROM t", want)
	wantAnswer(t, s, "SELECT n FROM t WHERE s = '3000'", "n 3000")
}

func TestRacingOverwritesLoseNoUpdate(t *testing.T) {
	s := storeAfter(t, "CREATE TABLE t AS SELECT CAST(0 AS BIGINT) AS n")
	var writers sync.WaitGroup
	for range 8 {
		writers.Go(func() {
			if err := statements.Execute(t.Context(), s, "INSERT OVERWRITE t SELECT n + 1 FROM t"); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	wantAnswer(t, s, "SELECT n FROM t", "n 8")
}

// TestStatementsAfterACrashAtEveryStep wants the store as it was before or after the statement that was cut off.
func TestStatementsAfterACrashAtEveryStep(t *testing.T) {
	script := []string{
		"CREATE TABLE t AS SELECT 1 AS n", "CREATE VIEW v AS SELECT n * 10 AS m FROM t", "INSERT INTO t VALUES (2)",
		"CREATE OR REPLACE VIEW v AS SELECT n * 100 AS m FROM t", "INSERT OVERWRITE t SELECT m FROM v", "DROP VIEW v",
	}
	states := []string{"-/-", "n 1/-", "n 1/m 10", "n 1 2/m 10 20", "n 1 2/m 100 200", "n 100 200/m 10000 20000", "n 100 200/-", "n 100 200/-"}
	run := func(process *simdisk.Process) (done int) {
		s, err := engine.Open(context.Background(), simulatedStore, engine.Options{Create: true, FS: process})
		if err != nil {
			return 0
		}
		defer disk.Release(s)
		for done < len(script) && statements.Execute(t.Context(), s, script[done]) == nil {
			done++
		}
		return done
	}
	whole := simdisk.New().Start(nil)
	if done := run(whole); done != len(script) {
		t.Fatalf("%s failed", script[done])
	}
	for step := 0; step <= whole.Steps(); step += stress.Pick(2, 1) {
		d := simdisk.New()
		process := d.Start(simdisk.KillAt(step))
		done := run(process)
		process.Kill()
		for _, after := range []*simdisk.Disk{d.AfterPowerCut(uint64(step), 0.5), d} {
			if got := stateOf(t, after); got != states[done] && got != states[done+1] {
				t.Fatalf("a crash at step %d, after %d statements, left %q", step, done, got)
			}
		}
	}
}

func stateOf(t *testing.T, d *simdisk.Disk) string {
	s, err := engine.Open(context.Background(), simulatedStore, engine.Options{Create: true, FS: d.Start(nil)})
	must(t, err)
	defer disk.Release(s)
	must(t, s.Check(t.Context()))
	parts := []string{answer(t, s, "SELECT * FROM t"), answer(t, s, "SELECT * FROM v")}
	for i, part := range parts {
		if strings.Contains(part, "there is no table") {
			parts[i] = "-"
		}
	}
	return strings.Join(parts, "/")
}
