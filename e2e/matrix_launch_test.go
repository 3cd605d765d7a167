//go:build matrix

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"example.com/tablefs/fs/mounttest"
)

// background is a daemon that is not the test's child. Scripts stop it and print its log.
type background struct {
	t         testing.TB
	pid       int
	stop, log string
}

// detach runs a script that starts a daemon and prints its process id.
func detach(t testing.TB, start, stop, log string) mounttest.Daemon {
	t.Helper()
	output := strings.Fields(mustRun(t, start))
	pid, err := strconv.Atoi(output[len(output)-1])
	if err != nil {
		t.Fatalf("%s\n%s", start, output)
	}
	return background{t, pid, stop, log}
}

func (d background) PID() int      { return d.pid }
func (d background) Running() bool { return syscall.Kill(d.pid, 0) == nil }
func (d background) Log() string   { return mustRun(d.t, d.log) }

func (d background) Stop() error {
	if output, err := tryAsRoot(d.stop); err != nil {
		return fmt.Errorf("%s: %w: %s", d.stop, err, output)
	}
	mounttest.Eventually(d.t, "the daemon has ended", func() bool { return !d.Running() })
	return nil
}

// startUnit starts the instance of the packaged unit that has this name.
func startUnit(t testing.TB, before, instance string) mounttest.Daemon {
	t.Helper()
	unit := "tablefs@" + instance
	return detach(t, before+"\nsystemctl start "+unit+"; systemctl show -P MainPID "+unit,
		"systemctl stop "+unit+"; if systemctl is-failed "+unit+"; then exit 1; fi",
		"journalctl --sync; journalctl -o cat -u "+unit)
}

var instances atomic.Int32

// underUnit gives the owner one more name, since an instance is named for its user and the unit must stay as shipped.
func underUnit(t testing.TB, home string, flags []string) mounttest.Daemon {
	name := fmt.Sprint("owner", instances.Add(1))
	return startUnit(t, fmt.Sprintf(`echo %[1]s:x:%[2]d:%[2]d::/:/bin/sh >> /etc/passwd
		printf '%%s\n' STORE=%[3]s/store MOUNTPOINT=%[3]s/mnt 'OPTIONS=%[4]s' > /etc/tablefs/%[1]s.conf`,
		name, ownerID, home, strings.Join(flags, " ")), name)
}

// findDaemon prints the process id of the daemon whose last argument is home/mnt.
func findDaemon(home string) string {
	return "\npgrep -f '^" + installedBinary + " .* " + home + "/mnt$'"
}

func throughFstab(t testing.TB, home string, flags []string) mounttest.Daemon {
	options := strings.NewReplacer(" --read-only", ",ro", " --", ",", " ", "=").Replace(strings.Join(append([]string{"setuid=owner"}, flags...), " "))
	// Of several lines for one mount point, mount takes the first.
	return detach(t, fmt.Sprintf(`flock /run/lock/fstab sed -i -e '\|^%[1]s/|d' -e '1a %[1]s/store %[1]s/mnt tablefs %[2]s,noauto 0 0' /etc/fstab
		install -d -o owner -g owner -m 700 %[1]s/mnt; mount %[1]s/mnt`, home, options)+findDaemon(home),
		// As at shutdown: files may be open.
		fmt.Sprintf("kill $(%s)", findDaemon(home)), "cat "+home+"/store/mount.log")
}

func byCommand(t testing.TB, home string, flags []string) mounttest.Daemon {
	const tablefs = "setpriv --reuid owner --regid owner --init-groups tablefs"
	return detach(t, fmt.Sprintf("%s mount %s %[3]s/store %[3]s/mnt", tablefs, strings.Join(flags, " "), home)+findDaemon(home),
		tablefs+" unmount "+home+"/mnt", "cat "+home+"/store/mount.log")
}

// inContainer runs the daemon as `docker run --cap-add SYS_ADMIN` would. Its mount reaches the host by propagation.
func inContainer(t testing.TB, home string, flags []string) mounttest.Daemon {
	const capabilities = "-all,+chown,+dac_override,+fowner,+fsetid,+kill,+setgid,+setuid,+setpcap,+net_bind_service," +
		"+net_raw,+sys_chroot,+mknod,+audit_write,+setfcap,+sys_admin"
	const script = `mount --make-private /proc; mount -t proc proc /proc
		exec setpriv --inh-caps -all --bounding-set ` + capabilities + ` tablefs mount --foreground "$@" store mnt`
	command := exec.Command("sh", append([]string{"-ec", script, "sh"}, flags...)...)
	command.Env = []string{"PATH=" + os.Getenv("PATH")}
	command.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWPID | syscall.CLONE_NEWNS | syscall.CLONE_NEWNET}
	return mounttest.Spawn(t, home, command)
}
