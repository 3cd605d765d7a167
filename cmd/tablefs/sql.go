package main

import (
	"context"
	"io"

	"github.com/urfave/cli/v2"

	"example.com/tablefs/sqlfilter/syntax"
	"example.com/tablefs/table/engine"
	"example.com/tablefs/table/statements"
)

var sqlCommand = &cli.Command{
	Name:      "sql",
	Usage:     "run statements, and print each SELECT as CSV, or as a table on a terminal; with none or -, those of standard input, each ended by ;",
	ArgsUsage: "STORE [STATEMENT]",
	Flags:     []cli.Flag{memoryFlag},
	Before:    checkArguments,
	Action: func(c *cli.Context) error {
		text := c.Args().Get(1)
		options := engine.Options{Create: true, ReadOnly: syntax.OnlyQueries(text)}
		return withStore(c, c.Args().Get(0), options, func(store *engine.Store) error {
			defer compactDue(c, store)
			defer refreshViews(c, store)
			script := statements.NewScript(store)
			if script.Show = showOn(c.App.Writer); text != "" && text != "-" {
				return script.Execute(c.Context, text)
			}
			return runScript(c.Context, script, c.App.Reader)
		})
	},
}

func runScript(ctx context.Context, script *statements.Script, in io.Reader) error {
	// Reading through a pipe lets a signal end the wait for more input.
	text, feed := io.Pipe()
	go func() {
		_, err := io.Copy(feed, in)
		feed.CloseWithError(err)
	}()
	defer context.AfterFunc(ctx, func() { feed.CloseWithError(ctx.Err()) })()
	for buffer := make([]byte, 64<<10); ; {
		n, err := text.Read(buffer)
		if err == io.EOF {
			return script.Close()
		}
		if err == nil {
			err = script.Feed(ctx, buffer[:n])
		}
		if err != nil {
			return err
		}
	}
}
