package main

import (
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/urfave/cli/v2"

	"example.com/tablefs/table/engine"
	"example.com/tablefs/table/upkeep"
)

var backupCommand = &cli.Command{
	Name:      "backup",
	Usage:     "make DEST a verified copy of a store that may be in use, or bring that copy up to date",
	ArgsUsage: "STORE DEST",
	Flags:     []cli.Flag{memoryFlag},
	Before:    checkArguments,
	Action: func(c *cli.Context) error {
		return withStore(c, c.Args().First(), engine.Options{ReadOnly: true}, func(store *engine.Store) error {
			done, err := upkeep.Backup(c.Context, store, c.Args().Get(1))
			if err == nil {
				_, err = fmt.Fprintln(c.App.Writer, describeBackup(done))
			}
			return err
		})
	},
}

func describeBackup(b upkeep.BackedUp) string {
	summary := fmt.Sprintf("backed up %s with %s; copied %s, removed %s", english.Plural(int(b.Tables), "table", ""),
		english.Plural(int(b.Rows), "row", ""), humanize.IBytes(uint64(b.CopiedBytes)), english.Plural(int(b.RemovedFiles), "old file", ""))
	if b.PinnedFiles > 0 {
		summary += fmt.Sprintf("; kept %s for open readers of the backup", english.Plural(int(b.PinnedFiles), "old file", ""))
	}
	return summary
}
