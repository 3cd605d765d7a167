package views

import (
	"context"
	"io"
	"testing"
	"time"

	"example.com/tablefs/query/result"
)

// tenBytes stands in for a buffered result.
type tenBytes struct {
	result.File
	open *int
}

func (tenBytes) Buffered()                           {}
func (tenBytes) KnownSize() (int64, bool)            { return 10, true }
func (tenBytes) Size(context.Context) (int64, error) { return 10, nil }
func (f tenBytes) Close()                            { *f.open-- }

func (tenBytes) ReadAt(_ context.Context, dst []byte, offset int64) (int, error) {
	return min(len(dst), 10-int(offset)), io.EOF
}

func TestABufferedResultIsSharedUntilItIsReadThrough(t *testing.T) {
	var unread unreadResult
	made, open, start := 0, 0, time.Now().Add(-time.Minute)
	read := func(bytes, wantMade, wantOpen int) {
		t.Helper()
		file := unread.open(func() result.File { made, open = made+1, open+1; return tenBytes{open: &open} })
		_, _ = file.ReadAt(t.Context(), make([]byte, bytes), 0)
		if file.Close(); made != wantMade || open != wantOpen || unread.since(start) != (open > 0) {
			t.Fatalf("%d results were made and %d are open, want %d and %d", made, open, wantMade, wantOpen)
		}
	}
	read(2, 1, 1)
	read(2, 1, 1)
	read(10, 1, 0)
	read(10, 2, 0)
	read(1, 3, 1)
	if unread.since(time.Now().Add(time.Minute)) {
		t.Error("the result counts as recent for ever")
	}
	if unread.keep(nil); open != 0 {
		t.Error("the result outlives its query")
	}
}
