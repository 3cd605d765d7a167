package disk

import (
	"errors"
	"io/fs"
	"path/filepath"
	"regexp"
	"sync"

	"example.com/tablefs/internal/fault"
)

// remoteStart matches how a URL, [user@]host:path and a Windows share begin.
var remoteStart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(([^/:\s]+@)?(\w[\w.+-]*|\[[^/\]]+\]):|\\\\)`)
})

// AbsPath makes a path that a user gave absolute. It refuses what was meant for
// another machine, and repeats only the start of that, since a URL may hold a password.
func AbsPath(path string) (string, error) {
	if start := remoteStart().FindString(path); start != "" {
		return "", fault.Invalid.Errorf("a path that starts with %q looks like a URL or host:path, which cannot be used here; "+
			"for a local directory of that name, write ./%s... instead", start, start)
	}
	return filepath.Abs(path)
}

// RealPath is an AbsPath without symbolic links, of which the end need not exist.
func RealPath(path string) (string, error) {
	path, err := AbsPath(path)
	if err != nil {
		return "", err
	}
	resolved, err := filepath.EvalSymlinks(path)
	if errors.Is(err, fs.ErrNotExist) {
		parent, err := RealPath(filepath.Dir(path))
		return filepath.Join(parent, filepath.Base(path)), err
	}
	return resolved, err
}

// Contains reports whether a path is dir or lies inside it, going by their names.
func Contains(dir, path string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}
