package destination_test

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/table/publish/destination"
	"example.com/tablefs/table/publish/destination/destinationtest"
)

func TestAddresses(t *testing.T) {
	destinationtest.StartS3(t, nil)
	dir := t.TempDir()
	t.Chdir(dir)
	for address, want := range map[string]string{
		"a b/": "file://" + dir + "/a b/x", "at 10:30": "file://" + dir + "/at 10:30/x",
		"file://" + dir + "/a%20b": "file://" + dir + "/a b/x", "file:" + dir: "file://" + dir + "/x",
		"s3://lake": "s3://lake/x", "S3://lake/a b/c/": "s3://lake/a b/c/x",
	} {
		if got := open(t, address).URI("x"); got != want {
			t.Errorf("%s gives %s, want %s", address, got, want)
		}
	}
	for address, want := range map[string]string{
		"": "empty", os.DevNull: "is a file", "a\nb": "control character", "gs://lake/a": `"gs:"`, "s3a://me:hunter2@lake": `"s3a:"`,
		"host:dir": "./host:", "me@host:/dir": "./me@host:", "s3:lake": "s3://bucket/prefix",
		"file://tmp/a": "three slashes", "file:///a#b": "%23", "s3://": "s3://bucket/prefix", "s3:/lake": "s3://bucket/prefix",
		"s3://me:hunter2/x@lake/a": "no keys", "s3://lake/a?secret=hunter2": "no ?", "s3://lake/a/../b": "in full",
	} {
		_, err := destination.Open(t.Context(), address, memory.NewShare(16<<20))
		if !errors.Is(err, fault.Invalid) || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q gives %v, want %q and no password", address, err, want)
		}
	}
}

func TestDirectoryFollowsUmaskAndLeavesNoDrafts(t *testing.T) {
	dir := t.TempDir()
	defer syscall.Umask(syscall.Umask(0o027))
	s := open(t, dir)
	s.is(s.Create(t.Context(), "log/0", nil), nil)
	s.is(s.Create(t.Context(), "log/0", nil), fs.ErrExist)
	s.is(s.Put(t.Context(), "log/1", func(io.Writer) error { return io.EOF }), io.EOF)
	for name, want := range map[string]fs.FileMode{"log": 0o750, "log/0": 0o640} {
		info, err := os.Stat(filepath.Join(dir, name))
		if s.is(err, nil); info.Mode().Perm() != want {
			t.Errorf("%s has the mode %v, want %v", name, info.Mode(), want)
		}
	}
	if files, _ := os.ReadDir(filepath.Join(dir, "log")); len(files) != 1 {
		t.Errorf("the directory holds %v", files)
	}
}

func TestDirectoryMayBeALink(t *testing.T) {
	link := filepath.Join(t.TempDir(), "link")
	err := os.Symlink(t.TempDir(), link)
	s := open(t, link)
	s.is(err, nil)
	s.put("a/b", nil)
	s.lists("", "a/b:0")
}
