package mounttest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
)

var binaryDir string

var build = sync.OnceValues(func() (string, error) {
	// The race detector reaches the daemon through GOFLAGS=-race.
	path := filepath.Join(binaryDir, "tablefs")
	output, err := exec.Command("go", "build", "-buildvcs=false", "-o", path, "example.com/tablefs/cmd/tablefs").CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("cannot build tablefs: %w\n%s", err, output)
	}
	return path, nil
})

// Main is the TestMain of a package that uses Binary.
func Main(m *testing.M) {
	var err error
	if binaryDir, err = os.MkdirTemp("", "tablefs-bin"); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	code := m.Run()
	_ = os.RemoveAll(binaryDir)
	os.Exit(code)
}

// Binary returns the path of the tablefs command, which is built once. Every
// user may run it.
func Binary(t testing.TB) string {
	t.Helper()
	if current.Binary != "" {
		return current.Binary
	}
	if binaryDir == "" {
		t.Fatal("TestMain must call mounttest.Main")
	}
	path, err := build()
	if err == nil {
		err = os.Chmod(binaryDir, 0o755)
	}
	if err != nil {
		t.Fatal(err)
	}
	return path
}
