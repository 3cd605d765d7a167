package views_test

import (
	"os"
	"testing"

	"example.com/tablefs/internal/access"
	"example.com/tablefs/views/vfs"
)

func TestGuestResendsAFileThatTheOwnerGrew(t *testing.T) {
	f := newFixture(t)
	guest := access.WithCaller(ctx, access.Caller{UID: uint32(os.Getuid()) + 1})
	sendAsGuest := func(dir string) {
		sink, err := f.lookup(dir).(vfs.Creator).Create(guest, "x.csv", vfs.WriteOptions{})
		f.must(err)
		f.must(f.finish(sink, sink.WriteAt(guest, []byte("n\n1\n2\n"), 0)))
	}
	sendAsGuest("t/incoming")
	f.must(f.send("x.csv", "n\n1\n2\n3\n"))
	f.must(f.send("x.csv", "n\n1\n2\n3\n4\n"))
	for _, with := range []string{"/with:resend=append", "/with:resend=replace", ""} {
		sendAsGuest("t/incoming" + with)
		f.rows("n\n1\n2\n3\n4\n")
	}
}
