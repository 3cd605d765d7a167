//go:build matrix

package e2e

import (
	"context"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"example.com/tablefs/fs/mounttest"
)

const (
	installedBinary = "/usr/bin/tablefs"
	ownerID         = 60001
)

// The writer and the reader are writerUser and readerUser.
var (
	theOwner = mounttest.User{Credential: &syscall.Credential{Uid: ownerID, Gid: ownerID}}
	aReader  = mounttest.User{Credential: &syscall.Credential{Uid: 61001, Gid: 61001, Groups: []uint32{62001}}}
	aWriter  = mounttest.User{Credential: &syscall.Credential{Uid: 61002, Gid: 61002, Groups: []uint32{62002}}}
)

func byPrimaryGroup(member mounttest.User) mounttest.User {
	return mounttest.User{Credential: &syscall.Credential{Uid: member.Credential.Uid, Gid: member.Credential.Groups[0]}}
}

func inside(user mounttest.User) mounttest.User {
	user.Inside = true
	return user
}

// prepareMachine gives the tests' users their accounts, and returns the kernel's version, such as "6.1".
func prepareMachine(t *testing.T) (kernel string) {
	if !strings.Contains(readFile(t, "/proc/cmdline"), "systemd.unit=job.service") {
		t.Skip("this test changes accounts, fstab and servers, so it runs only in the machine of `make matrix`")
	}
	t.Setenv("CI", "true") // a missing program is a failure
	mustRun(t, `
		printf '%s:x:%d:%d::/:/bin/sh\n' owner 60001 60001 reader 61001 61001 writer 61002 61002 other 61003 62002 >> /etc/passwd
		printf '%s\n' owner:x:60001: reader:x:61001: writer:x:61002: readers:x:62001:reader writers:x:62002:writer >> /etc/group
		mkdir /etc/tablefs
		# The tests read results themselves, also on a private mount. Writers have no such capability.
		modprobe fuse; echo 1 > /sys/module/fuse/parameters/allow_sys_admin_access
		echo user_allow_other >> /etc/fuse.conf`)
	return strings.Join(strings.Split(readFile(t, "/proc/sys/kernel/osrelease"), ".")[:2], ".")
}

// tryAsRoot runs a script that stops at its first failure.
func tryAsRoot(script string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	shell := exec.CommandContext(ctx, "bash", "-ec", script)
	shell.WaitDelay, shell.Env = time.Second, append(os.Environ(), "LC_ALL=C")
	output, err := shell.CombinedOutput()
	return string(output), err
}

func mustRun(t testing.TB, script string) string {
	t.Helper()
	output, err := tryAsRoot(script)
	if err != nil {
		t.Fatalf("%s\n%v: %s", script, err, output)
	}
	return output
}
