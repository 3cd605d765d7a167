package destination

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"example.com/tablefs/internal/memory"
)

// attemptKey names the metadata by which a retried write knows an object as its own.
const attemptKey = "tablefs-attempt"

// bucket is a Destination in S3. Its prefix is empty or ends with a slash.
type bucket struct {
	client       *s3.Client
	name, prefix string
	spare        *memory.Share
}

func (b *bucket) key(name string) *string { return aws.String(b.prefix + name) }

func (b *bucket) URI(name string) string { return "s3://" + path.Join(b.name, b.prefix, name) }

func (b *bucket) Get(ctx context.Context, name string) ([]byte, error) {
	if err := checkName(name); err != nil {
		return nil, err
	}
	object, err := b.client.GetObject(ctx, &s3.GetObjectInput{Bucket: &b.name, Key: b.key(name)})
	if err != nil {
		return nil, b.explain("read", name, err)
	}
	data, err := io.ReadAll(object.Body)
	return data, b.explain("read", name, errors.Join(err, object.Body.Close()))
}

func (b *bucket) List(ctx context.Context, prefix string) ([]Object, error) {
	var objects []Object
	pages := s3.NewListObjectsV2Paginator(b.client, &s3.ListObjectsV2Input{Bucket: &b.name, Prefix: b.key(prefix)})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, b.explain("list", prefix, err)
		}
		for _, object := range page.Contents {
			// Consoles and Hadoop mark a folder with a key that ends in a slash.
			if key := aws.ToString(object.Key); !strings.HasSuffix(key, "/") {
				objects = append(objects, Object{strings.TrimPrefix(key, b.prefix), aws.ToInt64(object.Size), aws.ToTime(object.LastModified)})
			}
		}
	}
	slices.SortFunc(objects, byName)
	return objects, nil
}

func (b *bucket) putInput(name string, data []byte) *s3.PutObjectInput {
	return &s3.PutObjectInput{Bucket: &b.name, Key: b.key(name), Body: bytes.NewReader(data), ContentMD5: digest(data)}
}

func (b *bucket) Create(ctx context.Context, name string, data []byte) error {
	if err := checkName(name); err != nil {
		return err
	}
	taken := fmt.Errorf("create %q: %w", b.URI(name), fs.ErrExist)
	// Some servers ignore If-None-Match. Looking first leaves them only a moment in which to overwrite.
	if _, err := b.attemptOf(ctx, name); err == nil {
		return taken
	}
	input, attempt := b.putInput(name, data), rand.Text()
	input.IfNoneMatch, input.Metadata = aws.String("*"), map[string]string{attemptKey: attempt}
	_, err := b.client.PutObject(ctx, input)
	if codeOf(err) != "PreconditionFailed" {
		return b.explain("create", name, err)
	}
	// If the answer to a request was lost, its retry has met our own object.
	winner, err := b.attemptOf(ctx, name)
	if err == nil && winner != attempt {
		return taken
	}
	return b.explain("learn who created", name, err)
}

func (b *bucket) attemptOf(ctx context.Context, name string) (string, error) {
	head, err := b.client.HeadObject(ctx, &s3.HeadObjectInput{Bucket: &b.name, Key: b.key(name)})
	if err != nil {
		return "", err
	}
	return head.Metadata[attemptKey], nil
}

func (b *bucket) Delete(ctx context.Context, name string) error {
	if err := checkName(name); err != nil {
		return err
	}
	_, err := b.client.DeleteObject(ctx, &s3.DeleteObjectInput{Bucket: &b.name, Key: b.key(name)})
	if codeOf(err) == "NoSuchKey" {
		return nil
	}
	return b.explain("delete", name, err)
}

// Sweep aborts multipart uploads, whose parts are billed but are in no listing of objects.
// A listing of uploads has no metadata, so only the name tells whose one is.
func (b *bucket) Sweep(ctx context.Context, before time.Time, ours func(string) bool) error {
	pages := s3.NewListMultipartUploadsPaginator(b.client, &s3.ListMultipartUploadsInput{Bucket: &b.name, Prefix: &b.prefix})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if codeOf(err) == "NoSuchUpload" { // how some servers say that there are none
			return nil
		} else if err != nil {
			return b.explain("list unfinished uploads in", "", err)
		}
		for _, upload := range page.Uploads {
			name, inside := strings.CutPrefix(aws.ToString(upload.Key), b.prefix)
			if !inside || !ours(name) {
				continue
			}
			if err := b.sweepUpload(ctx, name, upload, before); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *bucket) sweepUpload(ctx context.Context, name string, upload types.MultipartUpload, before time.Time) error {
	begun := upload.Initiated
	if begun == nil { // SeaweedFS dates only the parts
		listed, err := b.client.ListParts(ctx, &s3.ListPartsInput{Bucket: &b.name, Key: upload.Key, UploadId: upload.UploadId})
		if err == nil && len(listed.Parts) > 0 {
			begun = listed.Parts[0].LastModified
		} else if codeOf(err) != "NoSuchUpload" {
			return b.explain("list the uploaded parts of", name, err)
		}
	}
	if begun == nil || !begun.Before(before) {
		return nil
	}
	return b.abort(ctx, name, upload.UploadId)
}
