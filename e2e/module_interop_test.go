//go:build interop

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestAnotherModuleUsesTheGoAPI(t *testing.T) {
	checkout, err := filepath.Abs("..")
	if err != nil {
		t.Fatal(err)
	}
	home := t.TempDir()
	if err := os.CopyFS(home, os.DirFS("testdata/module")); err != nil {
		t.Fatal(err)
	}
	run := func(dir, program string, args ...string) string {
		t.Helper()
		var stderr strings.Builder
		command := exec.CommandContext(t.Context(), program, args...)
		command.Dir, command.Stderr = dir, &stderr
		command.Env = append(os.Environ(), "GOPROXY=off", "GOWORK=off", "CGO_ENABLED=0")
		out, err := command.Output()
		if err != nil {
			t.Fatalf("%s: %v\n%s", command, err, stderr.String())
		}
		return string(out)
	}
	run(home, "go", "mod", "init", "example.org/user")
	run(home, "go", "mod", "edit", "-require", "example.com/tablefs@v0.0.0", "-replace", "example.com/tablefs="+checkout)
	run(home, "cp", filepath.Join(checkout, "go.sum"), ".") // so that no checksum server is asked
	const want = "1\ntrue true\namount,city\n120.50,L'Aquila\n301.00,Lima\n{L'Aquila 120.5}\n{Lima 301}\n"
	if got := run(home, "go", "run", "-mod=mod", "."); got != want {
		t.Errorf("the program printed %q, want %q", got, want)
	}

	tablefs := filepath.Join(home, "tablefs")
	run(checkout, "go", "build", "-o", tablefs, "./cmd/tablefs")
	if got := run(home, tablefs, "cat", "store", "sales/query/amount<100/out.csv"); got != "city,amount\nOslo,8.00\n" {
		t.Errorf("the command reads its store as %q", got)
	}
	if got := run(home, tablefs, "inspect", "large.tfs"); !strings.Contains(got, "Amount") || !strings.Contains(got, "Lima") {
		t.Errorf("the command describes its file as %q", got)
	}
}
