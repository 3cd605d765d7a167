package views

import (
	"context"
	"regexp"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/table/engine"
)

// anyEditorsName matches sed's temporary file and vim's test of a directory.
const anyEditorsName = `sed[[:alnum:]]{6}|4913`

// editedDir is the part of a directory that lets editors save its definitions their own way.
type editedDir struct {
	files *scratchFiles
	table engine.ID // zero in _views
	// scratchName matches what editors put beside a definition. Any other name is
	// refused, or a file copied here by mistake would seem to have taken effect.
	scratchName *regexp.Regexp
	definitions definitions
}

// definitions are the files of a directory whose text is checked and stored.
type definitions interface {
	IsDefinition(name string) bool
	ReadDefinition(ctx context.Context, name string) ([]byte, error)
	SaveDefinition(ctx context.Context, name string, text []byte) error
}

func (d *editedDir) key(name string) scratchKey { return scratchKey{d.table, name} }

func (d *editedDir) listScratch() []Entry { return d.files.list(d.table) }

func (d *editedDir) createScratch(name string) Sink {
	return &scratchSink{files: d.files, key: d.key(name)}
}

func (d *editedDir) lookUpScratch(name string) (Node, error) {
	text, err := d.files.get(d.key(name))
	if err != nil {
		return nil, err
	}
	return &scratchFile{fixedText(text.content, text.modified), scratchSink{draft{text.content}, d.files, d.key(name)}}, nil
}

func (d *editedDir) removeScratch(name string) error {
	_, err := d.files.get(d.key(name))
	d.files.remove(d.key(name))
	return err
}

// renameEdited saves a scratch file as a definition. An editor that moves a
// definition aside as a backup gets a copy, so that it is never missing.
func (d *editedDir) renameEdited(ctx context.Context, name, newName string) error {
	for _, each := range []string{name, newName} {
		if !d.definitions.IsDefinition(each) && !d.scratchName.MatchString(each) {
			return cannotRename(name)
		}
	}
	text, err := d.read(ctx, name)
	switch {
	case err != nil:
	case d.definitions.IsDefinition(newName):
		err = d.definitions.SaveDefinition(ctx, newName, text)
	default:
		err = d.files.put(d.key(newName), text)
	}
	if err == nil {
		d.files.remove(d.key(name))
	}
	return err
}

func (d *editedDir) read(ctx context.Context, name string) ([]byte, error) {
	if d.definitions.IsDefinition(name) {
		return d.definitions.ReadDefinition(ctx, name)
	}
	text, err := d.files.get(d.key(name))
	return text.content, err
}

func cannotRename(name string) error {
	return fault.Denied.Errorf("%q cannot be renamed to that; copy it instead", name)
}
