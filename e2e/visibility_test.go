package e2e

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"testing"
	"time"

	"example.com/tablefs/fs/mounttest"
	"example.com/tablefs/internal/limits"
)

func TestTheNextCommandSeesTheRows(t *testing.T) {
	start(t).Expect(`mkdir mnt/t
		for i in $(seq 1000); do
			printf 'n\n%d\n' $i > $i.csv
			cp $i.csv mnt/t/incoming/ && cat mnt/t/query/out.csv > got
			mapfile -t rows < got
			[[ ${#rows[@]} = $((i + 1)) && ${rows[i]} = $i ]] || echo "missed $i"
		done`, "")
}

// A child closes its copies of the files one by one as it starts its program.
func TestAWriterThatStartsProgramsSeesItsRows(t *testing.T) {
	m := start(t)
	m.Run("mkdir mnt/t")
	const together = 16
	for round := range 20 {
		var files []*os.File
		for i := range together {
			file, err := os.Create(m.Path(fmt.Sprintf("t/incoming/%d-%d.csv", round, i)))
			if err == nil {
				_, err = fmt.Fprintf(file, "n\n%d\n", round*together+i)
			}
			if err != nil {
				t.Fatal(err)
			}
			files = append(files, file)
		}
		child := make(chan error)
		go func() { child <- exec.Command("true").Run() }()
		time.Sleep(time.Duration(round) * 100 * time.Microsecond)
		var err error
		for _, file := range slices.Backward(files) {
			err = errors.Join(err, file.Close())
		}
		rows, readErr := os.ReadFile(m.Path("t/query/out.csv"))
		if err = errors.Join(err, readErr, <-child); err != nil || bytes.Count(rows, []byte("\n"))-1 != (round+1)*together {
			t.Fatalf("round %d: %d lines, %v", round, bytes.Count(rows, []byte("\n")), err)
		}
	}
}

func TestCommitsOfOtherProcessesShowAtOnce(t *testing.T) {
	m := start(t)
	m.Expect("tablefs() { "+mounttest.Binary(t)+` "$@"; }
		tablefs mount store other
		echo n > want
		for i in $(seq 30); do
			printf 'n\n%d\n' $i > $i.csv; echo $i >> want
			case $((i % 3)) in
			1) tablefs load store t $i.csv > /dev/null 2>&1 ;;
			2) cp $i.csv other/t/incoming/ ;;
			0) cp $i.csv mnt/t/incoming/ ;;
			esac
			cmp want mnt/t/query/out.csv
			cmp want other/t/query/out.csv
			tablefs cat store t/query/out.csv | cmp want
		done
		test ! -e mnt/new; mkdir other/new; test -d mnt/new
		tablefs unmount other`, "")
}

func TestOpenDropsAreLimited(t *testing.T) {
	// Not parallel: a process that another test forks would close every one of these files.
	m := mounttest.Start(t, t.TempDir())
	m.Run("mkdir mnt/t")
	var open []*os.File
	for i := range limits.OpenDrops {
		file, err := os.Create(m.Path(fmt.Sprintf("t/incoming/%d.csv", i)))
		if err != nil {
			t.Fatal(err)
		}
		open = append(open, file)
	}
	oneMore := func() error { return os.WriteFile(m.Path("t/incoming/more.csv"), []byte("n\n1\n"), 0o600) }
	if err := oneMore(); !errors.Is(err, syscall.EBUSY) {
		t.Errorf("a drop past the limit gave %v", err)
	}
	if err := open[0].Close(); err != nil {
		t.Fatal(err)
	}
	if err := oneMore(); err != nil {
		t.Errorf("a drop after a close gave %v", err)
	}
	if got := readFile(t, m.Path("t/query/out.csv")); got != "n\n1\n" {
		t.Errorf("the table holds %q", got)
	}
	m.Stop()
	for _, file := range open[1:] {
		_ = file.Close() // fails, as the mount has gone
	}
}

// A commit waits 300 ms for its writer to die of a signal. If this writer were
// made to wait for that, it would outlast the minute that a script is given.
func TestAWriterThatQueriesHasFinished(t *testing.T) {
	mounttest.RequirePrograms(t, "python3")
	m := start(t)
	m.Expect(`mkdir mnt/t; python3 -c "
for i in range(300):
	with open(f'mnt/t/incoming/{i}.csv', 'w') as f: f.write(f'n\n{i}\n')
	assert open('mnt/t/query/out.csv').read().split()[-1] == str(i)
print('done')"`, "done\n")
}

func TestWritersThatEndSlowlyAfterASignalLoadNothing(t *testing.T) {
	mounttest.RequirePrograms(t, "python3")
	for name, ending := range map[string]string{
		"slow shutdown": "signal.signal(2, signal.SIG_DFL); time.sleep(0.6); os.kill(os.getpid(), 2)",
		"status 143":    "os._exit(143)",
	} {
		t.Run(name, func(t *testing.T) {
			start(t).Expect(`mkdir mnt/t; env --default-signal python3 -c "import os, signal, time
with open('mnt/t/incoming/a.csv', 'w') as f: f.write('n\n1\n')
`+ending+`" & wait; cat mnt/t/rejected/a.csv; tail -n +2 mnt/t/query/out.csv`, "n\n1\n")
		})
	}
}

func TestOtherProcessesSeeTheRowsOfAWriterThatIsShuttingDown(t *testing.T) {
	mounttest.RequirePrograms(t, "python3")
	start(t).Expect(`mkdir mnt/t; env --default-signal python3 -c "import signal, time
with open('mnt/t/incoming/a.csv', 'w') as f: f.write('n\n1\n')
signal.signal(2, signal.SIG_DFL); print(flush=True); time.sleep(1.5)" |
		{ read; `+mounttest.Binary(t)+` cat store t/query/out.csv; }`, "n\n1\n")
}
