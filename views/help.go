package views

import (
	"context"
	_ "embed"
	"time"
)

//go:embed help.txt
var helpText []byte

func (r *rootDir) help(context.Context) (Node, error) { return fixedText(helpText, time.Time{}), nil }
