// Package editor lets a text editor save a definition its own way, through files that it makes beside it.
package editor

import (
	"context"
	"regexp"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/table/engine"
	"example.com/tablefs/views/vfs"
)

// AnyEditorsName matches sed's temporary file and vim's test of a directory.
const AnyEditorsName = `sed[[:alnum:]]{6}|4913`

// Dir is the part of a directory that lets editors save its definitions their own way.
type Dir struct {
	Files *Files
	Table engine.ID // zero in _views
	// Pattern matches what editors put beside a definition. Any other name is
	// refused, or a file copied here by mistake would seem to have taken effect.
	Pattern     *regexp.Regexp
	Definitions definitions
}

// definitions are the files of a directory whose text is checked and stored.
type definitions interface {
	IsDefinition(name string) bool
	ReadDefinition(ctx context.Context, name string) ([]byte, error)
	SaveDefinition(ctx context.Context, name string, text []byte) error
}

func (d *Dir) key(name string) fileKey { return fileKey{d.Table, name} }

func (d *Dir) ListFiles() []vfs.Entry { return d.Files.list(d.Table) }

func (d *Dir) CreateFile(name string) vfs.Sink {
	return &fileSink{files: d.Files, key: d.key(name)}
}

func (d *Dir) LookUpFile(name string) (vfs.Node, error) {
	text, err := d.Files.get(d.key(name))
	if err != nil {
		return nil, err
	}
	return &file{vfs.FixedText(text.content, text.modified), fileSink{Draft{text.content}, d.Files, d.key(name)}}, nil
}

func (d *Dir) RemoveFile(name string) error {
	_, err := d.Files.get(d.key(name))
	d.Files.remove(d.key(name))
	return err
}

// RenameFile saves an editor's file as a definition. An editor that moves a
// definition aside as a backup gets a copy, so that it is never missing.
func (d *Dir) RenameFile(ctx context.Context, name, newName string) error {
	for _, each := range []string{name, newName} {
		if !d.Definitions.IsDefinition(each) && !d.Pattern.MatchString(each) {
			return CannotRename(name)
		}
	}
	text, err := d.read(ctx, name)
	switch {
	case err != nil:
	case d.Definitions.IsDefinition(newName):
		err = d.Definitions.SaveDefinition(ctx, newName, text)
	default:
		err = d.Files.put(d.key(newName), text)
	}
	if err == nil {
		d.Files.remove(d.key(name))
	}
	return err
}

func (d *Dir) read(ctx context.Context, name string) ([]byte, error) {
	if d.Definitions.IsDefinition(name) {
		return d.Definitions.ReadDefinition(ctx, name)
	}
	text, err := d.Files.get(d.key(name))
	return text.content, err
}

func CannotRename(name string) error {
	return fault.Denied.Errorf("%q cannot be renamed to that; copy it instead", name)
}
