package mounttest

import (
	"os"
	"path/filepath"
	"testing"
)

// DataPython returns the python that scripts/install-python-tools installs, which
// has pandas, Polars, pyarrow and DuckDB. Without it the test is skipped, or
// fails under CI.
func DataPython(t testing.TB) string {
	t.Helper()
	cache, err := os.UserCacheDir()
	if err != nil {
		t.Fatal(err)
	}
	python := filepath.Join(cache, "tablefs-tools", "bin", "python")
	RequirePrograms(t, python)
	return python
}
