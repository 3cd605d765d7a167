package destinationtest

import (
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"
)

// Bucket is the one bucket of the server, and SecretKey the key that its clients sign with.
const (
	Bucket    = "lake"
	SecretKey = "secret-of-the-test"
)

// Interceptor stands between the client and the server, to make faults.
type Interceptor func(w http.ResponseWriter, r *http.Request, server http.Handler)

// StartS3 starts a server on loopback and points the AWS variables at it, and at
// nothing else, until the test ends. The interceptor may be nil.
func StartS3(t *testing.T, intercept Interceptor) {
	backend := s3mem.New()
	if err := backend.CreateBucket(Bucket); err != nil {
		t.Fatal(err)
	}
	fake := gofakes3.New(backend).Server()
	handler := fake
	if intercept != nil {
		handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { intercept(w, r, fake) })
	}
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	UseS3(t, server.URL, "test", SecretKey)
}

// UseS3 replaces all of the user's AWS settings with an endpoint and its keys, until the test ends.
func UseS3(t *testing.T, endpoint, keyID, secretKey string) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "") // so that the value comes back
			_ = os.Unsetenv(name)
		}
	}
	for name, value := range map[string]string{
		"AWS_ENDPOINT_URL": endpoint, "AWS_ACCESS_KEY_ID": keyID, "AWS_SECRET_ACCESS_KEY": secretKey,
		"AWS_EC2_METADATA_DISABLED": "true", "AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
	} {
		t.Setenv(name, value)
	}
}
