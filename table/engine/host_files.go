package engine

import (
	"fmt"
	"io"
	"os"
	"path/filepath"

	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/scratch"
	"example.com/tablefs/segment"
	"example.com/tablefs/table/drop"
)

// hostFiles holds the inputs of one load, however many they are.
type hostFiles struct {
	disk.OS
	store  *segment.Store
	pool   *disk.Pool
	found  map[string]os.FileInfo
	files  []drop.File
	copies []*scratch.Stream
}

func newHostFiles(store *segment.Store) *hostFiles {
	h := &hostFiles{store: store, found: map[string]os.FileInfo{}}
	h.pool = disk.NewPool(h, disk.Descriptors()/8)
	return h
}

func (h *hostFiles) open(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer disk.Release(file)
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return h.copy(filepath.Base(path), file)
	}
	h.found[path] = info
	content, err := h.pool.Open(path, disk.Read)
	h.files = append(h.files, drop.File{Name: filepath.Base(path), Content: content, Size: info.Size()})
	return err
}

// Open serves the pool, which may come back to a name that has since gone to another file.
func (h *hostFiles) Open(path string, mode disk.Mode) (disk.File, error) {
	file, err := h.OS.Open(path, mode)
	if err != nil {
		return nil, err
	}
	if now, err := os.Stat(path); err != nil || !os.SameFile(now, h.found[path]) {
		disk.Release(file)
		return nil, fault.Busy.Errorf("%s was replaced while it was being loaded; try again", path)
	}
	return file, nil
}

// copy saves a stream in a scratch file, because a load may read its input twice.
func (h *hostFiles) copy(name string, content io.Reader) error {
	copied := scratch.NewStream(h.store.Scratch, nil, scratch.ForScans)
	h.copies = append(h.copies, copied)
	size, err := io.Copy(copied, content)
	if err != nil {
		return fmt.Errorf("cannot read %q: %w", name, err)
	}
	h.files = append(h.files, drop.File{Name: name, Content: copied, Size: size})
	return nil
}

func (h *hostFiles) close() {
	h.pool.Close()
	for _, copied := range h.copies {
		copied.Close()
	}
}
