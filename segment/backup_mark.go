package segment

import (
	"strings"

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

const refusedForBackup = "`tablefs backup` is updating %s; until it ends, that can only be opened read-only"

// claimForWriting and claimForBackup each claim first and look second, so at most one succeeds.
func (s *Store) claimForWriting(mark *backupMark) (err error) {
	if s.readOnly || mark == nil {
		return nil
	}
	if s.mark, err = holdMark(s.fsys, s.path(mark.name()), fault.Busy.Errorf(refusedForBackup, s.dir)); err != nil {
		return err
	}
	return s.claimUnless(writerClaim, backupClaim, refusedForBackup)
}

func (s *Store) claimForBackup() error {
	return s.claimUnless(backupClaim, writerClaim, "%s is open for writing; unmount it, or mount it with --read-only")
}

func (s *Store) claimUnless(ours, theirs int64, refusal string) error {
	if err := s.owners.Claim(ours); err != nil {
		return err
	}
	taken, err := s.owners.Claimed(theirs)
	if taken && err == nil {
		return fault.Busy.Errorf(refusal, s.dir)
	}
	return err
}
