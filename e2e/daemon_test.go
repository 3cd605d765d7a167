package e2e

import (
	"errors"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"example.com/tablefs/fs/mounttest"
)

func start(t *testing.T) *mounttest.Mount {
	t.Parallel()
	return mounttest.Start(t, t.TempDir(), site.flags...)
}

func TestMountAfterACrash(t *testing.T) {
	m := start(t)
	m.Run(`mkdir mnt/t; printf 'n\n1\n' > a.csv; mv a.csv mnt/t/incoming/`)
	unfinished, err := os.Create(m.Path("t/incoming/b.csv"))
	if err == nil {
		_, err = unfinished.WriteString("n\n2\n")
	}
	if err != nil {
		t.Fatal(err)
	}
	m.Kill()
	if unfinished.Close() == nil {
		t.Error("closing a file of a dead mount succeeded")
	}
	if _, err := os.ReadDir(m.Path("")); !errors.Is(err, syscall.ENOTCONN) {
		t.Fatalf("the mount point is not stale: %v", err)
	}
	m.Expect(mounttest.Binary(t)+" mount store mnt; cat mnt/t/query/out.csv mnt/t/rejected/b.csv", "n\n1\nn\n2\n")
}

func TestSIGTERMKeepsWhatWasAccepted(t *testing.T) {
	m := start(t)
	m.Run("mkdir mnt/t")
	if err := os.WriteFile(m.Path("t/incoming/a.csv"), []byte("n\n1\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	inUse, err := os.Open(m.Path("t"))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = inUse.Close() }()
	m.Stop()
	m.Expect("ls -A mnt; "+mounttest.Binary(t)+" cat store t/query/out.csv", "n\n1\n")
}

func TestUserWithoutTheDeviceIsToldWhatToDo(t *testing.T) {
	mounttest.RequirePrograms(t, "fusermount3")
	device, err := os.Stat("/dev/fuse")
	if err != nil || device.Mode()&0o006 == 0o006 || os.Geteuid() != 0 {
		t.Skip("needs root, and a /dev/fuse that is closed to other users")
	}
	const nobody = 65534
	mount := exec.Command(mounttest.Binary(t), "mount", "store", "mnt")
	mount.Dir = "/"
	mount.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	output, err := mount.CombinedOutput()
	if err == nil || !strings.Contains(string(output), "may not open /dev/fuse") || !strings.Contains(string(output), "ask an administrator") {
		t.Errorf("%v: %s", err, output)
	}
}
