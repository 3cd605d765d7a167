package e2e

import (
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"example.com/tablefs/fs/mounttest"
	"example.com/tablefs/internal/stress"
)

// endless is a stream that repeats a text.
type endless string

func (e endless) Read(p []byte) (int, error) { return copy(p, e), nil }

// startSQL runs statements over and over, until the test ends.
func startSQL(t *testing.T, m *mounttest.Mount, statements string) *os.Process {
	sql := exec.Command(mounttest.Binary(t), "sql", "store")
	sql.Dir, sql.Stdin, sql.Stdout = m.Home, endless(statements), io.Discard
	if err := sql.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = sql.Process.Kill(), sql.Wait() })
	return sql.Process
}

// stopAtRandom lets a process run for a moment, and returns once all of its threads have stopped.
func stopAtRandom(t *testing.T, process *os.Process) {
	_ = process.Signal(syscall.SIGCONT)
	time.Sleep(rand.N(10 * time.Millisecond))
	_ = process.Signal(syscall.SIGSTOP)
	var status syscall.WaitStatus
	if _, err := syscall.Wait4(process.Pid, &status, syscall.WUNTRACED, nil); err != nil || !status.Stopped() {
		t.Fatalf("the statements ended with status %d: %v", status, err)
	}
}

// stopInTheLock stops a process while it has the lock on the log of the only table.
func stopInTheLock(t *testing.T, m *mounttest.Mount, process *os.Process) {
	logs, _ := filepath.Glob(filepath.Join(m.Home, "store/tables/*/log"))
	log, err := os.Open(logs[0])
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = log.Close() }()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); {
		stopAtRandom(t, process)
		if syscall.Flock(int(log.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) != nil {
			return
		}
		_ = syscall.Flock(int(log.Fd()), syscall.LOCK_UN)
	}
	t.Fatal("the process never stopped in the lock")
}

func TestAStoppedWriterIsNamedAndBlocksNeitherReadersNorShutdown(t *testing.T) {
	m := start(t)
	tablefs := mounttest.Binary(t)
	m.Run(tablefs + ` sql store 'CREATE TABLE t (n INT); INSERT INTO t VALUES (7)'; printf 'n\n1\n' > a.csv`)
	sql := startSQL(t, m, "INSERT INTO t VALUES (0);\n")
	stopInTheLock(t, m, sql)
	named := fmt.Sprintf("process %d (%s), which is stopped", sql.Pid, filepath.Base(tablefs))
	m.Expect(`timeout 3 head -2 mnt/t/query/out.csv; timeout 3 `+tablefs+` sql store 'SELECT max(n) AS n FROM t'`, "n\n7\nn\n7\n")

	// A pid means nothing in another namespace, whichever /proc is mounted there.
	isolated := []string{"unshare --pid --fork", "unshare --pid --fork --mount-proc"}
	if _, err := m.Try(isolated[1] + " true"); err != nil {
		isolated = nil
	}
	script := "timeout 20 cp a.csv mnt/t/incoming/ 2> cp.err &\n"
	for i, prefix := range append([]string{""}, isolated...) {
		script += fmt.Sprintf("timeout 20 %s %s sql store 'INSERT INTO t VALUES (1)' 2> %d.err &\n", prefix, tablefs, i)
	}
	m.Run(script + "wait; cat mnt/_errors.log > mount.err")
	want := map[string]string{"cp.err": "busy", "mount.err": named, "0.err": named}
	for i := range isolated {
		want[fmt.Sprint(i+1, ".err")] = "held by another process, which is stopped"
	}
	for name, text := range want {
		if got := readFile(t, filepath.Join(m.Home, name)); !strings.Contains(got, text) {
			t.Errorf("%s has %q, want %q", name, got, text)
		}
	}

	m.Run("cp a.csv mnt/t/incoming/b.csv > /dev/null 2>&1 & sleep 0.3")
	m.Stop()
	_ = sql.Signal(syscall.SIGCONT)
	m.Expect(tablefs+` sql store 'INSERT INTO t VALUES (2); SELECT n FROM t WHERE n > 0 ORDER BY n'
		`+tablefs+` cat store t/rejected/a.csv`, "n\n2\n7\nn\n1\n")
}

func TestAWriterMayBeStoppedAtAnyInstant(t *testing.T) {
	m := start(t)
	tablefs := mounttest.Binary(t)
	m.Run(tablefs + ` sql store 'CREATE TABLE t (n INT); INSERT INTO t VALUES (7)'`)
	sql := startSQL(t, m, "INSERT INTO t VALUES (0); INSERT INTO t VALUES (0); DELETE FROM t WHERE n = 0; "+
		"CREATE VIEW v AS SELECT n FROM t; DROP VIEW v; ALTER TABLE t COMPACT 'MINOR'; CLEAN FILES FOR TABLE t;\n")
	rounds, loaded := stress.Pick(20, 300), 0
	for i := range rounds {
		stopAtRandom(t, sql)
		m.Expect(`timeout 3 grep -cx 7 mnt/t/query/out.csv; timeout 3 `+tablefs+` sql store 'SELECT n FROM t WHERE n = 7'`, "1\nn\n7\n")
		if i%stress.Pick(10, 1) != 0 {
			continue
		}
		output, err := m.Try(fmt.Sprintf(`printf 'n\n%d\n' > a.csv; timeout 20 cp a.csv mnt/t/incoming/%[1]d.csv`, 100+i))
		if err == nil {
			loaded++
		} else if !strings.Contains(output, "busy") {
			t.Fatalf("%v: %s", err, output)
		}
	}
	m.Stop()
	_ = sql.Kill()
	m.Expect(tablefs+` sql store 'SELECT count(*) AS n FROM t WHERE n >= 100'; `+tablefs+` check store > /dev/null`, fmt.Sprintf("n\n%d\n", loaded))
}
