package destination_test

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/table/publish/destination"
	"example.com/tablefs/table/publish/destination/destinationtest"
)

func openS3(t *testing.T, intercept destinationtest.Interceptor) subject {
	destinationtest.StartS3(t, intercept)
	return open(t, "s3://lake/t")
}

func refuse(w http.ResponseWriter, r *http.Request, status int, code string) {
	_, _ = io.Copy(io.Discard, r.Body)
	w.WriteHeader(status)
	_, _ = fmt.Fprintf(w, "<Error><Code>%s</Code><Message>%s</Message></Error>", code, r.Header.Get("X-Amz-Security-Token"))
}

func TestRetryKnowsItsOwnWrite(t *testing.T) {
	var lost atomic.Int32
	s := openS3(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		reveals := r.Header.Get("If-None-Match") == "*" || r.Method == http.MethodPost && r.URL.Query().Has("uploadId")
		if reveals && strings.Contains(r.Header.Get("Amz-Sdk-Request"), "attempt=1") {
			lost.Add(1)
			server.ServeHTTP(httptest.NewRecorder(), r)
			refuse(w, r, http.StatusInternalServerError, "InternalError")
			return
		}
		server.ServeHTTP(w, r)
	})
	s.is(s.Create(t.Context(), "a", []byte("a")), nil)
	s.put("b", large())
	if s.lists("", "a:1", "b:17825792"); lost.Load() != 2 {
		t.Errorf("%d answers were lost, want 2", lost.Load())
	}
}

func TestCreateLosesToARivalWithTheSameBytes(t *testing.T) {
	var rival atomic.Pointer[subject]
	s := openS3(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if r.Method == http.MethodPut {
			if s := rival.Swap(nil); s != nil && s.Create(t.Context(), "a", []byte("a")) == nil {
				refuse(w, r, http.StatusConflict, "ConditionalRequestConflict")
				return
			}
		}
		server.ServeHTTP(w, r)
	})
	rival.Store(&s)
	s.is(s.Create(t.Context(), "a", []byte("a")), fs.ErrExist)
}

func TestCreateKeepsAnObjectOnAServerWithoutConditions(t *testing.T) {
	s := openS3(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		r.Header.Del("If-None-Match")
		server.ServeHTTP(w, r)
	})
	s.put("a", []byte("old"))
	s.is(s.Create(t.Context(), "a", []byte("new")), fs.ErrExist)
	s.holds("a", []byte("old"))
}

func TestFailedUploadsAreAborted(t *testing.T) {
	var aborts atomic.Int32
	s := openS3(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if r.Method == http.MethodDelete {
			aborts.Add(1)
		} else if r.URL.Query().Get("partNumber") == "2" && r.URL.Path == "/lake/t/denied" {
			refuse(w, r, http.StatusForbidden, "AccessDenied")
			return
		}
		server.ServeHTTP(w, r)
	})
	s.is(s.Put(t.Context(), "denied", destination.Bytes(large())), fault.Denied)
	ctx, interrupt := context.WithCancel(t.Context())
	s.is(s.Put(ctx, "interrupted", func(w io.Writer) error {
		defer interrupt()
		return destination.Bytes(large())(w)
	}), context.Canceled)
	if s.lists(""); aborts.Load() != 2 {
		t.Errorf("%d uploads were aborted, want 2", aborts.Load())
	}
}

// The last part finds no spare memory, so the writer itself is sending it when another fails.
func TestAFailedPartIsReportedInsteadOfThoseItCancels(t *testing.T) {
	sendingLast := make(chan struct{})
	s := openS3(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		switch r.URL.Query().Get("partNumber") {
		case "1", "2":
			select {
			case <-sendingLast:
			case <-t.Context().Done():
			}
			refuse(w, r, http.StatusForbidden, "AccessDenied")
		case "3":
			close(sendingLast)
			_, _ = io.Copy(io.Discard, r.Body)
			<-r.Context().Done()
		default:
			server.ServeHTTP(w, r)
		}
	})
	s.is(s.Put(t.Context(), "denied", destination.Bytes(large())), fault.Denied)
}

func TestSweepOnAServerThatDatesOnlyParts(t *testing.T) {
	testSweep(openS3(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if r.Method != http.MethodGet || !r.URL.Query().Has("uploads") {
			server.ServeHTTP(w, r)
			return
		}
		answer := httptest.NewRecorder()
		server.ServeHTTP(answer, r)
		_, _ = io.WriteString(w, strings.ReplaceAll(answer.Body.String(), "Initiated>", "Unknown>"))
	}))
}

func TestListingTakesEveryPage(t *testing.T) {
	s := openS3(t, func(w http.ResponseWriter, r *http.Request, server http.Handler) {
		if r.Method == http.MethodGet {
			r.URL.RawQuery += "&max-keys=2"
		}
		server.ServeHTTP(w, r)
	})
	for _, name := range []string{"a", "b", "c"} {
		s.put(name, nil)
	}
	s.lists("", "a:0", "b:0", "c:0")
}

func TestRefusalsSayWhatToDo(t *testing.T) {
	destinationtest.StartS3(t, func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		refuse(w, r, http.StatusBadRequest, strings.TrimPrefix(r.URL.Path, "/lake/"))
	})
	t.Setenv("AWS_SESSION_TOKEN", destinationtest.SecretKey)
	s := open(t, "s3://lake")
	for code, want := range map[string]string{
		"NoSuchBucket": "create it", "SignatureDoesNotMatch": "AWS_SECRET_ACCESS_KEY", "ExpiredToken": "AWS_SESSION_TOKEN",
		"AccessDenied": "use credentials that may", "PermanentRedirect": "AWS_REGION",
	} {
		_, err := s.Get(t.Context(), code)
		if text := fmt.Sprint(err); !strings.Contains(text, want) || strings.Contains(text, destinationtest.SecretKey) {
			t.Errorf("%s gives %q, want %q and no secret", code, text, want)
		}
	}
}
