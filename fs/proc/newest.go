package proc

import (
	"bytes"
	"os"
	"strconv"
	"sync"
)

var lastID = sync.OnceValues(func() (*os.File, error) { return os.Open("/proc/sys/kernel/ns_last_pid") })

// Newest returns the thread that was started last, or 0 if that is not known.
func Newest() ID {
	file, err := lastID()
	if err != nil {
		return 0
	}
	var text [16]byte
	n, _ := file.ReadAt(text[:], 0) // always short
	id, _ := strconv.ParseUint(string(bytes.TrimSpace(text[:n])), 10, 32)
	return ID(id)
}
