package destination_test

import (
	"os"
	"path/filepath"
	"testing"

	"example.com/tablefs/internal/memory"
	"example.com/tablefs/table/publish/destination"
)

func TestARemovedDirectoryIsMadeAgain(t *testing.T) {
	root := filepath.Join(t.TempDir(), "above", "root")
	d, err := destination.Open(t.Context(), root, memory.NewShare(16<<20))
	if err != nil {
		t.Fatal(err)
	}
	for range 2 {
		if err := d.Create(t.Context(), "a/b/c", []byte("text")); err != nil {
			t.Fatal(err)
		}
		if got, err := os.ReadFile(filepath.Join(root, "a/b/c")); string(got) != "text" {
			t.Fatalf("read %q, %v", got, err)
		}
		if err := os.RemoveAll(filepath.Dir(root)); err != nil {
			t.Fatal(err)
		}
	}
}
