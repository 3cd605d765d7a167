package main

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/urfave/cli/v2"

	"example.com/tablefs/table/engine"
	"example.com/tablefs/table/publish"
	"example.com/tablefs/table/upkeep"
)

var publishCommand = &cli.Command{
	Name:      "publish",
	Usage:     "keep a Delta Lake copy of a table, in a directory or at s3://BUCKET/PREFIX, for Trino, Spark and other engines",
	ArgsUsage: "STORE TABLE URL",
	Flags: []cli.Flag{
		&cli.BoolFlag{Name: "follow", Usage: "keep running, and publish each change"},
		&cli.DurationFlag{Name: "interval", Usage: "with --follow, wait at least `TIME` between publishes", Value: publish.DefaultInterval},
		&cli.StringFlag{Name: "retain", Usage: "delete replaced files after `TIME`, such as 12h or 7d; 0 deletes them now, and fails queries that are reading them", Value: "7d"},
		&cli.StringFlag{Name: "file-size", Usage: "write data files of up to about `SIZE`", Value: humanize.IBytes(publish.DefaultFileBytes)},
		&cli.BoolFlag{Name: "rewind", Usage: "let a store that was restored from a backup replace the copy's newer rows"},
		memoryFlag,
	},
	Before: checkArguments,
	Action: publishTable,
}

func publishOptions(c *cli.Context) (publish.Options, error) {
	options := publish.Options{Interval: c.Duration("interval"), Rewind: c.Bool("rewind")}
	if options.Interval <= 0 || c.IsSet("interval") && !c.Bool("follow") {
		return options, usageError("--interval needs --follow and a time above 0, such as 30s")
	}
	size, err := humanize.ParseBytes(c.String("file-size"))
	if options.FileBytes = int64(size); err != nil || size < 1<<10 || size > 4<<30 {
		return options, usageError(fmt.Sprintf("--file-size %q is not a size from 1KiB to 4GiB; write it like 256MiB", c.String("file-size")))
	}
	if options.Retain, err = durationFlag(c, "retain"); err != nil {
		return options, err
	}
	if strings.HasSuffix(c.String("retain"), "m") {
		return options, usageError(fmt.Sprintf("--retain %q could be minutes or months; spell the unit out", c.String("retain")))
	}
	if options.Retain == 0 {
		options.Retain = -1
	}
	return options, nil
}

func publishTable(c *cli.Context) error {
	options, err := publishOptions(c)
	if err != nil {
		return err
	}
	return withStore(c, c.Args().First(), engine.Options{ReadOnly: true}, func(store *engine.Store) error {
		t, err := store.Table(c.Args().Get(1))
		if err != nil {
			return err
		}
		if c.Bool("follow") {
			return keepPublished(c, t, options)
		}
		published, err := upkeep.Publish(c.Context, t, c.Args().Get(2), options)
		if err == nil {
			_, err = fmt.Fprintln(c.App.Writer, describePublished(published))
		}
		return err
	})
}

// keepPublished takes a signal for the way to end, and goes on if its output is lost.
func keepPublished(c *cli.Context, t *engine.Table, options publish.Options) error {
	first := true
	err := upkeep.KeepPublished(c.Context, t, c.Args().Get(2), options, func(published publish.Result, err error) {
		if err != nil {
			_, _ = fmt.Fprintf(c.App.ErrWriter, "tablefs: warning: %v; will try again\n", err)
		} else if first || published.Committed || published.FilesDeleted > 0 {
			_, _ = fmt.Fprintln(c.App.Writer, describePublished(published))
		}
		first = false
	})
	if c.Err() != nil {
		return nil
	}
	return err
}

func describePublished(p publish.Result) string {
	summary := fmt.Sprintf("version %d is already published, as Delta version %d", p.Version, p.DeltaVersion)
	if p.Committed {
		summary = fmt.Sprintf("published version %d as Delta version %d: wrote %s in %s", p.Version, p.DeltaVersion,
			english.Plural(int(p.RowsWritten), "row", ""), sized(p.FilesWritten, "file", p.BytesWritten))
	}
	if p.FilesRemoved > 0 {
		summary += ", in place of " + english.Plural(int(p.FilesRemoved), "file", "")
	}
	if p.FilesDeleted > 0 {
		summary += "; deleted " + english.Plural(int(p.FilesDeleted), "old file", "")
	}
	return summary
}
