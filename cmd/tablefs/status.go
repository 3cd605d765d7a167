package main

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/table/engine"
	"example.com/tablefs/table/upkeep"
)

var statusCommand = &cli.Command{
	Name:      "status",
	Usage:     "list rejected files, long-waiting files, late feeds and low space, and fail if there are any; silent otherwise, for cron",
	ArgsUsage: "STORE",
	Flags: []cli.Flag{
		&cli.StringFlag{Name: "max-wait", Value: "1h", Usage: "report a file that has waited for a rename longer than `DURATION`"},
		&cli.Float64Flag{Name: "min-free", Value: 5, Usage: "report a disk with less than `PERCENT` free"},
		&cli.BoolFlag{Name: "no-notes", Usage: "leave out the notes on what a mount cannot see, which are no failure"},
		memoryFlag,
	},
	Before: checkArguments,
	Action: status,
}

func status(c *cli.Context) error {
	patience, err := durationFlag(c, "max-wait")
	if err != nil {
		return err
	}
	// A table whose writer died has its interrupted files rejected only by a process that can write.
	return withStore(c, c.Args().First(), engine.Options{}, func(store *engine.Store) error {
		problems, err := upkeep.Problems(store, upkeep.Tolerance{Wait: patience, FreePercent: c.Float64("min-free")})
		var notes []string
		if err == nil && !c.Bool("no-notes") {
			notes, err = postedNotices(c.Args().First())
		}
		if err != nil {
			return err
		}
		for _, line := range append(problems, notes...) {
			if _, err := fmt.Fprintln(c.App.Writer, fault.OneLine(line)); err != nil {
				return err
			}
		}
		if len(problems) == 0 {
			return nil
		}
		return errReported
	})
}
