//go:build interop

package interop

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"sync"
	"syscall"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"example.com/tablefs/fs/mounttest"
)

const bucket, accessKey, secretKey, region = "lake", "test", "test-secret", "us-east-1"

// endpoint is the URL of an S3 server that has the bucket.
type endpoint string

func startSeaweedFS(t *testing.T) endpoint {
	t.Helper()
	dir, ports := t.TempDir(), freePorts(t, 8)
	writeFile(t, dir+"/s3.json", `{"identities": [{"name": "test", "actions": ["Admin", "Read", "Write", "List"],
		"credentials": [{"accessKey": "`+accessKey+`", "secretKey": "`+secretKey+`"}]}]}`)
	args := []string{
		"server", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-master.volumeSizeLimitMB=256", "-volume.max=64",
		"-s3", "-s3.config=s3.json", "-s3.port.iceberg=0", "-s3.localSocket=s3.sock", "-filer.localSocket=filer.sock",
	}
	for i, part := range []string{"s3", "master", "volume", "filer"} {
		args = append(args, "-"+part+".port="+ports[2*i], "-"+part+".port.grpc="+ports[2*i+1])
	}
	address := "http://127.0.0.1:" + ports[0]
	client := s3.New(s3.Options{
		BaseEndpoint: &address, Region: region, UsePathStyle: true, RetryMaxAttempts: 1,
		Credentials: credentials.NewStaticCredentialsProvider(accessKey, secretKey, ""),
	})
	startServer(t, "SeaweedFS", dir, tool(t, "bin/weed"), args...).await(t, func() error {
		_, err := client.CreateBucket(t.Context(), &s3.CreateBucketInput{Bucket: aws.String(bucket)})
		return err
	})
	return endpoint(address)
}

func (e endpoint) env() []string {
	return []string{
		"AWS_ENDPOINT_URL=" + string(e), "AWS_ALLOW_HTTP=true", "AWS_REGION=" + region,
		"AWS_ACCESS_KEY_ID=" + accessKey, "AWS_SECRET_ACCESS_KEY=" + secretKey,
	}
}

func (e endpoint) publish(t *testing.T, s store, args ...string) {
	t.Helper()
	run(t, e.env(), mounttest.Binary(t), append([]string{"publish", string(s)}, args...)...)
}

// publishKilled runs a publish through a proxy, which sends it SIGKILL at the first
// request that fatal picks. Neither that request nor a later one reaches the server.
func (e endpoint) publishKilled(t *testing.T, s store, fatal func(*http.Request) bool, args ...string) {
	t.Helper()
	target, err := url.Parse(string(e))
	must(t, err)
	forward := httputil.NewSingleHostReverseProxy(target)
	forward.ErrorHandler = func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) }
	var (
		mu        sync.Mutex
		publisher *os.Process
		killed    bool
	)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		if !killed && fatal(r) {
			killed = publisher.Kill() == nil
		}
		pass := !killed
		mu.Unlock()
		if !pass {
			panic(http.ErrAbortHandler)
		}
		forward.ServeHTTP(w, r)
	}))
	defer proxy.Close()

	cmd := command(t.Context(), t, endpoint(proxy.URL).env(), mounttest.Binary(t), append([]string{"publish", string(s)}, args...)...)
	cmd.Stderr = t.Output()
	mu.Lock()
	err = cmd.Start()
	publisher = cmd.Process
	mu.Unlock()
	must(t, err)
	err = cmd.Wait()
	if status, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); !ok || status.Signal() != syscall.SIGKILL {
		t.Fatalf("the publish ended before it could be killed: %v", err)
	}
}
