package vfs

import (
	"bytes"
	"context"
	"io"
	"io/fs"
	"strings"
	"sync"
	"time"

	"example.com/tablefs/internal/fault"
)

// A store is private to its owner.
const (
	ReadableFile = 0o400
	WritableFile = 0o600
	ReadableDir  = fs.ModeDir | 0o500
	WritableDir  = fs.ModeDir | 0o700
)

func NotFound(name string) error {
	return fault.NotFound.Errorf("there is no %q here", name)
}

func TopOf(path string) string {
	top, _, _ := strings.Cut(path, "/")
	return top
}

// Text is a file that is rendered whole when it is first needed, so
// that looking it up costs nothing.
type Text struct {
	Modified time.Time
	Render   func(context.Context) (Content, error)
	Release  func()

	mu      sync.Mutex
	content Content
}

// Content is the bytes of a Text.
type Content interface {
	io.ReaderAt
	Size() int64
}

func FixedText(content []byte, modified time.Time) *Text {
	return &Text{Modified: modified, content: bytes.NewReader(content)}
}

func (f *Text) Attr() Attr { return Attr{Mode: ReadableFile, ModTime: f.Modified} }

func (f *Text) KnownSize() (int64, bool) {
	if !f.mu.TryLock() {
		return 0, false
	}
	defer f.mu.Unlock()
	if f.content == nil {
		return 0, false
	}
	return f.content.Size(), true
}

func (f *Text) Size(ctx context.Context) (int64, error) {
	content, err := f.rendered(ctx)
	if err != nil {
		return 0, err
	}
	return content.Size(), nil
}

func (f *Text) Check(ctx context.Context) error {
	_, err := f.rendered(ctx)
	return err
}

func (f *Text) ReadAt(ctx context.Context, p []byte, off int64) (int, error) {
	content, err := f.rendered(ctx)
	if err != nil {
		return 0, err
	}
	return content.ReadAt(p, off)
}

func (f *Text) Close() error {
	if f.Release != nil {
		f.Release()
	}
	return nil
}

// rendered keeps no error: one caller's cancellation must not fail the next.
func (f *Text) rendered(ctx context.Context) (Content, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.content == nil {
		text, err := f.Render(ctx)
		if err != nil {
			return nil, err
		}
		f.content = text
	}
	return f.content, nil
}
