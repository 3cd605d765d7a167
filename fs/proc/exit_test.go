package proc

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

func TestParseExit(t *testing.T) {
	for name, c := range map[string]struct {
		flags, code int
		visible     bool
		want        Exit
	}{
		"running under a tracer":   {0, 5, true, Exit{}},
		"exit 3":                   {flagExiting, 3 << 8, true, Exit{Code: 3}},
		"killed":                   {flagExiting | flagSignaled, 15, true, Exit{Signal: syscall.SIGTERM}},
		"thread of a clean exit":   {flagExiting | flagSignaled, 0, true, Exit{}},
		"another user's is killed": {flagExiting | flagSignaled, 0, false, Exit{Signal: syscall.SIGKILL}},
	} {
		stat := fmt.Sprintf("7 (a) b (c) R 1 1 1 0 -1 %d %s%d\n", c.flags, strings.Repeat("0 ", 42), c.code)
		if got := parseExit([]byte(stat), c.visible); got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func TestChildIsFollowedToItsEnd(t *testing.T) {
	file, err := os.Create(t.TempDir() + "/file")
	if err != nil {
		t.Fatal(err)
	}
	var stat syscall.Stat_t
	child := exec.Command("sleep", "60")
	child.Stdout = file
	for _, err := range []error{syscall.Stat(file.Name(), &stat), child.Start(), file.Close()} {
		if err != nil {
			t.Fatal(err)
		}
	}
	defer func() { _ = child.Wait() }()
	self, id := ID(os.Getpid()), ID(child.Process.Pid)
	held := File{Name: "file", Inode: stat.Ino}
	if !slices.Contains(id.Lineage(), self) || self.Writes(held) || !self.DescendantWrites(held) || id.Doomed() {
		t.Errorf("the running child is misread; its lineage is %v", id.Lineage())
	}
	watch := id.Watch()
	defer watch.Close()
	if err := child.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	if got := watch.Await(context.Background()); got.Signal != syscall.SIGTERM {
		t.Errorf("it ended with %+v", got)
	}
}

func TestProcessOutsideTheNamespaceIsUnknown(t *testing.T) {
	const id = ID(0)
	if id.Visible() || id.Doomed() || id.Lineage() != nil || id.Exit(0) != (Exit{}) || id.Watch() != nil {
		t.Error("something is claimed about process 0")
	}
}

func TestAThreadIsTracedToItsProcessDespiteAStaleGuess(t *testing.T) {
	self := ID(os.Getpid())
	for _, name := range self.list("task") {
		thread, err := strconv.Atoi(name)
		if err != nil {
			t.Fatal(err)
		}
		owners[thread%len(owners)].Store(uint32(os.Getppid()))
		for range 2 {
			if got := ID(thread).Process(); got != self {
				t.Errorf("thread %d belongs to %d, want %d", thread, got, self)
			}
		}
	}
}

func TestStartingAProcessEndsBeingNewest(t *testing.T) {
	before := Newest()
	if err := exec.Command("true").Run(); err != nil {
		t.Fatal(err)
	}
	if before.IsNewest() {
		t.Errorf("%d is still the newest", before)
	}
}
