package loader

import (
	"bytes"
	"context"
	"fmt"
	"path"
	"strings"

	"example.com/tablefs/internal/fault"
)

// headBytes hold every signature.
const headBytes = 512

// signature marks a kind of file that is not text.
type signature struct {
	at                  int
	bytes, kind, advice string
}

const unpack = "unpack it, and send the files inside"

var signatures = []signature{
	{0, "\x1f\x8b", "gzip", "end its name with .gz"},
	{0, "\x28\xb5\x2f\xfd", "zstd", "end its name with .zst"},
	{0, "\x50\x2a\x4d\x18", "zstd", "end its name with .zst"}, // the frame with which pzstd starts
	{0, "PAR1\x15", "Parquet", "end its name with .parquet"},
	{0, "PK\x03\x04", "a zip archive or a workbook", "end a workbook's name with .xlsx; otherwise " + unpack},
	{0, "\xd0\xcf\x11\xe0", "an old or encrypted Excel workbook", "save it as .xlsx or CSV, without a password"},
	{0, "\xfd7zXZ\x00", "xz", unpack},
	{4, "1AY&SY", "bzip2", unpack},
	{257, "ustar\x00", "a tar archive", unpack},
	{257, "ustar  \x00", "a tar archive", unpack},
}

func signatureOf(head []byte) (signature, bool) {
	for _, s := range signatures {
		if len(head) > s.at && bytes.HasPrefix(head[s.at:], []byte(s.bytes)) {
			return s, true
		}
	}
	return signature{}, false
}

// splitExtensions returns, in lower case, the extension of a file's format and that of its codec, if it has one.
func splitExtensions(name string) (format, codec string) {
	name = strings.ToLower(name)
	if _, found := codecs[path.Ext(name)]; found {
		codec = path.Ext(name)
	}
	return path.Ext(strings.TrimSuffix(name, codec)), codec
}

// textHead returns the start of l.text, having refused a file that is not what its name says.
// A text format calls it before it reads.
func (l *load) textHead(ctx context.Context) ([]byte, error) {
	head, err := l.input.head(ctx)
	if err != nil {
		return nil, err
	}
	found, isBinary := signatureOf(head)
	inner, isCompressed := l.text.(*compressed)
	switch {
	case !isCompressed && isBinary:
		return nil, misnamed("text", found.kind, found.advice)
	case !isCompressed:
		return head, nil
	case isBinary && found.kind != inner.name:
		return nil, misnamed(inner.name, found.kind, found.advice)
	case !isBinary && len(head) >= 4:
		return nil, misnamed(inner.name, "not", fmt.Sprintf("if it is not compressed, take %s off its name", path.Ext(l.Name)))
	}
	if head, err = inner.head(ctx); err != nil {
		return nil, err
	}
	if found, isBinary = signatureOf(head); isBinary {
		return nil, misnamed("compressed text", found.kind+" inside "+inner.name, "decompress it first")
	}
	return head, nil
}

func misnamed(promised, found, advice string) error {
	return fault.BadData.Errorf("its name says that it is %s, but it is %s; %s", promised, found, advice)
}
