package destination_test

import (
	"bytes"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"example.com/tablefs/table/publish/destination"
)

const stallTimeout = 500 * time.Millisecond

// answerPartly serves a request, sends the headers of the reply, and returns its body.
func answerPartly(w http.ResponseWriter, r *http.Request, server http.Handler) []byte {
	answer := httptest.NewRecorder()
	server.ServeHTTP(answer, r)
	maps.Copy(w.Header(), answer.Header())
	w.WriteHeader(answer.Code)
	return answer.Body.Bytes()
}

func send(w http.ResponseWriter, data []byte) {
	_, _ = w.Write(data)
	w.(http.Flusher).Flush()
}

func TestAStalledRequestIsRetried(t *testing.T) {
	destination.SetStallTimeout(t, stallTimeout)
	for name, c := range map[string]struct {
		query   string
		method  string
		answers bool
	}{
		"in the body of an object": {"GetObject", http.MethodGet, true},
		"in the body of a listing": {"list-type", http.MethodGet, true},
		"in completing an upload":  {"uploadId", http.MethodPost, true},
		"before the headers":       {"GetObject", http.MethodGet, false},
		"in the body of an upload": {"partNumber=1", http.MethodPut, false},
	} {
		t.Run(name, func(t *testing.T) {
			var stalled atomic.Bool
			over := make(chan struct{})
			defer close(over)
			s := openS3(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
				if r.Method != c.method || !strings.Contains(r.URL.RawQuery, c.query) || stalled.Swap(true) {
					server.ServeHTTP(w, r)
					return
				}
				if c.answers {
					body := answerPartly(w, r, server)
					send(w, body[:len(body)/2])
				}
				<-over
			})
			data := make([]byte, 9<<20)
			s.put("a", data)
			s.holds("a", data)
			if s.lists("", fmt.Sprint("a:", len(data))); !stalled.Load() {
				t.Error("nothing stalled")
			}
		})
	}
}

func TestAServerThatAlwaysStallsFailsTheRequest(t *testing.T) {
	destination.SetStallTimeout(t, stallTimeout/10)
	s := openS3(t, func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		send(w, []byte("start"))
		<-r.Context().Done()
	})
	if _, err := s.Get(t.Context(), "a"); !strings.Contains(fmt.Sprint(err), "sent and took nothing") {
		t.Errorf("got %v", err)
	}
}

func TestASlowReplyIsNoStall(t *testing.T) {
	destination.SetStallTimeout(t, stallTimeout)
	s := openS3(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		for _, b := range answerPartly(w, r, server) {
			time.Sleep(stallTimeout / 10)
			send(w, []byte{b})
		}
	})
	data := bytes.Repeat([]byte("a"), 15)
	s.put("a", data)
	s.holds("a", data)
}
