package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/user"
	"runtime"
	"strconv"
	"time"

	"github.com/urfave/cli/v2"

	"example.com/tablefs/fs"
	"example.com/tablefs/fs/proc"
	"example.com/tablefs/internal/access"
	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/event"
	"example.com/tablefs/internal/job"
	"example.com/tablefs/internal/work"
	"example.com/tablefs/table/engine"
	"example.com/tablefs/table/upkeep"
	"example.com/tablefs/views"
)

// spareThreads are for FUSE requests, so that they never queue behind the
// workers that fill every core.
const spareThreads = 4

var mountCommand = &cli.Command{
	Name:      "mount",
	Usage:     "mount a store, creating it and the mount point if they are missing",
	ArgsUsage: "STORE MOUNTPOINT",
	Flags: []cli.Flag{
		&cli.BoolFlag{Name: "foreground", Aliases: []string{"f"}, Usage: "serve until unmounted instead of returning once ready"},
		replaceFlag, memoryFlag, readOnlyFlag, readersFlag, writersFlag, exactSizeFlag, queryTimeoutFlag, scratchFlag, logLevelFlag, logFormatFlag,
		&cli.BoolFlag{Name: daemonFlag, Hidden: true},
	},
	Before: checkArguments,
	Action: mount,
}

func mount(c *cli.Context) error {
	limit, err := parseMemory(c.String(memoryFlag.Name))
	if err != nil {
		return err
	}
	options, err := mountOptions(c)
	if err != nil {
		return err
	}
	options.Memory = limit
	limits, err := queryLimits(c)
	if err != nil {
		return err
	}
	output := new(logOutput)
	handler, err := logHandler(c, output)
	if err != nil {
		return err
	}
	if err := fs.Available(); err != nil {
		return err
	}
	if !c.Bool("foreground") && !c.Bool(daemonFlag) {
		return startDaemon(c.App)
	}
	processes := proc.Open(len(options.Grants) > 0)
	defer processes.Close()
	if err := dropNetAdmin(); err != nil {
		return err
	}
	options.Processes = processes
	at, err := fs.Claim(c.Args().Get(1), c.Bool(replaceFlag.Name))
	if err != nil {
		return err
	}
	startReporting(handler)
	return errors.Join(serve(c, at, options, limits, output), at.Close())
}

func serve(c *cli.Context, at *fs.MountPoint, options fs.Options, limits job.Limits, output *logOutput) error {
	dir, err := disk.RealPath(c.Args().Get(0))
	if err != nil {
		return fmt.Errorf("cannot open the store: %w", err)
	}
	// A daemon that reached its store through its own mount would wait for itself.
	if disk.Contains(at.Path(), dir) || disk.Contains(dir, at.Path()) {
		return usageError("the store and the mount point must be separate directories, neither inside the other")
	}
	notices := &blindNotices{store: dir}
	defer notices.close()
	options.Source, options.Blind = dir, notices.post
	var mounted time.Time
	err = withStore(c, dir, engine.Options{Create: true, ReadOnly: options.ReadOnly, Limits: limits}, func(store *engine.Store) error {
		runtime.GOMAXPROCS(work.Cores() + spareThreads)
		defer inBackground(c.Context, restWhenIdle(store))()
		inCharge, retire := context.WithCancel(c.Context)
		defer retire()
		for _, standing := range []func(context.Context, *engine.Store){followViews, upkeep.KeepCompact, upkeep.KeepClean, upkeep.WatchFeeds} {
			defer inBackground(inCharge, func(ctx context.Context) { standing(ctx, store) })()
		}
		manager := newSupervisor(at, !c.Bool(daemonFlag))
		defer manager.stopping()
		options.Supervisor, options.Replaced = manager.socket, func(pid int) {
			retire()
			manager.replacedBy(pid)
			event.Log(slog.LevelInfo, "replaced", slog.String("at", at.Path()), slog.Int("by", pid))
		}
		return fs.Serve(c.Context, views.New(store), at, options, func() error {
			if c.Bool(daemonFlag) {
				if err := detach(output, dir, options.ReadOnly, manager.log); err != nil {
					return err
				}
			}
			manager.ready(c.Context)
			mounted = time.Now()
			event.Log(slog.LevelInfo, "mount", slog.String("store", dir), slog.String("at", at.Path()),
				slog.Bool("read_only", options.ReadOnly), slog.String("version", release()), slog.Int("pid", os.Getpid()))
			return nil
		})
	})
	if !mounted.IsZero() {
		event.Log(slog.LevelInfo, "unmount", slog.String("at", at.Path()), event.Seconds(time.Since(mounted)), event.Error(err))
	}
	return err
}

func followViews(ctx context.Context, store *engine.Store) { store.FollowViews(ctx) }

var unmountCommand = &cli.Command{
	Name:      "unmount",
	Aliases:   []string{"umount"},
	Usage:     "unmount a store and wait until its daemon has finished",
	ArgsUsage: "MOUNTPOINT",
	Before:    checkArguments,
	Action:    func(c *cli.Context) error { return fs.Unmount(c.Args().First()) },
}

var (
	replaceFlag   = &cli.BoolFlag{Name: "replace", Usage: "take the mount over from the tablefs that serves it, which finishes its open files and exits"}
	readOnlyFlag  = &cli.BoolFlag{Name: "read-only", Usage: "change nothing in the store, which must exist"}
	readersFlag   = &cli.StringFlag{Name: "readers", Usage: "let the members of `GROUP` query"}
	writersFlag   = &cli.StringFlag{Name: "writers", Usage: "let the members of `GROUP` drop into incoming/ and read why their own files were refused"}
	exactSizeFlag = &cli.BoolFlag{Name: "exact-size", Usage: "measure each result before it opens, for 32-bit programs"}
)

func mountOptions(c *cli.Context) (fs.Options, error) {
	options := fs.Options{ReadOnly: c.Bool(readOnlyFlag.Name), ExactSize: c.Bool(exactSizeFlag.Name), Grants: access.Grants{}}
	if options.ReadOnly && c.IsSet(writersFlag.Name) {
		return options, usageError("--writers cannot drop into a --read-only mount; leave one of them out")
	}
	for flag, role := range map[string]access.Role{readersFlag.Name: access.Reader, writersFlag.Name: access.Writer} {
		if !c.IsSet(flag) {
			continue
		}
		group, err := groupID(c.String(flag))
		if err != nil {
			return options, usageError(fmt.Sprintf("--%s %q is not a group; give its name or its number", flag, c.String(flag)))
		}
		options.Grants[group] |= role
	}
	return options, nil
}

func groupID(name string) (uint32, error) {
	if group, err := user.LookupGroup(name); err == nil {
		name = group.Gid
	}
	id, err := strconv.ParseUint(name, 10, 32)
	return uint32(id), err
}
