package fs_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"example.com/tablefs/fs/mounttest"
)

func awaitOpen(t *testing.T, m *mounttest.Mount, want string) {
	t.Helper()
	mounttest.Eventually(t, "there are "+want, func() bool {
		got, err := os.ReadFile(m.Path("t/open"))
		return err == nil && string(got) == want+"\n"
	})
}

func TestFileOfUnknownSizeReadsLikeARealOne(t *testing.T) {
	mounttest.RequirePrograms(t, "python3", "rsync")
	m := mount(t)
	m.Run("mkdir real; seq 300000 > real/rows; cp real/rows mnt/t/in/a.csv")
	for _, reader := range []string{
		"cat rows", "cat < rows", "head -n -1 rows", "tail -c 9 rows", "tac rows", "wc -c rows", "wc -l < rows",
		"sed -n '$p' rows", "awk 'END {print NR}' rows", "grep -c 7 rows", "sort -r rows", "stat -c %s rows",
		"test -s rows", "cmp rows $HOME/real/rows", "dd if=rows bs=1000 skip=7 status=none", "tar c rows | tar xO",
		"cp rows $HOME/copy; cat $HOME/copy", "rsync -I rows $HOME/copy; cat $HOME/copy",
		python("import mmap, sys; f = open('rows'); sys.stdout.buffer.write(mmap.mmap(f.fileno(), 0, prot=mmap.PROT_READ))"),
		python("import os; f = os.open('rows', 0)\nwhile os.sendfile(1, f, None, 1 << 20): pass"),
		python("import os; print(os.lseek(os.open('rows', 0), 0, os.SEEK_END))"),
	} {
		reader = strings.ReplaceAll(reader, "$HOME", m.Home)
		if m.Run("cd mnt/t; "+reader) != m.Run("cd real; "+reader) {
			t.Errorf("%s differs from a real file", reader)
		}
	}
}

func TestOpenFileIsOneSnapshot(t *testing.T) {
	m := mount(t)
	m.Run("echo 1 > mnt/t/in/a.csv")
	early, err := os.Open(m.Path("t/rows"))
	if err != nil {
		t.Fatal(err)
	}
	m.Expect("echo 22 > mnt/t/in/b.csv; cat mnt/t/rows", "1\n22\n")
	data, readErr := io.ReadAll(early)
	then, statErr := early.Stat()
	now, err := os.Stat(early.Name())
	if err := errors.Join(err, readErr, statErr, early.Close()); err != nil {
		t.Fatal(err)
	}
	if string(data) != "1\n" || then.Size() != 2 || now.Size() != 5 || !os.SameFile(then, now) {
		t.Errorf("read %q of %d bytes, now %d; same inode: %v", data, then.Size(), now.Size(), os.SameFile(then, now))
	}
}

func TestFilesAreLetGo(t *testing.T) {
	m := mount(t)
	m.Run("cat mnt/t/rows mnt/t/step1/rows; stat mnt/t/rows mnt/t/step2/rows; echo 1 > mnt/t/stream")
	awaitOpen(t, m, "0 open, 0 blocked")
}

func TestDistinctStepsDoNotPileUp(t *testing.T) {
	m := mount(t)
	m.Run("cd mnt/t; seq -f step%g/rows 8000 | xargs cat")
	mounttest.Eventually(t, "old steps are forgotten", func() bool {
		kept, err := strconv.Atoi(strings.TrimSpace(m.Run("cat mnt/t/steps")))
		return err == nil && kept <= 4096
	})
}

func TestNodeThatWasLetGoStillOpens(t *testing.T) {
	mounttest.RequirePrograms(t, "python3")
	m := mount(t)
	const oPath = 0x200000
	held, err := os.OpenFile(m.Path("t/rows"), oPath, 0)
	if err == nil {
		_, err = held.Stat()
	}
	if err != nil {
		t.Fatal(err)
	}
	awaitOpen(t, m, "0 open, 0 blocked")
	m.Expect("echo 1 > mnt/t/in/a.csv; cat mnt/t/events", `loaded a.csv "1\n"`+"\n")
	// sendfile trusts the size that the kernel has, which was the empty version's.
	m.Expect(python(fmt.Sprintf("import os; os.sendfile(1, os.open('/proc/%d/fd/%d', 0), None, 99)", os.Getpid(), held.Fd())), "1\n")
	if err := held.Close(); err != nil {
		t.Error(err)
	}
}

