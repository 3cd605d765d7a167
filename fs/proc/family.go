package proc

import (
	"bytes"
	"errors"
	"slices"
	"strconv"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

const (
	// maxAncestors ends the walk up a process tree that changes under it.
	maxAncestors = 64
	// maxThreadDistance bounds the search for the process of a hidden thread.
	maxThreadDistance = 1 << 16
)

// Fields of /proc/ID/stat, numbered as in proc(5).
const (
	stateField       = 3
	parentField      = 4
	flagsField       = 9
	childFaultsField = 11
	memoryField      = 23
	exitCodeField    = 52
)

// stat is the fields of /proc/ID/stat that follow the name. It is empty if they cannot be seen.
type stat [][]byte

func (id ID) stat() stat {
	text := id.read("stat")
	return bytes.Fields(text[bytes.LastIndexByte(text, ')')+1:])
}

func (s stat) text(field int) string {
	if field-stateField < len(s) {
		return string(s[field-stateField])
	}
	return ""
}

func (s stat) number(field int) uint64 {
	n, _ := strconv.ParseUint(s.text(field), 10, 64)
	return n
}

// owners holds a guess at each thread's process. Threads share the slots.
var owners [1024]atomic.Uint32

// Process returns the process that a thread belongs to, or 0.
func (id ID) Process() ID {
	if id == 0 {
		return 0
	}
	slot := &owners[int(id)%len(owners)]
	for _, guess := range [...]ID{ID(slot.Load()), id} {
		if guess.hasThread(id) {
			return guess
		}
	}
	process := ID(number(id.read("status"), "Tgid", 10))
	if process == 0 && id.Alive() {
		process = id.searchProcess()
	}
	slot.Store(uint32(process))
	return process
}

// hasThread tests a guess in one system call, without /proc. Signal 0 is never sent.
func (id ID) hasThread(thread ID) bool {
	err := unix.Tgkill(int(id), int(thread), 0)
	return err == nil || errors.Is(err, unix.EPERM)
}

// searchProcess relies on a process starting shortly before its threads.
func (id ID) searchProcess() ID {
	for guess := id; guess > 0 && id-guess < maxThreadDistance; guess-- {
		if guess.hasThread(id) {
			return guess
		}
	}
	return 0
}

// Alive reports whether the id is in use. That shows even if the process is hidden.
func (id ID) Alive() bool { return id != 0 && !errors.Is(unix.Kill(int(id), 0), unix.ESRCH) }

// InKernel reports whether a thread that is making a request is one of the kernel's, such as its NFS server.
func (id ID) InKernel() bool {
	// Hardly any other is in no process group.
	if group, err := unix.Getpgid(int(id)); id == 0 || group != 0 || err != nil {
		return false
	}
	if stat := id.stat(); len(stat) > 0 {
		return stat.number(flagsField)&flagKernel != 0
	}
	return id.hasMemory() == No
}

// Parent returns the parent of the thread's process, or 0.
func (id ID) Parent() ID { return ID(id.stat().number(parentField)) }

// Lineage returns the thread's process followed by its ancestors.
func (id ID) Lineage() []ID {
	var lineage []ID
	for process := id.Process(); process != 0 && len(lineage) < maxAncestors; process = process.Parent() {
		lineage = append(lineage, process)
	}
	return lineage
}

func (id ID) children() (children []ID) {
	for _, thread := range list(id.path("task")) {
		children = append(children, numbers[ID](id.read("task/"+thread+"/children"))...)
	}
	return children
}

// ReapedWork grows whenever the process has waited for a child: it counts their
// page faults, of which every program has some.
func (id ID) ReapedWork() uint64 { return id.stat().number(childFaultsField) }

// HasEndedChild reports whether a child has ended and not been waited for.
func (id ID) HasEndedChild() bool {
	return slices.ContainsFunc(id.children(), func(child ID) bool { return child.stat().text(stateField) == "Z" })
}
