package disk

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"
)

func TestNotifierMissesNoWrite(t *testing.T) {
	n, err := NewNotifier()
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = n.Close() }()
	dir, quiet := t.TempDir(), t.TempDir()
	first, second, bystander := make(chan struct{}, 1), make(chan struct{}, 1), make(chan struct{}, 1)
	for i := range 200 {
		err := errors.Join(n.Notify(dir, first), n.Notify(dir, second), n.Notify(quiet, bystander),
			os.WriteFile(filepath.Join(dir, strconv.Itoa(i%3)), []byte("x"), 0o600))
		if err != nil {
			t.Fatal(err)
		}
		for _, wake := range []chan struct{}{first, second} {
			select {
			case <-wake:
			case <-time.After(time.Minute):
				t.Fatalf("write %d woke nobody", i)
			}
		}
	}
	if len(bystander) > 0 {
		t.Error("a write woke the watcher of another directory")
	}
}
