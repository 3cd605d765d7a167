package fs

import (
	"context"
	"errors"
	"fmt"
	"os"
	"syscall"
	"testing"
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"

	"example.com/tablefs/internal/fault"
)

func TestStatusOf(t *testing.T) {
	for _, c := range []struct {
		err  error
		want syscall.Errno
	}{
		{nil, 0},
		{fmt.Errorf("loading: %w", fault.BadData.Errorf("line 2")), syscall.EBADMSG},
		{logged{fault.Invalid.Wrap(fault.NotFound)}, syscall.EINVAL},
		{fault.Damaged.Errorf("checksum"), syscall.EIO},
		{&os.PathError{Err: syscall.ENOSPC}, syscall.ENOSPC},
		{&os.PathError{Err: syscall.ENOENT}, syscall.EIO},
		{context.Canceled, syscall.EIO},
		{errors.New("anything"), syscall.EIO},
	} {
		if got := statusOf(c.err); got != fuse.Status(c.want) {
			t.Errorf("%v gives %v, want %v", c.err, got, c.want)
		}
	}
}

func TestRenamingADirectoryMovesOnlyWhatIsInIt(t *testing.T) {
	f := &fileSystem{nodes: map[uint64]*node{}, latest: map[string]*node{}}
	want := map[*node]string{
		f.addNode("t/a", directory):  "t/b",
		f.addNode("t/a/x", readable): "t/b/x",
		f.addNode("t/ax", readable):  "t/ax",
	}
	f.moveNodes("t/a", "t/b")
	for n, path := range want {
		if n.path != path || f.latest[path] != n || len(f.latest) != len(want) {
			t.Errorf("%s is at %s; paths: %v", path, n.path, f.latest)
		}
	}
}

func TestTimesTellVersionsApartAndNeverGoBack(t *testing.T) {
	at := func(ms int64) time.Time { return time.UnixMilli(1_000_000 + ms) }
	times := newMtimes()
	for i, step := range []struct {
		changed, size int64
		byName        bool
		want          time.Time
	}{
		{100, 7, true, at(100)},
		{100, 7, true, at(100)},
		{200, 8, false, at(200)},
		{300, 8, true, at(300)}, // only fstat showed that size
		{400, 7, true, at(1000)},
		{400, 7, false, at(1000)},
		{500, 9, true, at(1000).Add(time.Microsecond)},
		{600, 9, true, at(2000)},
		{5000, 9, true, at(5000)},
	} {
		if got := times.show("a", at(step.changed), step.size, step.byName, at(step.changed)); !got.Equal(step.want) {
			t.Errorf("step %d shows %v, want %v", i, got, step.want)
		}
	}
	for ms := int64(5001); ms < 6000; ms++ {
		if got := times.show("a", at(ms), 9, true, at(ms)); got.Sub(at(ms)) > mostAhead {
			t.Fatalf("%v is shown at %v", got, at(ms))
		}
	}
}
