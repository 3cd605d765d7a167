package destination_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/table/publish/destination"
	"example.com/tablefs/table/publish/destination/destinationtest"
)

// large takes three parts in S3.
var large = sync.OnceValue(func() []byte {
	data := make([]byte, 17<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
})

// subject is a destination with the checks that tests share.
type subject struct {
	*testing.T
	destination.Destination
}

func open(t *testing.T, address string) subject {
	t.Helper()
	d, err := destination.Open(t.Context(), address, memory.NewShare(16<<20))
	s := subject{t, d}
	s.is(err, nil)
	return s
}

func (s subject) is(err, want error) {
	s.Helper()
	if !errors.Is(err, want) {
		s.Fatalf("got the error %v, want %v", err, want)
	}
}

func (s subject) put(name string, data []byte) {
	s.Helper()
	s.is(s.Put(s.Context(), name, destination.Bytes(data)), nil)
}

func (s subject) holds(name string, want []byte) {
	s.Helper()
	got, err := s.Get(s.Context(), name)
	if s.is(err, nil); !bytes.Equal(got, want) {
		s.Fatalf("%s has %d bytes, %.20q; want %d, %.20q", name, len(got), got, len(want), want)
	}
}

func (s subject) lists(prefix string, want ...string) {
	s.Helper()
	objects, err := s.List(s.Context(), prefix)
	s.is(err, nil)
	var got []string
	for _, object := range objects {
		if got = append(got, fmt.Sprint(object.Name, ":", object.Size)); time.Since(object.Modified).Abs() > time.Hour {
			s.Errorf("%s was modified at %v", object.Name, object.Modified)
		}
	}
	if !slices.Equal(got, want) {
		s.Fatalf("under %q are %q, want %q", prefix, got, want)
	}
}

func TestDirectoryContract(t *testing.T) { testContract(t, filepath.Join(t.TempDir(), "not yet")) }

func TestS3Contract(t *testing.T) {
	destinationtest.StartS3(t, nil)
	testContract(t, "s3://lake/not yet")
}

func testContract(t *testing.T, root string) {
	for name, test := range map[string]func(subject){
		"objects": testObjects, "objects2": testObjects, // neither sees the other
		"create": testOneCreatorWins, "failure": testFailedPutChangesNothing, "sweep": testSweep, "names": testNamesStayInside,
	} {
		t.Run(name, func(t *testing.T) { test(open(t, root+"/"+name)) })
	}
}

func testObjects(s subject) {
	s.lists("")
	s.is(s.Sweep(s.Context(), time.Now(), anyName), nil)
	_, err := s.Get(s.Context(), "a/b")
	s.is(err, fs.ErrNotExist)
	s.is(s.Delete(s.Context(), "a/b"), nil)
	s.put("a/b", []byte("first"))
	s.put("a/b", []byte("two"))
	s.put("a/c/é +%41&", []byte("x"))
	s.put("a.b", nil)
	s.put("large", large())
	s.holds("a/b", []byte("two"))
	s.holds("a/c/é +%41&", []byte("x"))
	s.holds("a.b", nil)
	s.holds("large", large())
	s.is(s.Delete(s.Context(), "large"), nil)
	s.lists("", "a.b:0", "a/b:3", "a/c/é +%41&:1")
	s.lists("a/", "a/b:3", "a/c/é +%41&:1")
	s.lists("a/c/é", "a/c/é +%41&:1")
	s.lists("b")
}

func testOneCreatorWins(s subject) {
	results := make([]error, 8)
	var creators sync.WaitGroup
	for i := range results {
		creators.Go(func() { results[i] = s.Create(s.Context(), "log/0", []byte{byte(i)}) })
	}
	creators.Wait()
	winner := slices.Index(results, nil)
	for i, err := range results {
		if i != winner {
			s.is(err, fs.ErrExist)
		}
	}
	s.holds("log/0", []byte{byte(winner)})
	s.is(s.Create(s.Context(), "log/0", []byte{byte(winner)}), fs.ErrExist)
	s.lists("", "log/0:1")
}

func testFailedPutChangesNothing(s subject) {
	s.put("a", []byte("old"))
	for _, data := range [][]byte{[]byte("new"), large()} {
		s.is(s.Put(s.Context(), "a", func(w io.Writer) error {
			_, err := w.Write(data)
			s.lists("", "a:3")
			return errors.Join(err, io.ErrNoProgress)
		}), io.ErrNoProgress)
		ctx, interrupt := context.WithCancel(s.Context())
		s.is(s.Put(ctx, "a", func(w io.Writer) error {
			defer interrupt()
			return destination.Bytes(data)(w)
		}), context.Canceled)
	}
	s.holds("a", []byte("old"))
}

func anyName(string) bool { return true }

// To Sweep, a write that waits is like one that was killed.
func testSweep(s subject) {
	putAcrossSweep := func(name string, age time.Duration) error {
		return s.Put(s.Context(), name, func(w io.Writer) error {
			_, err := w.Write(make([]byte, 33<<20)) // more than S3 has in flight, so a part has arrived
			s.is(s.Sweep(s.Context(), time.Now().Add(-age), anyName), nil)
			return err
		})
	}
	s.is(putAcrossSweep("young", time.Hour), nil)
	if putAcrossSweep("old", -time.Hour) == nil {
		s.Error("an old write outlived a sweep")
	}
	s.lists("", "young:34603008")
}

func testNamesStayInside(s subject) {
	for _, name := range []string{"", ".", "../a", "/a", "a/../../b"} {
		_, err := s.Get(s.Context(), name)
		s.is(err, fault.Invalid)
		s.is(s.Put(s.Context(), name, destination.Bytes(nil)), fault.Invalid)
		s.is(s.Create(s.Context(), name, nil), fault.Invalid)
		s.is(s.Delete(s.Context(), name), fault.Invalid)
	}
}
