package destination

import (
	"bytes"
	"cmp"
	"context"
	"crypto/md5"
	"crypto/rand"
	"encoding/base64"
	"io"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"golang.org/x/sync/errgroup"

	"example.com/tablefs/internal/fault"
)

// An upload holds the parts in flight and the one being filled. S3 takes 10,000
// parts, so an object may have 78 GiB.
const (
	partBytes     = 8 << 20
	partsInFlight = 3
	abortTimeout  = 10 * time.Second
)

// upload sends parts while its caller goes on writing. An object of one part is a single request.
type upload struct {
	*bucket
	object  string
	attempt string
	id      *string
	filling []byte
	parts   []*types.CompletedPart
	senders *errgroup.Group
	sending context.Context // ends when a part fails
}

func (b *bucket) Put(ctx context.Context, name string, write func(io.Writer) error) error {
	if err := checkName(name); err != nil {
		return err
	}
	u := &upload{bucket: b, object: name, attempt: rand.Text()}
	sending, stop := context.WithCancel(ctx)
	u.senders, u.sending = errgroup.WithContext(sending)
	u.senders.SetLimit(partsInFlight)
	defer func() {
		stop()
		_ = u.senders.Wait()
		if u.id != nil {
			// This must outlive an interrupt. Sweep takes an upload that stays.
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), abortTimeout)
			defer cancel()
			_ = b.abort(ctx, name, u.id)
		}
	}()
	if err := write(u); err != nil {
		return err
	}
	return u.finish(ctx)
}

func (u *upload) Write(data []byte) (written int, err error) {
	for written < len(data) {
		if len(u.filling) == partBytes {
			if err := u.sendPart(); err != nil {
				return written, err
			}
		}
		n := min(len(data)-written, partBytes-len(u.filling))
		u.filling, written = append(u.filling, data[written:written+n]...), written+n
	}
	return written, nil
}

func (u *upload) sendPart() error {
	if err := context.Cause(u.sending); err != nil {
		return err
	}
	if u.id == nil {
		input := &s3.CreateMultipartUploadInput{Bucket: &u.name, Key: u.key(u.object), Metadata: map[string]string{attemptKey: u.attempt}}
		started, err := u.client.CreateMultipartUpload(u.sending, input)
		if err != nil {
			return u.explain("write", u.object, err)
		}
		u.id = started.UploadId
	}
	data, part := u.filling, &types.CompletedPart{PartNumber: aws.Int32(int32(len(u.parts) + 1))}
	input := &s3.UploadPartInput{Bucket: &u.name, Key: u.key(u.object), UploadId: u.id, PartNumber: part.PartNumber, Body: bytes.NewReader(data)}
	u.parts = append(u.parts, part)
	send := func() (err error) {
		defer fault.Recover(&err)
		input.ContentMD5 = digest(data)
		sent, err := u.client.UploadPart(u.sending, input)
		if err == nil {
			part.ETag = sent.ETag
		}
		return u.explain("write", u.object, err)
	}
	if u.spare.Limit() < partBytes || !u.spare.TryReserve(partBytes) {
		u.filling = data[:0]
		err := send()
		// If another part failed meanwhile, that is why this one did.
		return cmp.Or(context.Cause(u.sending), err)
	}
	u.filling = make([]byte, 0, partBytes)
	u.senders.Go(func() error {
		defer u.spare.Release(partBytes)
		return send()
	})
	return nil
}

func (u *upload) finish(ctx context.Context) error {
	if len(u.parts) == 0 {
		_, err := u.client.PutObject(ctx, u.putInput(u.object, u.filling))
		return u.explain("write", u.object, err)
	}
	if err := u.sendPart(); err != nil {
		return err
	}
	if err := u.senders.Wait(); err != nil {
		return err
	}
	whole := new(types.CompletedMultipartUpload)
	for _, part := range u.parts {
		whole.Parts = append(whole.Parts, *part)
	}
	input := &s3.CompleteMultipartUploadInput{Bucket: &u.name, Key: u.key(u.object), UploadId: u.id, MultipartUpload: whole}
	_, err := u.client.CompleteMultipartUpload(ctx, input)
	if codeOf(err) == "NoSuchUpload" {
		// If the answer to the request was lost, its retry has found the upload complete.
		if attempt, _ := u.attemptOf(ctx, u.object); attempt == u.attempt {
			err = nil
		}
	}
	if err == nil {
		u.id = nil
	}
	return u.explain("write", u.object, err)
}

func (b *bucket) abort(ctx context.Context, name string, id *string) error {
	_, err := b.client.AbortMultipartUpload(ctx, &s3.AbortMultipartUploadInput{Bucket: &b.name, Key: b.key(name), UploadId: id})
	if codeOf(err) == "NoSuchUpload" {
		return nil
	}
	return b.explain("abort the upload of", name, err)
}

// digest is the one check of a request's body that every S3 server knows.
func digest(data []byte) *string {
	sum := md5.Sum(data)
	return aws.String(base64.StdEncoding.EncodeToString(sum[:]))
}
