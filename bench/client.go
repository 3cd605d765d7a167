package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"
	"time"
)

// readBuffer is as large as cat's.
var readBuffer = make([]byte, 128<<10)

// readResult times what most programs do with a file: open, fstat, read to the end, close.
func readResult(path string, out io.Writer) (timing, error) {
	start := time.Now()
	// os.Open would also register the file with Go's poller, a request that other programs do not make.
	descriptor, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return timing{}, &os.PathError{Op: "open", Path: path, Err: err}
	}
	file := os.NewFile(uintptr(descriptor), path)
	firstByte, err := copyWhole(file, out)
	err = errors.Join(err, file.Close())
	return timing{Elapsed: time.Since(start), FirstByte: firstByte.Sub(start)}, err
}

func copyWhole(file *os.File, out io.Writer) (firstByte time.Time, err error) {
	info, err := file.Stat()
	if err != nil {
		return firstByte, err
	}
	var total int64
	for {
		n, err := file.Read(readBuffer)
		if total == 0 {
			firstByte = time.Now()
		}
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return firstByte, err
		}
		total += int64(n)
		if _, err := out.Write(readBuffer[:n]); err != nil {
			return firstByte, err
		}
	}
	if total != info.Size() {
		return firstByte, fmt.Errorf("%s: fstat gave %d bytes but %d were read", file.Name(), info.Size(), total)
	}
	return firstByte, nil
}
