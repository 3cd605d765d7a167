package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"syscall"
	"time"
)

// A readBuffer is as large as cat's.
type readBuffer [128 << 10]byte

var readBuffers = sync.Pool{New: func() any { return new(readBuffer) }}

// readResult times what most programs do with a file: open, fstat, read to the end, close.
func readResult(path string, out io.Writer) (timing, error) {
	buffer := readBuffers.Get().(*readBuffer)
	defer readBuffers.Put(buffer)
	start := time.Now()
	// os.Open would also register the file with Go's poller, a request that other programs do not make.
	descriptor, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return timing{}, &os.PathError{Op: "open", Path: path, Err: err}
	}
	file := os.NewFile(uintptr(descriptor), path)
	firstByte, err := copyWhole(file, out, buffer[:])
	err = errors.Join(err, file.Close())
	return timing{Elapsed: time.Since(start), FirstByte: firstByte.Sub(start)}, err
}

func copyWhole(file *os.File, out io.Writer, buffer []byte) (firstByte time.Time, err error) {
	info, err := file.Stat()
	if err != nil {
		return firstByte, err
	}
	var total int64
	for {
		n, err := file.Read(buffer)
		if total == 0 {
			firstByte = time.Now()
		}
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return firstByte, err
		}
		total += int64(n)
		if _, err := out.Write(buffer[:n]); err != nil {
			return firstByte, err
		}
	}
	if total != info.Size() {
		return firstByte, fmt.Errorf("%s: fstat gave %d bytes but %d were read", file.Name(), info.Size(), total)
	}
	return firstByte, nil
}
