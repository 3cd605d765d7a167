package writers

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"example.com/tablefs/internal/fault"
)

const (
	// commonBlock divides the buffers of nearly all programs, pipes and servers.
	commonBlock = 1024
	// smallestBlock is dd's. A shorter write may well be a field or a row.
	smallestBlock = 512
	// mostLengths is how many lengths of write a program may use and still count as one that writes blocks.
	mostLengths = 8

	// openSSHBlock is what OpenSSH's sftp and scp send at a time, and serverBlock divides what other clients of servers do.
	openSSHBlock, serverBlock = 255 << 10, 32 << 10
)

// shape is what the writes to a file of lines have shown.
type shape struct {
	rowEnds       string
	size, arrived int64
	// midRow says that the last byte ends no row.
	midRow bool
	// splitsRows says that some write began in the middle of a row.
	splitsRows bool
	// lengths holds those of the writes; repeated says that the last one was a block of such a length.
	lengths  []int
	repeated bool
	longest  int64
}

func (s *shape) endsRow(b byte) bool { return strings.IndexByte(s.rowEnds, b) >= 0 }

// torn reports whether the file is lines of text, of which the last has no end.
func (s *shape) torn() bool { return s.rowEnds != "" && s.midRow }

func (s *shape) write(p []byte, off int64) {
	end := off + int64(len(p))
	s.arrived, s.longest = s.arrived+int64(len(p)), max(s.longest, int64(len(p)))
	if len(p) == 0 || end < s.size {
		return
	}
	s.splitsRows = s.splitsRows || s.midRow && !s.endsRow(p[0])
	if text := bytes.TrimSuffix(p, []byte{0}); len(text) > 0 { // UTF-16 has a zero after its line feed
		s.midRow = !s.endsRow(text[len(text)-1])
	}
	known := slices.Contains(s.lengths, len(p))
	if s.size, s.repeated = end, known && len(p) >= smallestBlock; !known && len(s.lengths) <= mostLengths {
		s.lengths = append(s.lengths, len(p))
	}
}

// truncate starts afresh if the file shrinks, since its writer has chosen where it ends.
func (s *shape) truncate(size int64) {
	if size < s.size {
		*s = shape{rowEnds: s.rowEnds, arrived: min(s.arrived, size)}
	}
	s.size = size
}

// Whole returns the reason to reject a finished file, if its bytes give one.
func (f *File) Whole() error {
	s := &f.shape
	if s.rowEnds != "" && s.arrived < s.size {
		return incomplete("only %d of the file's %d bytes were written", s.arrived, s.size)
	}
	if sign := f.looksCut(); sign != "" && !f.copied {
		return fault.BadData.Errorf("the file seems to have been cut off, since %s; send it again, "+
			"or if it is whole, move it from rejected/ to incoming/ (a file that is renamed there is always taken for whole)", sign)
	}
	return nil
}

// looksCut says what suggests that the file stops at the end of a block, and not at its own.
// A whole file does so by chance once in as many times as the block has bytes.
func (f *File) looksCut() (sign string) {
	s := &f.shape
	byServer := f.atOpen.Program == "smbd" || slices.Contains(sftpServers, f.atOpen.Program)
	seesEnd := f.watch != nil && f.policy.probe.SeesExits() && f.atOpen.Program != "" && !byServer
	switch {
	case s.rowEnds == "" || s.longest == 0:
	case s.midRow && s.size%commonBlock == 0,
		s.midRow && !seesEnd && s.splitsRows && s.repeated && len(s.lengths) <= mostLengths:
		return fmt.Sprintf("it stops in mid-line after %d bytes, at the end of a block", s.size)
	case s.size%openSSHBlock == 0, byServer && s.size%serverBlock == 0 && s.size > s.longest:
		// A server closes the file cleanly when its client is interrupted.
		return fmt.Sprintf("its %d bytes are a whole number of the blocks that SFTP and SMB clients send", s.size)
	}
	return ""
}
