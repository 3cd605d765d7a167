//go:build interop

package interop

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"example.com/tablefs/fs/mounttest"
)

// patience bounds one command or query, on a busy machine with few cores.
const patience = 5 * time.Minute

func TestMain(m *testing.M) { mounttest.Main(m) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writeFile(t *testing.T, path, text string) string {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// tool gives the path of something that scripts/install-interop-tools installs.
func tool(t *testing.T, name string) string {
	t.Helper()
	cache, err := os.UserCacheDir()
	must(t, err)
	path := filepath.Join(cache, "tablefs-interop", name)
	if _, err := os.Stat(path); err != nil {
		t.Fatalf("%v; run scripts/install-interop-tools", err)
	}
	return path
}

// command prepares a program that dies with the test binary. It inherits no
// environment, so that no key, proxy or endpoint of the user's can lead it to
// another host.
func command(ctx context.Context, t *testing.T, env []string, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	home := t.TempDir()
	cmd.Env = slices.Concat([]string{
		"PATH=/usr/bin:/bin", "HOME=" + home, "TMPDIR=" + home, "LC_ALL=C.UTF-8", "TZ=UTC", "AWS_EC2_METADATA_DISABLED=true",
	}, env)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.WaitDelay = 10 * time.Second
	return cmd
}

// run returns the output of a program that must succeed.
func run(t *testing.T, env []string, program string, args ...string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	var stderr bytes.Buffer
	cmd := command(ctx, t, env, program, args...)
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s %.300s: %v\n%s", filepath.Base(program), strings.Join(args, " "), err, tail(stderr.String()))
	}
	return string(output)
}

// python runs a script of testdata.
func python(t *testing.T, env []string, script string, args ...string) string {
	t.Helper()
	return run(t, env, tool(t, "bin/python"), append([]string{"-B", filepath.Join("testdata", script)}, args...)...)
}

func tail(log string) string { return log[max(0, len(log)-6000):] }
