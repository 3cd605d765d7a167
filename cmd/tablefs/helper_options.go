package main

import (
	"fmt"
	"os/user"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

// idleOptions are meant for mount(8) or systemd, or govern what a mount never
// has: devices, programs and access times.
var idleOptions = []string{
	"defaults", "auto", "noauto", "nofail", "_netdev", "comment", "user", "users", "nouser", "async",
	"dev", "nodev", "suid", "nosuid", "exec", "noexec",
	"atime", "noatime", "diratime", "nodiratime", "relatime", "norelatime", "strictatime", "lazytime", "nolazytime",
}

// fstabOptions is what the fourth field of a line in fstab asks for.
type fstabOptions struct {
	flags    []string
	readOnly bool
	setuid   string
}

// fstabFlags are the flags of `tablefs mount` that are options under the same name.
func fstabFlags() []cli.Flag {
	return slices.DeleteFunc(mountCommand.VisibleFlags(), func(flag cli.Flag) bool {
		return slices.Contains([]string{"foreground", "help", replaceFlag.Name, readOnlyFlag.Name}, flag.Names()[0])
	})
}

func parseFstabOptions(list string, sloppy bool) (fstabOptions, error) {
	var options fstabOptions
	quoted := false
	for _, option := range strings.FieldsFunc(list, func(r rune) bool {
		quoted = quoted != (r == '"')
		return r == ',' && !quoted
	}) {
		if err := options.add(option, sloppy); err != nil {
			return options, err
		}
	}
	if quoted {
		return options, usageError(fmt.Sprintf("the options %q lack a closing quote", list))
	}
	return options, nil
}

func (o *fstabOptions) add(option string, sloppy bool) error {
	name, value, hasValue := strings.Cut(option, "=")
	value = strings.Trim(value, `"`)
	isFlag := slices.ContainsFunc(fstabFlags(), func(flag cli.Flag) bool { return flag.Names()[0] == name })
	switch {
	case option == "ro" || option == "rw":
		o.readOnly = option == "ro"
	case value == "" && (name == "setuid" || isFlag && takesValue(mountCommand, name)):
		return usageError(fmt.Sprintf("the option %s needs a value; write %[1]s=VALUE", name))
	case name == "setuid":
		o.setuid = value
	case isFlag && hasValue:
		o.flags = append(o.flags, "--"+name+"="+value)
	case isFlag:
		o.flags = append(o.flags, "--"+name)
	case name == "user" && hasValue && !isCaller(value): // mount(8) adds the caller's name
		return usageError(fmt.Sprintf("%q does not choose whom the mount runs as; write setuid=USER", option))
	case name == "remount":
		return usageError("a store cannot be remounted; unmount it and mount it again, or run `tablefs mount --replace`")
	case !sloppy && !slices.Contains(idleOptions, name) && !strings.HasPrefix(strings.ToLower(name), "x-"):
		return usageError(fmt.Sprintf("there is no mount option %q; see `man %s`", option, helperName))
	}
	return nil
}

func isCaller(name string) bool {
	caller, err := user.Current()
	return err == nil && caller.Username == name
}

// arguments spells the options as flags of `tablefs mount`.
func (o fstabOptions) arguments() []string {
	if o.readOnly {
		return append(slices.Clone(o.flags), "--"+readOnlyFlag.Name)
	}
	return o.flags
}
