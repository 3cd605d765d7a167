package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"example.com/tablefs/internal/duration"
	"example.com/tablefs/table/engine"
)

// usageError is a command that was typed wrongly.
type usageError string

func (e usageError) Error() string { return string(e) }

func badFlag(c *cli.Context, err error, _ bool) error {
	return usageError(fmt.Sprintf("%v; see `%s --help`", err, c.Command.HelpName))
}

// checkArguments holds a command to its ArgsUsage, in which each word is one
// argument, one in brackets may be left out, and a final "..." allows more.
func checkArguments(c *cli.Context) error {
	usage := c.Command.ArgsUsage
	want := len(strings.Fields(usage))
	fits := c.NArg() <= want && c.NArg() >= want-strings.Count(usage, "[") || c.NArg() > want && strings.HasSuffix(usage, "...")
	if !fits || slices.Contains(c.Args().Slice(), "") {
		return usageError(fmt.Sprintf("usage: %s %s", c.Command.HelpName, usage))
	}
	return nil
}

// flagsFirst moves a subcommand's flags ahead of its other arguments, since the
// parser stops at the first of those and people type flags last.
func flagsFirst(app *cli.App, args []string) []string {
	if len(args) < 2 || app.Command(args[1]) == nil {
		return args
	}
	command := app.Command(args[1])
	flags := slices.Clone(args[:2])
	var others []string
	for rest := args[2:]; len(rest) > 0; {
		taken := 1
		switch arg := rest[0]; {
		case arg == "--":
			others, taken = append(others, rest[1:]...), len(rest)
		case arg == "--help" || arg == "-h":
			return append(flags[:2], arg) // other arguments would be taken for help topics
		case len(arg) < 2 || arg[0] != '-' || strings.HasPrefix(arg, "-- "): // the last starts a SQL comment
			others = append(others, arg)
		case !takesValue(command, strings.TrimLeft(arg, "-")):
			flags = append(flags, arg)
		case len(rest) == 1:
			return append(flags, arg) // for the parser to say that its value is missing
		default:
			flags, taken = append(flags, rest[:2]...), 2
		}
		rest = rest[taken:]
	}
	return slices.Concat(flags, []string{"--"}, others)
}

func takesValue(command *cli.Command, name string) bool {
	return slices.ContainsFunc(command.Flags, func(flag cli.Flag) bool {
		described, ok := flag.(cli.DocGenerationFlag)
		return ok && described.TakesValue() && slices.Contains(flag.Names(), name)
	})
}

// withStore opens a store under the command's memory limit, uses it and closes it.
func withStore(c *cli.Context, dir string, options engine.Options, use func(*engine.Store) error) error {
	limit, err := parseMemory(c.String(memoryFlag.Name))
	if err != nil {
		return err
	}
	limitProcess(limit)
	options.Memory = limit
	store, err := engine.Open(c.Context, dir, options)
	if err != nil {
		return err
	}
	return errors.Join(use(store), store.Close())
}

// durationFlag reads a length of time as a property has it, or else like 1h30m.
func durationFlag(c *cli.Context, name string) (time.Duration, error) {
	length, err := duration.Parse(name, c.String(name))
	if err != nil {
		length, err = time.ParseDuration(c.String(name))
	}
	if err != nil || length < 0 {
		return 0, usageError(fmt.Sprintf("--%s %q is not a length of time; write it like 90s, 12h, '7 days' or 0", name, c.String(name)))
	}
	return length, nil
}
