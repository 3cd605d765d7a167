package mounttest

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Setup is a way to run tablefs. The zero value builds it from the source, and runs it in the foreground as the
// user who runs the tests.
type Setup struct {
	// Binary is an installed tablefs.
	Binary string
	// Launch starts a daemon that mounts home/store on home/mnt, with these flags of `tablefs mount`.
	Launch func(t testing.TB, home string, flags []string) Daemon
	// Owner is whom Launch runs the daemon as. A Mount's commands run as Owner too.
	Owner User
}

var current Setup

// Use makes Start and Binary follow a set-up until the test and its subtests have ended.
// No other test may run meanwhile.
func Use(t testing.TB, setup Setup) {
	previous := current
	current = setup
	t.Cleanup(func() { current = previous })
}

func (s Setup) launch(t testing.TB, home string, flags []string) Daemon {
	t.Helper()
	if s.Launch == nil {
		return Spawn(t, home, exec.Command(Binary(t), append([]string{"mount", "--foreground", "store", "mnt"}, flags...)...))
	}
	// Several users work in home, which t.TempDir hides in a private directory.
	for dir, mode := range map[string]os.FileMode{filepath.Dir(home): 0o755, home: 0o777} {
		if err := os.Chmod(dir, mode); err != nil {
			t.Fatal(err)
		}
	}
	return s.Launch(t, home, flags)
}
