package views

import (
	"bytes"
	"context"
	"sync"
	"time"
)

// textFile is a small file that is rendered whole when it is first needed, so
// that looking it up costs nothing.
type textFile struct {
	modified time.Time
	render   func(context.Context) ([]byte, error)
	release  func()

	mu      sync.Mutex
	content *bytes.Reader
}

func fixedText(content []byte, modified time.Time) *textFile {
	return &textFile{modified: modified, content: bytes.NewReader(content)}
}

func (f *textFile) Attr() Attr { return Attr{Mode: readableFile, ModTime: f.modified} }

func (f *textFile) KnownSize() (int64, bool) {
	if !f.mu.TryLock() {
		return 0, false
	}
	defer f.mu.Unlock()
	if f.content == nil {
		return 0, false
	}
	return f.content.Size(), true
}

func (f *textFile) Size(ctx context.Context) (int64, error) {
	content, err := f.rendered(ctx)
	if err != nil {
		return 0, err
	}
	return content.Size(), nil
}

func (f *textFile) Check(ctx context.Context) error {
	_, err := f.rendered(ctx)
	return err
}

func (f *textFile) ReadAt(ctx context.Context, p []byte, off int64) (int, error) {
	content, err := f.rendered(ctx)
	if err != nil {
		return 0, err
	}
	return content.ReadAt(p, off)
}

func (f *textFile) Close() error {
	if f.release != nil {
		f.release()
	}
	return nil
}

// rendered keeps no error: one caller's cancellation must not fail the next.
func (f *textFile) rendered(ctx context.Context) (*bytes.Reader, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.content == nil {
		text, err := f.render(ctx)
		if err != nil {
			return nil, err
		}
		f.content = bytes.NewReader(text)
	}
	return f.content, nil
}
