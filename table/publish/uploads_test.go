package publish_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"example.com/tablefs/table/publish"
	"example.com/tablefs/table/publish/destination"
	"example.com/tablefs/table/publish/destination/destinationtest"
)

// cutOff notes the name of the first file that a publish writes, and fails it.
type cutOff struct {
	destination.Destination
	name *string
}

func (c cutOff) Put(_ context.Context, name string, _ func(io.Writer) error) error {
	*c.name = name
	return io.ErrClosedPipe
}

func TestOnlyItsOwnUploadsAreAborted(t *testing.T) {
	var bucket http.Handler
	destinationtest.StartS3(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		bucket = server
		server.ServeHTTP(w, r)
	})
	ask := func(method, target string) string {
		answer := httptest.NewRecorder()
		bucket.ServeHTTP(answer, httptest.NewRequest(method, target, nil))
		return answer.Body.String()
	}
	firstFile := func() (f *fixture, name string) {
		f = newFixture(t, createTable, "INSERT INTO t VALUES (1, 'a')")
		f.publishTo("s3://lake/t")
		_, _ = f.try(cutOff{f.place, &name}, publish.Options{})
		return f, name
	}
	f, own := firstFile()
	_, ofAnotherStore := firstFile()
	stays := map[string]bool{own: false, ofAnotherStore: true, "nested/" + own: true, "video.mp4": true, "part-00000-c000.snappy.parquet": true}
	for name := range stays {
		ask(http.MethodPost, "/lake/t/"+name+"?uploads")
	}
	f.ahead.Store(int64(2 * time.Hour))
	_, err := f.try(f.place, publish.Options{})
	f.check(err)
	left := ask(http.MethodGet, "/lake?uploads")
	for name, want := range stays {
		if got := strings.Contains(left, ">t/"+name+"<"); got != want {
			t.Errorf("the upload of %s is left: %v, want %v", name, got, want)
		}
	}
}
