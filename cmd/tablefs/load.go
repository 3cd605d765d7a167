package main

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/schollz/progressbar/v3"
	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/segment/manifest"
	"example.com/tablefs/table/drop"
	"example.com/tablefs/table/engine"
	"example.com/tablefs/table/statements"
)

var loadCommand = &cli.Command{
	Name:      "load",
	Usage:     "append files to a table in one transaction, creating the store and the table if they are missing",
	ArgsUsage: "STORE TABLE FILE...",
	Flags: []cli.Flag{
		&cli.StringFlag{Name: "with", Usage: "read the files with these `PROPERTIES`, such as date_order=dmy,header=false"},
		&cli.BoolFlag{Name: "overwrite", Usage: "replace every row of the table, atomically"},
		memoryFlag,
	},
	Before: checkArguments,
	Action: load,
}

func load(c *cli.Context) (err error) {
	options := engine.LoadOptions{Overwrite: c.Bool("overwrite")}
	if c.IsSet("with") {
		if options.With, err = drop.ParseProperties(c.String("with")); err != nil {
			return err
		}
	}
	args := c.Args().Slice()
	return withStore(c, args[0], engine.Options{Create: true}, func(store *engine.Store) error {
		var bar progress
		if term.IsTerminal(int(os.Stderr.Fd())) {
			options.Progress = bar.show
		}
		loads, err := statements.LoadInto(c.Context, store, args[1], args[2:], options)
		bar.clear()
		if err != nil {
			return err
		}
		defer compactDue(c, store)
		defer refreshViews(c, store)
		return summarize(c.App.Writer, loads)
	})
}

func summarize(out io.Writer, loads []manifest.Load) error {
	for _, load := range loads {
		line := fmt.Sprintf("%s: %s, %s %s", load.File, load.Status,
			humanize.Comma(load.Rows), english.PluralWord(int(load.Rows), "row", ""))
		if load.Note != "" {
			line += " (" + load.Note + ")"
		}
		if _, err := fmt.Fprintln(out, fault.OneLine(line)); err != nil {
			return err
		}
	}
	return nil
}

// progress is a bar that appears with the first report. A terminal that cannot
// show it is no reason to fail a load, so its errors are ignored.
type progress struct {
	mu  sync.Mutex
	bar *progressbar.ProgressBar
}

func (p *progress) show(done, total int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if total <= 0 {
		return
	}
	if p.bar == nil {
		p.bar = progressbar.NewOptions64(total,
			progressbar.OptionSetWriter(os.Stderr),
			progressbar.OptionSetDescription("loading"),
			progressbar.OptionShowBytes(true),
			progressbar.OptionSetRenderBlankState(true),
			progressbar.OptionThrottle(100*time.Millisecond),
			progressbar.OptionClearOnFinish())
	}
	_ = p.bar.Set64(min(done, total))
}

func (p *progress) clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}
