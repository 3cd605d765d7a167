package fs_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"example.com/tablefs/fs"
	"example.com/tablefs/fs/mounttest"
	"example.com/tablefs/fs/proc"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/views/vfs"
)

// The tests mount a tree that keeps everything in memory and records what the
// transport asks of it:
//
//	t/in/     takes files; a name ending in .csv loads, and any other waits
//	t/events  a line for each commit, abort and append
//	t/rows    every loaded byte, with a size that is unknown until asked for
//	t/follow  the same, growing
//	t/stream  takes appends
//	t/slow    blocks until cancelled
//	t/panics  panics when read
//	t/open    how many other files are open, and how many calls are blocked
//	t/step*   a directory like t; t/steps counts those still in memory
//	_log      reported errors
//
// A file is bad if it has a "!", and incomplete if it lacks a final newline.

const daemonVariable = "FS_TEST_DAEMON"

func TestMain(m *testing.M) {
	if os.Getenv(daemonVariable) == "" {
		os.Exit(m.Run())
	}
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	tree := &testTree{waiting: map[string][]byte{}}
	at, err := fs.Claim("mnt", false)
	if err == nil {
		err = fs.Serve(ctx, tree, at, fs.Options{Source: "test", Processes: proc.Open(false)}, func() error { return nil })
	}
	if err == nil {
		err = os.WriteFile("final", fmt.Appendf(tree.events, "%d open\n", tree.open), 0o600)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func mount(t *testing.T) *mounttest.Mount {
	t.Parallel()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	daemon := exec.Command(self)
	daemon.Env = append(os.Environ(), daemonVariable+"=1")
	return mounttest.StartDaemon(t, t.TempDir(), daemon)
}

type testTree struct {
	mu                sync.Mutex
	events, rows, log []byte
	waiting           map[string][]byte
	open, blocked     int
	steps             atomic.Int64
}

func (t *testTree) locked(change func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	change()
}

func (t *testTree) record(format string, args ...any) {
	t.events = fmt.Appendf(t.events, format+"\n", args...)
}

func (t *testTree) Root() vfs.Dir { return testDir{t} }

func (t *testTree) Space() (vfs.Space, error) {
	return vfs.Space{Total: 1 << 30, Free: 1 << 20}, nil
}

func (t *testTree) Report(_ context.Context, path string, err error) {
	t.locked(func() { t.log = fmt.Appendf(t.log, "%s: %v\n", path, err) })
}

func (t *testTree) file(data []byte) *testFile {
	t.open++
	return &testFile{t, data}
}

func (t *testTree) deliver(name string, data []byte) {
	if !strings.HasSuffix(name, ".csv") {
		t.waiting[name] = data
		return
	}
	t.rows = append(t.rows, data...)
	t.record("loaded %s %.40q", name, data)
}

type testDir struct{ tree *testTree }

func (testDir) Attr() vfs.Attr { return vfs.Attr{Mode: os.ModeDir | 0o700, Stable: true} }

func (testDir) List(context.Context) ([]vfs.Entry, error) { return nil, nil }

func (d testDir) Lookup(_ context.Context, name string) (vfs.Node, error) {
	t := d.tree
	t.mu.Lock()
	defer t.mu.Unlock()
	switch name {
	case "in":
		return dropDir{d}, nil
	case "events":
		return t.file(t.events), nil
	case "_log":
		return t.file(t.log), nil
	case "open":
		return uncountedFile{&testFile{t, fmt.Appendf(nil, "%d open, %d blocked\n", t.open, t.blocked)}}, nil
	case "steps":
		runtime.GC()
		return t.file(fmt.Appendln(nil, t.steps.Load())), nil
	case "rows":
		return unsizedFile{t.file(t.rows)}, nil
	case "slow":
		return slowFile{unsizedFile{t.file(nil)}}, nil
	case "panics":
		return panickingFile{t.file([]byte("x"))}, nil
	case "follow":
		return followFile{t.file(nil)}, nil
	case "stream":
		return streamFile{t.file(nil)}, nil
	case "invalid":
		return nil, fault.Invalid.Errorf("no such step")
	}
	if name == "t" {
		return d, nil
	} else if strings.HasPrefix(name, "step") {
		step := &testDir{t}
		t.steps.Add(1)
		runtime.AddCleanup(step, func(n int64) { t.steps.Add(n) }, -1)
		return step, nil
	}
	return nil, fault.NotFound
}

type testFile struct {
	tree *testTree
	data []byte
}

func (f *testFile) Attr() vfs.Attr                      { return vfs.Attr{Mode: 0o400} }
func (f *testFile) KnownSize() (int64, bool)            { return int64(len(f.data)), true }
func (f *testFile) Check(context.Context) error         { return nil }
func (f *testFile) Size(context.Context) (int64, error) { return int64(len(f.data)), nil }

func (f *testFile) ReadAt(_ context.Context, p []byte, off int64) (int, error) {
	return bytes.NewReader(f.data).ReadAt(p, off)
}

func (f *testFile) Close() error {
	f.tree.locked(func() { f.tree.open-- })
	return nil
}

type uncountedFile struct{ *testFile }

func (uncountedFile) Close() error { return nil }

type unsizedFile struct{ *testFile }

func (unsizedFile) KnownSize() (int64, bool) { return 0, false }

type slowFile struct{ unsizedFile }

func (f slowFile) Size(ctx context.Context) (int64, error) {
	f.tree.locked(func() { f.tree.blocked++ })
	defer f.tree.locked(func() { f.tree.blocked-- })
	<-ctx.Done()
	return 0, ctx.Err()
}

func (f slowFile) ReadAt(ctx context.Context, _ []byte, _ int64) (int, error) {
	_, err := f.Size(ctx)
	return 0, err
}

type panickingFile struct{ *testFile }

func (panickingFile) ReadAt(context.Context, []byte, int64) (int, error) { panic("a bug") }

type followFile struct{ *testFile }

func (followFile) Follows() {}

func (f followFile) ReadAt(ctx context.Context, p []byte, off int64) (n int, err error) {
	f.tree.locked(func() { f.tree.blocked++ })
	defer f.tree.locked(func() { f.tree.blocked-- })
	for ; n == 0 && err == nil; time.Sleep(time.Millisecond) {
		f.tree.locked(func() { n, err = copy(p, f.tree.rows[off:]), ctx.Err() })
	}
	return n, err
}

type streamFile struct{ *testFile }

func (streamFile) Attr() vfs.Attr { return vfs.Attr{Mode: 0o600} }

func (f streamFile) Append(context.Context) (vfs.Appender, error) { return stream{f.tree}, nil }

type stream struct{ tree *testTree }

func (stream) End(context.Context, uint64, bool) error { return nil }
func (stream) Close(context.Context) error             { return nil }

func (s stream) Write(_ context.Context, _ uint64, p []byte) error {
	if bytes.Contains(p, []byte("!")) {
		return fault.BadData.Errorf("a bad row")
	}
	s.tree.locked(func() { s.tree.record("appended %q", p) })
	return nil
}

type dropDir struct{ testDir }

func (d dropDir) Lookup(_ context.Context, name string) (found vfs.Node, err error) {
	d.tree.locked(func() {
		if data, ok := d.tree.waiting[name]; ok {
			found = waitingFile{d.tree.file(data), name}
		} else {
			err = fault.NotFound
		}
	})
	return found, err
}

func (d dropDir) List(context.Context) (entries []vfs.Entry, _ error) {
	d.tree.locked(func() {
		for name := range d.tree.waiting {
			entries = append(entries, vfs.Entry{Name: name})
		}
	})
	return entries, nil
}

func (d dropDir) Create(_ context.Context, name string, options vfs.WriteOptions) (vfs.Sink, error) {
	return &testSink{tree: d.tree, name: name, hold: options.Wait}, nil
}

func (d dropDir) Rename(ctx context.Context, name string, _ vfs.Dir, newName string) error {
	data, err := d.take(name)
	if err == nil {
		d.tree.locked(func() { d.tree.deliver(newName, data) })
	}
	return err
}

func (d dropDir) Rmdir(context.Context, string) error { return fault.NotFound }

func (d dropDir) Unlink(_ context.Context, name string) error {
	_, err := d.take(name)
	return err
}

func (d dropDir) take(name string) ([]byte, error) {
	d.tree.mu.Lock()
	defer d.tree.mu.Unlock()
	data, ok := d.tree.waiting[name]
	if !ok {
		return nil, fault.NotFound
	}
	delete(d.tree.waiting, name)
	return data, nil
}

type waitingFile struct {
	*testFile
	name string
}

func (waitingFile) Attr() vfs.Attr { return vfs.Attr{Mode: 0o600} }

func (f waitingFile) Rewrite(_ context.Context, options vfs.WriteOptions) (vfs.Sink, error) {
	sink := &testSink{tree: f.tree, name: f.name}
	if options.Keep {
		sink.data = slices.Clone(f.data)
	}
	return sink, nil
}

type testSink struct {
	tree           *testTree
	name           string
	data           []byte
	hold, prepared bool
}

func (s *testSink) WriteAt(ctx context.Context, p []byte, off int64) error {
	if bytes.Contains(p, []byte("!")) {
		return fault.BadData.Errorf("a bad row")
	} else if bytes.Contains(p, []byte("panic")) {
		panic("a bug")
	}
	err := s.Truncate(ctx, max(int64(len(s.data)), off+int64(len(p))))
	copy(s.data[off:], p)
	return err
}

func (s *testSink) ReadAt(_ context.Context, p []byte, off int64) (int, error) {
	if off >= int64(len(s.data)) {
		return 0, io.EOF
	}
	return copy(p, s.data[off:]), nil
}

func (s *testSink) Truncate(_ context.Context, size int64) error {
	s.prepared = false
	s.data = append(s.data, make([]byte, max(0, size-int64(len(s.data))))...)[:size]
	return nil
}

func (s *testSink) Prepare(context.Context) error {
	if s.prepared = bytes.HasSuffix(s.data, []byte("\n")); !s.prepared {
		return fault.BadData.Errorf("incomplete")
	}
	return nil
}

func (s *testSink) Withdraw(context.Context) error {
	s.prepared = false
	return nil
}

func (s *testSink) Commit(context.Context) error {
	s.tree.locked(func() {
		switch {
		case !s.prepared:
			s.tree.record("committed %s unprepared", s.name)
		case s.hold:
			s.tree.waiting[s.name] = s.data
		default:
			s.tree.deliver(s.name, s.data)
		}
	})
	return nil
}

func (s *testSink) Abort(context.Context, error) error {
	s.tree.locked(func() { s.tree.record("rejected %s", s.name) })
	return nil
}
