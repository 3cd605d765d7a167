package proc

import (
	"bufio"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"syscall"
	"testing"
	"time"
)

func TestKillerOfAThreadWhoseCodeIsHidden(t *testing.T) {
	const ending = flagExiting | flagSignaled
	for name, c := range map[string]struct {
		flags  uint64
		status string
		want   syscall.Signal
	}{
		"kill -9":                  {ending, "SigPnd: 0\nShdPnd: 100\n", syscall.SIGKILL},
		"kill":                     {ending, "SigPnd: 0\nShdPnd: 4000\n", syscall.SIGTERM},
		"raise":                    {ending, "SigPnd: 2\nShdPnd: 0\n", syscall.SIGINT},
		"crash":                    {ending | flagDumped, "", syscall.SIGABRT},
		"thread of a clean exit":   {ending, "SigPnd: 100\nShdPnd: 0\n", 0},
		"with a caught signal due": {ending, "ShdPnd: 4000\nSigCgt: 4000\n", 0},
		"exit with a signal due":   {flagExiting, "ShdPnd: 4000\n", 0},
	} {
		if got := killer(c.flags, []byte(c.status)); got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

// startChild returns a shell that has the file open, and runs script once its input is closed.
func startChild(t *testing.T, file *os.File, script string) (child *exec.Cmd, proceed func()) {
	t.Helper()
	child = exec.Command("sh", "-c", "echo >&2; read x; "+script)
	child.ExtraFiles = []*os.File{file}
	input, inputErr := child.StdinPipe()
	ready, readyErr := child.StderrPipe()
	for _, err := range []error{inputErr, readyErr, child.Start()} {
		if err != nil {
			t.Fatal(err)
		}
	}
	if _, err := bufio.NewReader(ready).ReadByte(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = input.Close(), child.Wait() })
	return child, func() { _ = input.Close() }
}

func TestDescriptorsAreFound(t *testing.T) {
	file, err := os.Create(t.TempDir() + "/file")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	var stat syscall.Stat_t
	if err := syscall.Stat(file.Name(), &stat); err != nil {
		t.Fatal(err)
	}
	child, _ := startChild(t, file, "")
	self, id, held := ID(os.Getpid()), ID(child.Process.Pid), File{Name: "file", Inode: stat.Ino}
	if id.Writes(held) != Yes || id.Writes(File{Name: "file", Inode: stat.Ino + 1}) != No || self.Heir(held) != id || Holder(held) != id {
		t.Error("the child's descriptor is misread")
	}
	if !slices.Contains(id.Lineage(), self) || id.Doomed() != No || id.State().Phase != Running || id.InKernel() {
		t.Errorf("the running child is misread; its lineage is %v", id.Lineage())
	}
}

func TestEachSourceTellsHowAChildEnded(t *testing.T) {
	for name, machine := range map[string]*Machine{"connector": {connector: subscribe()}, "pidfd": {keepsStatus: pidfdKeepsStatus()}, "proc": {}} {
		t.Run(name, func(t *testing.T) {
			defer machine.Close()
			if name != "proc" && !machine.SeesExits() {
				t.Skip("this machine lacks that source")
			}
			for script, want := range map[string]State{
				"exit 0": {Phase: Ended}, "exit 3": {Phase: Ended, Code: 3}, "kill $$": {Phase: Ended, Signal: syscall.SIGTERM},
			} {
				child, proceed := startChild(t, nil, script)
				watch := machine.Watch(ID(child.Process.Pid))
				if got := watch.Wait(t.Context(), time.Millisecond); got.Phase != Running {
					t.Errorf("before %s: %+v", script, got)
				}
				if proceed(); machine.SeesExits() {
					_ = child.Wait() // after which /proc has nothing
				}
				if got := watch.Wait(t.Context(), time.Minute); got != want {
					t.Errorf("%s: got %+v, want %+v", script, got, want)
				}
				watch.Close()
			}
		})
	}
}

func TestAMissedExitIsNoStatus(t *testing.T) {
	child, proceed := startChild(t, nil, "exit 3")
	watch := new(Machine).Watch(ID(child.Process.Pid))
	defer watch.Close()
	proceed()
	_ = child.Wait()
	if got := watch.Wait(t.Context(), time.Minute); got != (State{Phase: Ending}) {
		t.Errorf("got %+v", got)
	}
}

func TestProcessOutsideTheNamespaceIsUnseen(t *testing.T) {
	const id = ID(0)
	_, groupsSeen := id.Groups()
	if id.Writes(File{}) != CannotSee || id.Doomed() != CannotSee || id.Lineage() != nil || id.State().Phase != Unseen || groupsSeen || new(Machine).Watch(id) != nil {
		t.Error("something is claimed about process 0")
	}
}

func TestAThreadIsTracedToItsProcessDespiteAStaleGuess(t *testing.T) {
	self := ID(os.Getpid())
	for _, name := range list(self.path("task")) {
		thread, err := strconv.Atoi(name)
		if err != nil {
			t.Fatal(err)
		}
		owners[thread%len(owners)].Store(uint32(os.Getppid()))
		got := []ID{ID(thread).Process(), ID(thread).Process()}
		if ID(thread) >= self { // unless ids have wrapped around
			got = append(got, ID(thread).searchProcess())
		}
		if !slices.Equal(slices.Compact(got), []ID{self}) {
			t.Errorf("thread %d belongs to %d, want %d", thread, got, self)
		}
	}
}

func TestStartingAProcessChangesTheNewest(t *testing.T) {
	before := Newest()
	if err := exec.Command("true").Run(); err != nil {
		t.Fatal(err)
	}
	if before != 0 && before == Newest() {
		t.Errorf("%d is still the newest", before)
	}
}

func TestAnExitCodeOfZeroIsNotBelievedEarly(t *testing.T) {
	for range 1000 {
		child, proceed := startChild(t, nil, "exit 3")
		proceed()
		state := State{Phase: Running}
		for state.Phase == Running {
			state = ID(child.Process.Pid).State()
		}
		if _ = child.Wait(); state != (State{Phase: Ended, Code: 3}) {
			t.Fatalf("got %+v", state)
		}
	}
}
