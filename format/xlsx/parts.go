package xlsx

import (
	"archive/zip"
	"bufio"
	"encoding/xml"
	"fmt"
	"io"
	"net/url"
	"path"
	"strings"

	"golang.org/x/text/transform"

	"example.com/tablefs/format/charset"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/limits"
)

// parts are the files of the archive, by partName.
type parts map[string]*zip.File

func readParts(file io.ReaderAt, size int64) (parts, error) {
	archive, err := zip.NewReader(file, size)
	if err != nil {
		return nil, err
	}
	all, room := parts{}, uint64(limits.WorkbookBytes)
	for _, part := range archive.File {
		if part.UncompressedSize64 > room {
			return nil, errTooLarge
		}
		room -= part.UncompressedSize64
		all[partName("/", part.Name)] = part
	}
	return all, nil
}

// partName resolves a reference from a directory. Letter case and percent escapes do not tell parts apart.
func partName(dir, reference string) string {
	if unescaped, err := url.PathUnescape(reference); err == nil {
		reference = unescaped
	}
	if reference = strings.ReplaceAll(reference, `\`, "/"); path.IsAbs(reference) {
		dir = "/"
	}
	return strings.ToLower(path.Join(dir, reference))
}

// link is a relationship: the only thing that says what a part is for, since its name may be anything.
type link struct {
	ID     string `xml:"Id,attr"`
	Type   string `xml:",attr"`
	Target string `xml:",attr"`
}

// is goes by the last word, which the strict and transitional schemas share.
func (l link) is(kind string) bool { return path.Base(l.Type) == kind }

// linksFrom returns the relationships of a part, or with "/" those of the archive. Their targets are part names.
func (p parts) linksFrom(source string) ([]link, error) {
	var list struct{ Relationship []link }
	dir, name := path.Split(source)
	err := decode(p[path.Join(dir, "_rels", name+".rels")], &list)
	for i, l := range list.Relationship {
		list.Relationship[i].Target = partName(dir, l.Target)
	}
	return list.Relationship, err
}

// find returns the part that a kind of link leads to. Without such a link it is the one of the usual name, or nil.
func (p parts) find(links []link, kind, usual string) (*zip.File, error) {
	for _, l := range links {
		if l.is(kind) && p[l.Target] != nil {
			return p[l.Target], nil
		} else if l.is(kind) && p[usual] == nil {
			return nil, fmt.Errorf("its part %s is missing", l.Target)
		}
	}
	return p[usual], nil
}

// openPart returns a part as UTF-8. It may be stored as UTF-16, which has a byte-order mark.
func openPart(part *zip.File) (io.Reader, error) {
	content, err := part.Open() // closing it would only recycle its buffers
	if err != nil {
		return nil, err
	}
	buffered := bufio.NewReader(content)
	head, _ := buffered.Peek(len(charset.Mark)) // a later read meets the same error
	if actual, mark := charset.Of(head, nil); actual.Converts() {
		_, err = buffered.Discard(mark)
		return transform.NewReader(buffered, actual.NewDecoder()), err
	}
	return buffered, nil
}

func newDecoder(content io.Reader) *xml.Decoder {
	decoder := xml.NewDecoder(content)
	decoder.CharsetReader = func(name string, content io.Reader) (io.Reader, error) {
		if !strings.HasPrefix(strings.ToLower(name), "utf") {
			return nil, fmt.Errorf("a part is in %s", name)
		}
		return content, nil
	}
	return decoder
}

// decode reads a whole part, if there is one, and checks its checksum.
func decode(part *zip.File, into any) error {
	if part == nil {
		return nil
	}
	if part.UncompressedSize64 > uint64(limits.WorkbookHeld.Bytes()) {
		return fault.TooLarge.Errorf("the workbook's styles or list of sheets are past %v; save it as CSV", limits.WorkbookHeld)
	}
	content, err := openPart(part)
	if err == nil {
		err = newDecoder(content).Decode(into)
	}
	if err == nil {
		_, err = io.Copy(io.Discard, content)
	}
	return err
}
