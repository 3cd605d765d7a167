package segment

import (
	"cmp"
	"strings"

	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/fault"
)

const (
	backupPrefix     = "backup-of-"
	unfinishedPrefix = "unfinished-"
)

// backupMark is an empty file that says which store a directory is a backup of.
// All of that is in its name, which a crash cannot tear.
type backupMark struct {
	identity   string
	unfinished bool // the first run has not ended
}

func (m backupMark) name() string {
	if m.unfinished {
		return unfinishedPrefix + backupPrefix + m.identity
	}
	return backupPrefix + m.identity
}

func findBackupMark(names []string) *backupMark {
	const identityDigits = 16
	for _, name := range names {
		name, unfinished := strings.CutPrefix(name, unfinishedPrefix)
		identity, ok := strings.CutPrefix(name, backupPrefix)
		if ok && len(identity) == identityDigits && strings.Trim(identity, "0123456789abcdef") == "" {
			return &backupMark{identity, unfinished}
		}
	}
	return nil
}

const (
	refusedForBackup = "`tablefs backup` is updating %s; until it ends, that can only be opened read-only"
	refusedForWriter = "%s is open for writing; unmount it, or mount it with --read-only"
)

// A writer and a backup each claim first and look second, so at most one succeeds. They do so on the catalog's
// directory, where every release looks, and on the mark, since only a claim on a file reaches an NFS server.
func (s *Store) claimForWriting(mark *backupMark) (err error) {
	if s.readOnly || mark == nil {
		return nil
	}
	if s.mark, err = s.fsys.Open(s.path(mark.name()), disk.Read); err != nil {
		return err
	}
	return cmp.Or(claimUnless(s.owners, writerClaim, backupClaim, refusedForBackup, s.dir),
		claimUnless(s.mark, writerClaim, backupClaim, refusedForBackup, s.dir))
}

func (s *Store) claimForBackup() error {
	return claimUnless(s.owners, backupClaim, writerClaim, refusedForWriter, s.dir)
}

// claimMark also keeps out a backup from another machine, which the lock on the directory does not.
func (b *backup) claimMark(unfinished bool) (disk.File, error) {
	mark, err := b.fsys.Open(b.markPath(unfinished), disk.Read)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(claimUnless(mark, backupClaim, writerClaim, refusedForWriter, b.dir),
		claimUnless(mark, backupClaim, backupClaim, "another machine is backing up to %s; try again when it has finished", b.dir)); err != nil {
		disk.Release(mark)
		return nil, err
	}
	return mark, nil
}

func claimUnless(file disk.File, ours, theirs int64, refusal, dir string) error {
	if err := file.Claim(ours); err != nil {
		return err
	}
	taken, err := file.Claimed(theirs)
	if taken && err == nil {
		return fault.Busy.Errorf(refusal, dir)
	}
	return err
}