// startBlocked starts a command and returns once it is blocked in the tree. The
// function that it returns sends it a signal.
func startBlocked(t *testing.T, m *mounttest.Mount, command string) (send func(signal string)) {
	t.Helper()
	pid := strings.TrimSpace(m.Run("set -m; " + command + " > output 2>&1 & echo $!"))
	t.Cleanup(func() {
		if t.Failed() {
			_, _ = m.Try("kill -9 " + pid)
		}
	})
	awaitOpen(t, m, "1 open, 1 blocked")
	return func(signal string) { m.Run("kill -" + signal + " " + pid) }
}

func TestKilledReaderCancelsItsQuery(t *testing.T) {
	for _, reader := range []string{"stat", "cat", "head -1"} {
		for _, signal := range []string{"KILL", "TERM"} {
			t.Run(reader+" "+signal, func(t *testing.T) {
				m := mount(t)
				startBlocked(t, m, reader+" mnt/t/slow")(signal)
				awaitOpen(t, m, "0 open, 0 blocked")
				m.Expect("cat mnt/_log", "")
			})
		}
	}
}

func TestCaughtSignalDoesNotInterruptAQuery(t *testing.T) {
	mounttest.RequirePrograms(t, "python3")
	m := mount(t)
	send := startBlocked(t, m, `python3 -c "import os, signal; signal.signal(10, print); os.stat('mnt/t/slow')"`)
	send("USR1")
	m.Expect("sleep 0.2; cat output mnt/t/open", "1 open, 1 blocked\n")
	send("KILL")
	awaitOpen(t, m, "0 open, 0 blocked")
}

func TestFollowerBlocksAndYieldsToCaughtSignals(t *testing.T) {
	mounttest.RequirePrograms(t, "python3")
	m := mount(t)
	send := startBlocked(t, m, `python3 -c "
import os, signal
signal.signal(10, lambda *_: os._exit(0))
f = os.open('mnt/t/follow', 0)
while True: os.write(1, os.read(f, 99))"`)
	m.Run("echo 1 > mnt/t/in/a.csv; until test -s output; do sleep 0.01; done")
	send("USR1")
	awaitOpen(t, m, "0 open, 0 blocked")
	m.Expect("cat output", "1\n")
}

func TestErrorsHaveTheirErrnoAndAreLogged(t *testing.T) {
	m := mount(t)
	read := func(name string) error {
		_, err := os.ReadFile(m.Path(name))
		return err
	}
	for _, c := range []struct {
		got    error
		want   syscall.Errno
		logged string
	}{
		{read("t/invalid/rows"), syscall.EINVAL, "t/invalid: no such step"},
		{read("t/panics"), syscall.EIO, "t/panics: internal error, please report it: a bug"},
		{os.WriteFile(m.Path("t/rows"), nil, 0o600), syscall.EACCES, "t/rows: this file is read-only"},
		{os.WriteFile(m.Path("t/new"), nil, 0o600), syscall.EACCES, "t/new: a file cannot be made here"},
		{os.Mkdir(m.Path("t/dir"), 0o700), syscall.EACCES, "t/dir: a directory cannot be made here"},
		{read("t/missing"), syscall.ENOENT, ""},
	} {
		if log := m.Run("cat mnt/_log"); !errors.Is(c.got, c.want) || !strings.Contains(log, c.logged) || strings.Contains(log, "missing") {
			t.Errorf("got %v, want %v and %q in:\n%s", c.got, c.want, c.logged, log)
		}
	}
}

func TestMountDescribesItself(t *testing.T) {
	mount(t).Expect(`stat -f -c '%l %S %b %a' mnt; stat -c %o mnt/t/rows; grep -c "$PWD/mnt fuse.tablefs " /proc/self/mounts`,
		"1024 4096 262144 256\n131072\n1\n")
}
