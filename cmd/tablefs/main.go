package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/urfave/cli/v2"

	"example.com/tablefs/format"
	"example.com/tablefs/segment/journal"
)

func main() {
	if filepath.Base(os.Args[0]) == helperName {
		os.Exit(runHelper(os.Args[1:]))
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal asks for a clean stop; a second one then kills.
	context.AfterFunc(ctx, stop)
	app := newApp()
	if err := app.RunContext(ctx, flagsFirst(app, os.Args)); err != nil {
		os.Exit(report(err))
	}
}

func newApp() *cli.App {
	app := &cli.App{
		Name:     "tablefs",
		Usage:    "columnar tables as directories: drop a CSV in, read a query out",
		Version:  version(),
		Commands: []*cli.Command{mountCommand, unmountCommand, loadCommand, catCommand, sqlCommand, publishCommand, statusCommand, checkCommand, backupCommand, cleanCommand, inspectCommand, generateCommand},
		Action: func(c *cli.Context) error {
			if c.Args().Present() {
				return usageError(fmt.Sprintf("there is no command %q; run `tablefs help` for the list", c.Args().First()))
			}
			return cli.ShowAppHelp(c)
		},
		OnUsageError:   badFlag,
		ExitErrHandler: func(*cli.Context, error) {},
	}
	for _, command := range app.Commands {
		// A store or a file may be named "help" or "h".
		command.HideHelpCommand, command.OnUsageError = true, badFlag
	}
	return app
}

// errReported is a failure whose message has been printed already.
var errReported = errors.New("failed")

// report prints a failure and returns the exit status: 2 for a command that was
// typed wrongly, otherwise 1.
func report(err error) int {
	if errors.Is(err, context.Canceled) {
		err = errors.New("interrupted")
	}
	if !errors.Is(err, errReported) {
		fmt.Fprintln(os.Stderr, "tablefs:", err)
	}
	if errors.As(err, new(usageError)) {
		return 2
	}
	return 1
}

// release is the version that the Go toolchain took from the git tag. Between
// tags it names the commit.
func release() string {
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version[1:]
	}
	return "0.0.0-unknown" // built without the repository
}

func version() string {
	return fmt.Sprintf("%s (store format %d, data file format %d, %s)", release(), journal.Version, format.Version, runtime.Version())
}
