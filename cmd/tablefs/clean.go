package main

import (
	"errors"
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/urfave/cli/v2"

	"example.com/tablefs/segment"
	"example.com/tablefs/table"
)

var cleanCommand = &cli.Command{
	Name:      "clean",
	Usage:     "free space by deleting dropped indexes, and the waiting and rejected files that were removed over 30 days ago",
	ArgsUsage: "STORE",
	Flags: []cli.Flag{
		&cli.BoolFlag{Name: "now", Usage: "delete every removed file, however recent; this cannot be undone"},
		memoryFlag,
	},
	Before: checkArguments,
	Action: clean,
}

func clean(c *cli.Context) error {
	retention := segment.Retention
	if c.Bool("now") {
		retention = 0
	}
	return withStore(c, c.Args().First(), table.Options{}, func(store *table.Store) error {
		cleaned, err := store.Clean(c.Context, retention)
		summary := "deleted " + removedFiles(cleaned.Files, cleaned.Bytes)
		if cleaned.IndexFiles > 0 {
			summary += fmt.Sprintf(" and %s (%s)", english.Plural(int(cleaned.IndexFiles), "unused index file", ""), humanize.IBytes(uint64(cleaned.IndexBytes)))
		}
		if cleaned.FilesLeft > 0 {
			summary += "; kept " + removedFiles(cleaned.FilesLeft, cleaned.BytesLeft) + " from the last 30 days, which --now deletes"
		}
		_, printErr := fmt.Fprintln(c.App.Writer, summary)
		return errors.Join(err, printErr)
	})
}

func removedFiles(files, bytes int64) string {
	return fmt.Sprintf("%s (%s)", english.Plural(int(files), "removed file", ""), humanize.IBytes(uint64(bytes)))
}
