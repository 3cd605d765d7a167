package main

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"

	"example.com/tablefs/format"
	"example.com/tablefs/segment/journal"
)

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
