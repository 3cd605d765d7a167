package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"example.com/tablefs/fs/mounttest"
)

func TestMain(m *testing.M) { mounttest.Main(m) }

// TestMounted runs scripts that mount. Whatever one leaves mounted is unmounted.
func TestMounted(t *testing.T) {
	mounttest.Require(t)
	runScripts(t, "testdata/mounted")
}

// TestUnmounted runs scripts that need no FUSE.
func TestUnmounted(t *testing.T) { runScripts(t, "testdata/unmounted") }

// runScripts gives scripts tablefs on their PATH, the command `sh SCRIPT`, which
// runs bash and stops at the first failure.
func runScripts(t *testing.T, dir string) {
	binary := mounttest.Binary(t)
	testscript.Run(t, testscript.Params{
		Dir:      dir,
		Deadline: time.Now().Add(5 * time.Minute),
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", filepath.Dir(binary)+string(os.PathListSeparator)+env.Getenv("PATH"))
			env.Setenv("LC_ALL", "C")
			env.Defer(func() { mounttest.DetachUnder(env.WorkDir) })
			return nil
		},
		Condition: func(name string) (bool, error) {
			if name != "root" {
				return false, fmt.Errorf("unknown condition %q", name)
			}
			return os.Geteuid() == 0, nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"sh": func(ts *testscript.TestScript, mustFail bool, args []string) {
				err := ts.Exec("timeout", append([]string{"-s", "KILL", "120", "bash", "-ec"}, args...)...)
				if mustFail != (err != nil) {
					ts.Fatalf("unexpected outcome: %v", err)
				}
			},
		},
	})
}
