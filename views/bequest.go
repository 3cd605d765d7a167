package views

import (
	"bytes"
	"context"
	"encoding/gob"

	"example.com/tablefs/views/drops"
	"example.com/tablefs/views/editor"
)

// bequest passes between daemons of different releases, so no field may change its meaning.
type bequest struct {
	Folders []drops.Folder
	Edited  []editor.Saved
	Errors  []errorLine
}

func (r *rootDir) Bequeath() []byte {
	var encoded bytes.Buffer
	if b := (bequest{r.drops.Bequeath(), r.edited.Bequeath(), r.errors.bequeath()}); len(b.Folders)+len(b.Edited)+len(b.Errors) > 0 {
		_ = gob.NewEncoder(&encoded).Encode(b) // which cannot fail for these types
	}
	return encoded.Bytes()
}

func (r *rootDir) Inherit(encoded []byte) {
	var b bequest
	if err := gob.NewDecoder(bytes.NewReader(encoded)).Decode(&b); err != nil {
		r.Report(context.Background(), "", err)
	}
	r.drops.Inherit(b.Folders)
	r.edited.Inherit(b.Edited)
	r.errors.inherit(b.Errors)
}
