package vfs

import (
	"context"
	"errors"
	"io"
	"strings"

	"example.com/tablefs/internal/fault"
)

// Resolve finds the node at a path below dir. The caller closes it if it is a File.
func Resolve(ctx context.Context, dir Dir, path string) (Node, error) {
	var node Node = dir
	for name := range strings.SplitSeq(path, "/") {
		if name == "" || name == "." {
			continue
		}
		if file, isFile := node.(File); isFile {
			return nil, errors.Join(fault.NotFound.Errorf("cannot find %q: it goes on below a file", path), file.Close())
		}
		var err error
		if node, err = node.(Dir).Lookup(ctx, name); err != nil {
			return nil, err
		}
	}
	return node, nil
}

// Cat writes out the file at a path below dir.
func Cat(ctx context.Context, dir Dir, path string, w io.Writer) (err error) {
	node, err := Resolve(ctx, dir, path)
	if err != nil {
		return err
	}
	file, isFile := node.(File)
	if !isFile {
		return fault.Invalid.Errorf("%q is a directory; name a file, such as TABLE/query/out.csv", path)
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	if rows, isResult := file.(streamer); isResult {
		// Streaming needs no size, so the first rows come at once.
		_, err = rows.WriteTo(ctx, w)
		return err
	}
	size, err := file.Size(ctx)
	if err != nil {
		return err
	}
	_, err = io.Copy(w, io.NewSectionReader(boundFile{ctx, file}, 0, size))
	return err
}

// streamer is the result of a query.
type streamer interface {
	WriteTo(ctx context.Context, w io.Writer) (int64, error)
}

// boundFile is a File as an io.ReaderAt.
type boundFile struct {
	ctx  context.Context
	file File
}

func (b boundFile) ReadAt(p []byte, off int64) (int, error) { return b.file.ReadAt(b.ctx, p, off) }
