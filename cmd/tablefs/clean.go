package main

import (
	"errors"
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/urfave/cli/v2"

	"example.com/tablefs/segment/manifest"
	"example.com/tablefs/segment/reclaim"
	"example.com/tablefs/table/engine"
	"example.com/tablefs/table/upkeep"
)

var cleanCommand = &cli.Command{
	Name:      "clean",
	Usage:     "expire rows, and delete what no retained version or reader needs, and the waiting and rejected files that were removed over 30 days ago",
	ArgsUsage: "STORE",
	Flags: []cli.Flag{
		&cli.BoolFlag{Name: "now", Usage: "delete every removed file, however recent; this cannot be undone"},
		memoryFlag,
	},
	Before: checkArguments,
	Action: clean,
}

func clean(c *cli.Context) error {
	retention := manifest.Retention
	if c.Bool("now") {
		retention = 0
	}
	return withStore(c, c.Args().First(), engine.Options{}, func(store *engine.Store) error {
		cleaned, err := upkeep.Clean(c.Context, store, retention)
		_, printErr := fmt.Fprintln(c.App.Writer, describeCleaned(cleaned))
		return errors.Join(err, printErr)
	})
}

func describeCleaned(c reclaim.Cleaned) string {
	summary := "deleted " + sized(c.Files, "removed file", c.Bytes)
	if c.IndexFiles > 0 {
		summary += " and " + sized(c.IndexFiles, "unused index file", c.IndexBytes)
	}
	if c.DataFiles > 0 {
		summary += " and " + sized(c.DataFiles, "old file", c.DataBytes)
	}
	if c.Tables > 0 {
		summary += " and " + english.Plural(int(c.Tables), "dropped table", "")
	}
	if c.PinnedFiles > 0 {
		summary += "; kept " + sized(c.PinnedFiles, "old file", c.PinnedBytes) + " for open readers"
	}
	if c.FilesLeft > 0 {
		summary += "; kept " + sized(c.FilesLeft, "removed file", c.BytesLeft) + " from the last 30 days, which --now deletes"
	}
	return summary
}

func sized(count int64, noun string, bytes int64) string {
	return fmt.Sprintf("%s (%s)", english.Plural(int(count), noun, ""), humanize.IBytes(uint64(bytes)))
}
