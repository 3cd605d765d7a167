package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"slices"
	"strconv"
	"syscall"

	"github.com/urfave/cli/v2"
	"golang.org/x/sys/unix"
)

const (
	// helperName is the name under which mount(8) runs this program for the type tablefs.
	helperName = "mount.tablefs"
	// helperPath is for finding fusermount3: mount(8) removes PATH.
	helperPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
	// Exit statuses, as mount(8) defines them.
	helperMisused = 1
	helperFailed  = 32
)

var helperCommand = &cli.Command{
	Name:      helperName,
	Usage:     "mount a tablefs store from fstab or with mount -t tablefs",
	ArgsUsage: "STORE MOUNTPOINT",
	Flags: []cli.Flag{
		&cli.StringFlag{Name: "o", Usage: "mount with these `OPTIONS`, separated by commas"},
		&cli.BoolFlag{Name: "s", Usage: "ignore unknown options"},
		&cli.BoolFlag{Name: "f", Usage: "check the names of the options and mount nothing"},
		&cli.BoolFlag{Name: "v", Usage: "print the command that mounts"},
		&cli.BoolFlag{Name: "n", Usage: "has no effect: the kernel keeps the list of mounts"},
		&cli.StringFlag{Name: "t", Usage: "has no effect: `TYPE` is always tablefs"},
	},
	UseShortOptionHandling: true,
	HideHelpCommand:        true,
	OnUsageError:           badFlag,
	Before:                 checkArguments,
	Action:                 mountForHelper,
}

// runHelper is the whole program under helperName. It returns the exit status.
func runHelper(args []string) int {
	app := &cli.App{Name: helperName, Commands: []*cli.Command{helperCommand}, ExitErrHandler: func(*cli.Context, error) {}}
	app.Setup()
	helperCommand.HelpName = helperName // Setup put the name of the app in front
	err := app.Run(flagsFirst(app, slices.Concat([]string{helperName, helperName}, args)))
	if err == nil {
		return 0
	}
	report(err)
	if errors.As(err, new(usageError)) {
		return helperMisused
	}
	return helperFailed
}

// mountForHelper runs `tablefs mount` as the user whom the options name.
func mountForHelper(c *cli.Context) error {
	options, err := parseFstabOptions(c.String("o"), c.Bool("s"))
	if err != nil {
		return err
	}
	credential, err := options.credential(c.Args().First())
	if err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	command := exec.Command(self, slices.Concat([]string{mountCommand.Name}, options.arguments(), []string{"--"}, c.Args().Slice())...)
	command.Stdout, command.Stderr = os.Stdout, os.Stderr
	command.SysProcAttr = &syscall.SysProcAttr{Credential: credential}
	if credential != nil && holdsNetAdmin() {
		command.SysProcAttr.AmbientCaps = []uintptr{unix.CAP_NET_ADMIN}
	}
	command.Env = append([]string{"PATH=" + helperPath}, os.Environ()...) // the last of a name wins
	if c.Bool("v") {
		fmt.Printf("%s: %q\n", helperName, command.Args)
	}
	if c.Bool("f") {
		return nil
	}
	if err = command.Run(); command.ProcessState != nil && command.ProcessState.ExitCode() > 0 {
		return errReported
	}
	return err
}

// credential is whom the daemon runs as, or nil for the caller.
func (o fstabOptions) credential(store string) (*syscall.Credential, error) {
	if o.setuid == "" {
		return nil, o.checkOwner(store)
	}
	account, err := user.Lookup(o.setuid)
	if err != nil {
		account, err = user.LookupId(o.setuid)
	}
	if err != nil {
		return nil, usageError(fmt.Sprintf("setuid=%q is not a user in /etc/passwd; give a name or a number from there", o.setuid))
	}
	if account.Uid == strconv.Itoa(os.Geteuid()) {
		return nil, nil
	} else if os.Geteuid() != 0 {
		return nil, usageError(fmt.Sprintf("only root can mount as another user; leave out setuid=%q", o.setuid))
	}
	groups, err := account.GroupIds()
	if err != nil {
		return nil, err
	}
	var ids []uint32
	for _, text := range append([]string{account.Uid, account.Gid}, groups...) {
		id, err := strconv.ParseUint(text, 10, 32)
		if err != nil {
			return nil, fmt.Errorf("cannot run as %q: %w", o.setuid, err)
		}
		ids = append(ids, uint32(id))
	}
	return &syscall.Credential{Uid: ids[0], Gid: ids[1], Groups: ids[2:]}, nil
}

// checkOwner keeps root from filling a user's store with files that the user cannot read.
func (o fstabOptions) checkOwner(store string) error {
	var status syscall.Stat_t
	if os.Geteuid() != 0 || o.readOnly || syscall.Stat(store, &status) != nil || status.Uid == 0 {
		return nil
	}
	return usageError(fmt.Sprintf("%q belongs to user %d, who could not read what root writes there; add the option setuid=%[2]d, or ro", store, status.Uid))
}
