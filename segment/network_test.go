package segment_test

import (
	"fmt"
	"io/fs"
	"math"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/disk/simdisk"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/segment"
	"example.com/tablefs/segment/backup"
	"example.com/tablefs/segment/internal/dirs"
)

// client is a machine that has mounted /safe from a server.
type client struct {
	disk.FS
	network disk.Network
	open    map[string]int
}

func newClient(d *simdisk.Disk, network disk.Network) client {
	return client{d.Start(nil), network, map[string]int{}}
}

func (c client) Network(path string) (disk.Network, error) {
	if disk.Contains("/safe", path) {
		return c.network, nil
	}
	return disk.Local, nil
}

func (c client) Open(path string, mode disk.Mode) (disk.File, error) {
	file, err := c.FS.Open(path, mode)
	if err != nil || !disk.Contains("/safe", path) {
		return file, err
	}
	if strings.Contains(path, dirs.BackupPrefix) {
		return sharedMark{file}, nil
	} else if c.network == disk.Local { // the server itself
		return file, nil
	}
	if _, err := c.List(path); err == nil {
		return clientDir{file}, nil
	}
	if filepath.Base(path) != "head" {
		return file, nil
	}
	c.open[tableOf(path)]++
	return clientHead{file, func() { c.open[tableOf(path)]-- }}, nil
}

func tableOf(head string) string {
	return strings.TrimSuffix(filepath.Base(filepath.Dir(filepath.Dir(head))), backup.DraftSuffix)
}

func (c client) Remove(path string) error {
	if filepath.Base(path) == "head" && c.open[tableOf(path)] > 0 {
		return &fs.PathError{Op: "remove", Path: path, Err: syscall.EBUSY}
	}
	return c.FS.Remove(path)
}

// clientDir has locks and claims that no other machine sees.
type clientDir struct{ disk.File }

func (clientDir) TryLock() (bool, error) { return true, nil }

func (clientDir) Claim(int64) error { return nil }

// sharedMark has a lock that collides with claims.
type sharedMark struct{ disk.File }

func (m sharedMark) TryLock() (bool, error) {
	if claimed, err := m.ClaimedIn(0, math.MaxInt64); claimed || err != nil {
		return false, err
	}
	return m.File.TryLock()
}

func (m sharedMark) Claim(n int64) error {
	if !must(m.File.TryLock()) {
		return syscall.EAGAIN
	}
	m.Unlock()
	return m.File.Claim(n)
}

type clientHead struct {
	disk.File
	closed func()
}

func (clientHead) TryLock() (bool, error) { panic("the lock would collide with the holds") }

func (h clientHead) Close() error {
	h.closed()
	return h.File.Close()
}

func wantCause(t *testing.T, err error, kind fault.Kind, cause string) {
	t.Helper()
	if wantError(t, err, kind); !strings.Contains(err.Error(), cause) {
		t.Fatalf("got %v, want %q", err, cause)
	}
}

func TestNetworkFileSystemsAreRefusedBeforeAnythingIsWritten(t *testing.T) {
	d := simdisk.New()
	advance(d, 0, 3)
	_, err := segment.Open(ctx, "/safe/new", dirs.Options{Create: true, FS: newClient(d, disk.NFS)})
	wantCause(t, err, fault.Invalid, "keep the store on a local disk")
	_, err = backUp(newClient(d, "SMB"), storeDir, backupDir)
	wantCause(t, err, fault.Invalid, "(SMB)")
	wantEqual(t, "directories", must(d.Start(nil).List("/")), []string{"data"})

	must(segment.Open(ctx, "/safe/live", dirs.Options{Create: true, FS: d.Start(nil)}))
	_, err = segment.Open(ctx, "/safe/live", dirs.Options{ReadOnly: true, FS: newClient(d, disk.NFS)})
	wantCause(t, err, fault.Invalid, "keep the store on a local disk")
	must(backUp(d.Start(nil), storeDir, backupDir))
	_, err = segment.Open(ctx, backupDir, dirs.Options{FS: newClient(d, disk.NFS)})
	wantCause(t, err, fault.Invalid, "--read-only")
	must(backUp(newClient(d, "SMB"), backupDir, "/restored"))
}

func TestBackupOnNFSBesideAReader(t *testing.T) {
	d := simdisk.New()
	nfs := newClient(d, disk.NFS)
	advance(d, 0, 3)
	must(backUp(nfs, storeDir, backupDir))
	reader := must(segment.Open(ctx, backupDir, dirs.Options{ReadOnly: true, FS: nfs}))
	old := must(must(reader.Table("t")).Snapshot())
	advance(d, 3, len(scenario))
	must(backUp(nfs, storeDir, backupDir))
	wantEqual(t, "old rows", must(readRows(old)), []int64{1, 2, 3})
	wantEqual(t, "the backup", inBackup(t, "on NFS", d), scenario[len(scenario)-1].after)

	old.Close()
	s := openAt(d, storeDir, false)
	table := must(s.Table("t"))
	check(s.Catalog.DropForGood(ctx, table.Listing))
	check(disk.RemoveTree(s.Dir.FS, table.Dir.Home))
	wantEqual(t, "an open table stays", must(backUp(nfs, storeDir, backupDir)).PinnedFiles > 0, true)
	check(reader.Close())
	must(backUp(nfs, storeDir, backupDir))
	wantEqual(t, "tables", must(nfs.List(backupDir+"/tables")), []string{})
}

func TestBackupOnNFSKeepsOutOtherMachines(t *testing.T) {
	d := simdisk.New()
	advance(d, 0, 3)
	must(backUp(newClient(d, disk.NFS), storeDir, backupDir))
	onServer := openAt(d, backupDir, false)
	_, err := backUp(newClient(d, disk.NFS), storeDir, backupDir)
	wantCause(t, err, fault.Busy, "open for writing")
	check(onServer.Close())

	first := newClient(d, disk.NFS)
	var second, writer error
	first.FS = interposed{first.FS, func() {
		_, second = backUp(newClient(d, disk.NFS), storeDir, backupDir)
		_, writer = segment.Open(ctx, backupDir, dirs.Options{FS: newClient(d, disk.Local)})
	}}
	must(backUp(first, storeDir, backupDir))
	wantCause(t, second, fault.Busy, "another machine")
	wantCause(t, writer, fault.Busy, fmt.Sprintf(dirs.RefusedForBackup, backupDir))
}

// interposed lets others act once a backup is under way.
type interposed struct {
	disk.FS
	act func()
}

func (i interposed) MakePrivate(dir string) error {
	i.act()
	return i.FS.MakePrivate(dir)
}
