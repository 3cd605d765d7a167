package e2e

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"example.com/tablefs/fs/mounttest"
)

// serviceManager stands in for systemd's end of NOTIFY_SOCKET.
type serviceManager struct {
	t      *testing.T
	socket *net.UnixConn
}

func newServiceManager(t *testing.T) serviceManager {
	socket, err := net.ListenUnixgram("unixgram", &net.UnixAddr{Name: filepath.Join(t.TempDir(), "notify")})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = socket.Close() })
	return serviceManager{t, socket}
}

func (s serviceManager) start(home string) *mounttest.Mount {
	daemon := exec.Command(mounttest.Binary(s.t), "mount", "--foreground", "--", "store", "mnt")
	daemon.Env = append(os.Environ(), "NOTIFY_SOCKET="+s.socket.LocalAddr().String())
	m := mounttest.StartDaemon(s.t, home, daemon)
	s.expect("READY=1")
	return m
}

func (s serviceManager) expect(want string) {
	s.t.Helper()
	message := make([]byte, 256)
	if err := s.socket.SetReadDeadline(time.Now().Add(time.Minute)); err != nil {
		s.t.Fatal(err)
	}
	if n, err := s.socket.Read(message); err != nil || !regexp.MustCompile("^"+want+"$").Match(message[:n]) {
		s.t.Fatalf("want %s, got %q, %v", want, message[:max(n, 0)], err)
	}
}

func TestServiceNotifies(t *testing.T) {
	t.Parallel()
	home, systemd := t.TempDir(), newServiceManager(t)
	m := systemd.start(home)
	m.Run(`mkdir mnt/t; printf 'n\n1\n' > a.csv; cp a.csv mnt/t/incoming/`)
	m.Kill()

	m = systemd.start(home) // over the stale mount
	m.Expect("cat mnt/t/query/out.csv", "n\n1\n")
	m.Stop()
	systemd.expect("STOPPING=1")
	m.Expect("ls -A mnt", "")

	m = systemd.start(home)
	m.Run(mounttest.Binary(t) + " unmount mnt")
	systemd.expect("STOPPING=1")
}

// startWithHelper gives a shell in which ./mount.tablefs is the helper.
func startWithHelper(t *testing.T) *mounttest.Mount {
	m := start(t)
	m.Run(`mkdir mnt/t; printf 'n\n1\n' > a.csv; cp a.csv mnt/t/incoming/; ln -s ` + mounttest.Binary(t) + " mount.tablefs")
	return m
}

func TestMountHelper(t *testing.T) {
	m := startWithHelper(t)
	m.Expect(`env -i ./mount.tablefs store 'a dir' -sn -o ro,nofail,memory=256MiB,unheard-of
		cat 'a dir/t/query/out.csv'; mkdir 'a dir/u' 2>&1 | grep -o Read-only; `+mounttest.Binary(t)+` unmount 'a dir'`, "n\n1\nRead-only\n")
	m.Expect(`./mount.tablefs new dir -f -v -o ro | grep -o '"mount".*'; test ! -e new -a ! -e dir`, `"mount" "--read-only" "--" "new" "dir"]`+"\n")
	for arguments, want := range map[string]string{
		"new dir -o unheard-of":       "see `man mount.tablefs`\n1\n",
		"new dir -o setuid=no-one-42": "a name or a number from there\n1\n",
		"new dir -N 1":                "see `mount.tablefs --help`\n1\n",
		"new":                         "usage: mount.tablefs STORE MOUNTPOINT\n1\n",
		"new dir -o memory=lots":      "512MiB or 4GiB\n32\n",
		"store mnt":                   "or add --replace\n32\n",
	} {
		if got := m.Run("./mount.tablefs " + arguments + " || echo $?; test ! -e new"); !strings.HasSuffix(got, want) {
			t.Errorf("%s: got %q, want the end %q", arguments, got, want)
		}
	}
}

func TestMountHelperKeepsAStoreItsOwners(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("needs root")
	}
	mounttest.RequirePrograms(t, "fusermount3") // for the other user
	m := startWithHelper(t)
	m.Run("chmod 755 . ..; install -d -o nobody -m 700 theirs dir")
	if got, err := m.Try("./mount.tablefs theirs dir"); err == nil || !strings.Contains(got, "add the option setuid=65534") {
		t.Errorf("root was not refused: %v: %s", err, got)
	}
	got, err := m.Try("./mount.tablefs theirs dir -o setuid=nobody")
	if device, statErr := os.Stat("/dev/fuse"); statErr == nil && device.Mode()&0o006 != 0o006 {
		// Root could open it, so the refusal shows who is asking.
		if err == nil || !strings.Contains(got, "this user may not open /dev/fuse") {
			t.Errorf("%v: %s", err, got)
		}
		return
	}
	m.Expect(`setpriv --reuid nobody --regid 65534 --clear-groups mkdir dir/t; umount dir; find theirs ! -user nobody`, "")
}
