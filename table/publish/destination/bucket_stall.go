package destination

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
)

// stallTimeout is how long a request may go without sending or receiving anything. Tests shorten it.
var stallTimeout = time.Minute

// stallGuard fails a request that stalls. It reads each reply whole, because the SDK retries
// a failure here, and not one in a body that it has handed on. The SDK's own read timeout
// would not do: it also ends a long upload that is making progress.
type stallGuard struct {
	client  aws.HTTPClient
	timeout time.Duration
}

func (g stallGuard) Do(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancelCause(request.Context())
	defer cancel(nil)
	watchdog := time.AfterFunc(g.timeout, func() { cancel(fmt.Errorf("the server sent and took nothing for %v", g.timeout)) })
	defer watchdog.Stop()
	progress := func() { watchdog.Reset(g.timeout) }

	request = request.WithContext(ctx)
	if request.Body != nil && request.Body != http.NoBody {
		request.Body = watchedBody{request.Body, progress}
	}
	reply, err := g.client.Do(request)
	var body []byte
	if err == nil {
		progress()
		body, err = io.ReadAll(watchedBody{reply.Body, progress})
		err = errors.Join(err, reply.Body.Close())
	}
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), err)
	}
	reply.Body = io.NopCloser(bytes.NewReader(body))
	return reply, nil
}

type watchedBody struct {
	io.ReadCloser
	progress func()
}

func (b watchedBody) Read(p []byte) (int, error) {
	defer b.progress()
	return b.ReadCloser.Read(p)
}
