package views

import (
	"context"
	_ "embed"
	"time"

	"example.com/tablefs/views/vfs"
)

//go:embed help.txt
var helpText []byte

func (r *rootDir) help(context.Context) (vfs.Node, error) {
	return vfs.FixedText(helpText, time.Time{}), nil
}
