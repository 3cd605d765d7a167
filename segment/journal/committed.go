package journal

import "io"

// Committed reads bytes that a log says exist, so their absence is damage.
func Committed(file io.ReaderAt, path string) io.ReaderAt { return committed{file, path} }

type committed struct {
	file io.ReaderAt
	path string
}

func (c committed) ReadAt(buf []byte, offset int64) (int, error) {
	n, err := c.file.ReadAt(buf, offset)
	if n < len(buf) && err == io.EOF {
		return n, Damaged(c.path, "it ends before byte %d", offset+int64(len(buf)))
	}
	return n, MustExist(err, c.path)
}
