package main

import (
	"fmt"
	"math"

	"github.com/dustin/go-humanize"
	"github.com/urfave/cli/v2"

	"example.com/tablefs/internal/job"
)

var (
	queryTimeoutFlag = &cli.StringFlag{
		Name: "query-timeout", Usage: "end a query that has worked for `TIME`, or none for 0; by default, those of other users after 10 minutes",
	}
	scratchFlag = &cli.StringFlag{Name: "scratch", Usage: "let queries keep at most `SIZE` on the disk together; by default, half of the free space"}
)

func queryLimits(c *cli.Context) (limits job.Limits, err error) {
	if c.IsSet(queryTimeoutFlag.Name) {
		timeout, err := durationFlag(c, queryTimeoutFlag.Name)
		if limits.Timeout = &timeout; err != nil {
			return limits, err
		}
	}
	if text := c.String(scratchFlag.Name); c.IsSet(scratchFlag.Name) {
		size, err := humanize.ParseBytes(text)
		if limits.Scratch = new(int64(size)); err != nil || size > math.MaxInt64 {
			return limits, usageError(fmt.Sprintf("--scratch %q is not a size; write it like 20GiB", text))
		}
	}
	return limits, nil
}
