package fs

import (
	"context"
	"errors"
	"fmt"
	"os"
	"syscall"
	"testing"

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
