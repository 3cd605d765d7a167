package main

import (
	"fmt"
	"os/user"
	"strconv"

	"github.com/urfave/cli/v2"

	"example.com/tablefs/fs"
	"example.com/tablefs/internal/access"
)

var (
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
