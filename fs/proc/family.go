package proc

import (
	"bytes"
	"os"
	"slices"
	"strconv"
)

const (
	stateField       = 3
	parentField      = 4
	childFaultsField = 11
)

// statField returns a field of /proc/ID/stat, numbered as in proc(5), or "".
func (id ID) statField(number int) string {
	if fields := statFields(id.read("stat")); number-firstFieldAfterName < len(fields) {
		return string(fields[number-firstFieldAfterName])
	}
	return ""
}

func statFields(stat []byte) [][]byte { return bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:]) }

// ReapedWork grows whenever the process has waited for a child: it counts their
// page faults, of which every program has some.
func (id ID) ReapedWork() uint64 {
	faults, _ := strconv.ParseUint(id.statField(childFaultsField), 10, 64)
	return faults
}

// HasEndedChild reports whether a child has ended and not been waited for.
func (id ID) HasEndedChild() bool {
	return slices.ContainsFunc(id.children(), func(child ID) bool { return child.statField(stateField) == "Z" })
}

// Groups returns the thread's supplementary groups.
func (id ID) Groups() []uint32 {
	// The list can be longer than read takes. A thread that is gone has none.
	status, _ := os.ReadFile(id.path("status"))
	_, list, _ := bytes.Cut(status, []byte("\nGroups:"))
	list, _, _ = bytes.Cut(list, []byte("\n"))
	var groups []uint32
	for field := range bytes.FieldsSeq(list) {
		if group, err := strconv.ParseUint(string(field), 10, 32); err == nil {
			groups = append(groups, uint32(group))
		}
	}
	return groups
}
