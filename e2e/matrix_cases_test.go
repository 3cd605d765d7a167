//go:build matrix

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"example.com/tablefs/fs/mounttest"
)

// startWithTable mounts an empty table t, and also returns the mount as the set-up's writer sees it.
func startWithTable(t *testing.T) (m, writing *mounttest.Mount) {
	m = start(t)
	m.Run("mkdir mnt/t")
	return m, m.As(site.writer)
}

// expectRejected checks that a.csv reached the table t and loaded nothing.
func expectRejected(m *mounttest.Mount) {
	m.Expect("cd mnt/t; tail -n +2 query/out.csv; ls rejected", "a.csv\na.csv.error\n")
}

func awaitFile(t *testing.T, m *mounttest.Mount, name string) {
	t.Helper()
	mounttest.Eventually(t, name+" exists", func() bool {
		_, err := os.Stat(filepath.Join(m.Home, name))
		return err == nil
	})
}

func testBlindnessIsReported(t *testing.T) {
	const warning = "cannot see how"
	m, writing := startWithTable(t)
	writing.Run(`printf 'n\n1\n' | cat > mnt/t/incoming/a.csv`)
	m.Expect("cat mnt/t/query/out.csv", "n\n1\n")
	status, blind := m.Run("tablefs status store"), site.blind || site.warns
	if strings.Contains(status, warning) != blind || !blind && status != "" {
		t.Errorf("blind is %v, and the status: %q", blind, status)
	}
	if log := m.Log(); strings.Contains(log, warning) != blind {
		t.Errorf("blind is %v, and the log:\n%s", blind, log)
	}
}

func testStreamJoinsARowsWrites(t *testing.T) {
	m, _ := startWithTable(t)
	m.Run(`printf 'n\n1\n' > mnt/t/incoming/a.csv; exec 3>> mnt/t/stream; printf 12 >&3; printf '34\n' >&3`)
	m.Expect("cat mnt/t/query/out.csv", "n\n1\n1234\n")
}

func testPipeFromADyingProgramLoadsNothing(t *testing.T) {
	m, writing := startWithTable(t)
	writing.WriteFile("a.csv", numberedHeader+numberedRows(0, 1000))
	_, _ = writing.Try(`{ head -c 20480 a.csv; kill -9 $BASHPID; } | cat > mnt/t/incoming/a.csv`) // cat may or may not be told
	expectRejected(m)
}

// The exit of one thread kills the others, which may be the ones to close the file.
func testThreadedProgramLoads(t *testing.T) {
	const program = `import _thread, os, time
for _ in range(4): _thread.start_new_thread(time.sleep, (60,))
os.write(1, b'n\n$i\n')
os._exit(0)`
	m, writing := startWithTable(t)
	m.Run(`mkdir mnt/go; printf 'n\n1\n' > one.csv`)
	writing.Run(`tablefs load theirs one one.csv
		for i in {1..5}; do
			python3 -S -c "` + program + `" > mnt/t/incoming/$i.csv
			tablefs cat theirs one/query/out.csv > mnt/go/incoming/$i.csv
		done`)
	m.Expect("cd mnt; cat {t,go}/query/'select:sum(n) as n'/out.csv _errors.log", "n\n15\nn\n5\n")
}

func testFailedShellLoadsNothing(t *testing.T) {
	m, writing := startWithTable(t)
	writing.Run(`bash -c 'exec > mnt/t/incoming/a.csv; echo a,b; echo 1,2; exit 1' || test $? = 1`)
	expectRejected(m)
}

func testCtrlCBetweenRowsLoadsNothing(t *testing.T) {
	for name, program := range map[string]string{
		"dd": "dd of=mnt/t/incoming/a.csv bs=4k",
		"python": `python3 -S -c "with open('mnt/t/incoming/a.csv', 'wb', 0) as f:
	for line in open(0, 'rb'): f.write(line)"`,
	} {
		t.Run(name, func(t *testing.T) {
			m, writing := startWithTable(t)
			// The program holds the pipe's other end too, so its input never ends.
			sending := beginScript(t, writing, `mkfifo pipe; exec <> pipe; printf 'a,b\n1,2\n' > pipe; exec `+program)
			mounttest.Eventually(t, "the rows are written", func() bool {
				return bytesWritten(t, sending.leader) >= 2*len("a,b\n1,2\n") // to the pipe, and to the file
			})
			if err := syscall.Kill(-sending.leader, syscall.SIGINT); err != nil {
				t.Fatal(err)
			}
			if output, err := sending.wait(); err == nil {
				t.Errorf("it succeeded: %s", output)
			}
			expectRejected(m)
		})
	}
}

func testStoppedDaemonLoadsNoUnfinishedGroup(t *testing.T) {
	m, writing := startWithTable(t)
	sending := beginScript(t, writing, `{ printf 'a,b\n1,2\n' | cat; touch begun; sleep 60; echo 3,4; } > mnt/t/incoming/a.csv`)
	awaitFile(t, m, "begun")
	m.Stop()
	if err := syscall.Kill(-sending.leader, syscall.SIGKILL); err != nil {
		t.Errorf("the daemon outlasted the writer: %v", err)
	}
	_, _ = sending.wait()
	expectRejected(mounttest.Start(t, m.Home))
}
