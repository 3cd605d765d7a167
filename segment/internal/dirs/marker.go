package dirs

import (
	"cmp"
	"errors"
	"strings"
	"syscall"

	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/fault"
)

const (
	BackupPrefix     = "backup-of-"
	unfinishedPrefix = "unfinished-"
)

// BackupMarker is an empty file that says which store a directory is a backup of.
// All of that is in its name, which a crash cannot tear.
type BackupMarker struct {
	Identity   string
	Unfinished bool // the first run has not ended
}

func (m BackupMarker) Name() string {
	if m.Unfinished {
		return unfinishedPrefix + BackupPrefix + m.Identity
	}
	return BackupPrefix + m.Identity
}

func FindBackupMarker(names []string) *BackupMarker {
	const identityDigits = 16
	for _, name := range names {
		name, unfinished := strings.CutPrefix(name, unfinishedPrefix)
		identity, ok := strings.CutPrefix(name, BackupPrefix)
		if ok && len(identity) == identityDigits && strings.Trim(identity, "0123456789abcdef") == "" {
			return &BackupMarker{identity, unfinished}
		}
	}
	return nil
}

const RefusedForBackup = "`tablefs backup` is updating %s; until it ends, that can only be opened read-only"

// claimForWriting and ClaimForBackup each claim first and look second, so at most one succeeds.
func (s *Store) claimForWriting(marker *BackupMarker) (err error) {
	if s.ReadOnly || marker == nil {
		return nil
	}
	if s.marker, err = LockMarker(s.FS, s.Path(marker.Name()), fault.Busy.Errorf(RefusedForBackup, s.Root)); err != nil {
		return err
	}
	return s.claimUnless(WriterClaim, backupClaim, RefusedForBackup)
}

func (s *Store) ClaimForBackup() error {
	return s.claimUnless(backupClaim, WriterClaim, "%s is open for writing; unmount it, or mount it with --read-only")
}

func (s *Store) claimUnless(ours, theirs int64, refusal string) error {
	if err := s.Owners.Claim(ours); err != nil {
		return err
	}
	taken, err := s.Owners.Claimed(theirs)
	if taken && err == nil {
		return fault.Busy.Errorf(refusal, s.Root)
	}
	return err
}

// requireUsableDisk allows only the reading of a backup on a network file system. Writers on two
// machines would not shut each other out, and a reader would take a live writer for a dead one.
func (s *Store) requireUsableDisk() error {
	network, err := s.FS.Network(s.Root)
	switch {
	case err != nil || network == disk.Local || s.IsBackup && s.ReadOnly:
		return err
	case s.IsBackup:
		return fault.Invalid.Errorf("%s is a backup on a network file system (%s), where it can only be read; "+
			"mount it with --read-only, or restore it to a local disk with `tablefs backup`", s.Root, network)
	}
	return fault.Invalid.Errorf("%s is on a network file system (%s), whose locks cannot protect a store; "+
		"keep the store on a local disk, and share its mount or its backups instead", s.Root, network)
}

// LockMarker keeps other machines from changing a backup, which locks on directories do not. An NFS client
// locks the marker. The server turns that into a lock on all bytes, which collides with that of another client
// and with the claim that its own processes make. Looking for claims would not do: NFS 3 misses some.
func LockMarker(fsys disk.FS, path string, refusal error) (disk.File, error) {
	network, err := fsys.Network(path)
	if err != nil {
		return nil, err
	}
	marker, err := fsys.Open(path, disk.Update)
	if err != nil {
		return nil, err
	}
	held := true
	if network == disk.NFS {
		held, err = marker.TryLock()
	} else if err = marker.Claim(WriterClaim); errors.Is(err, syscall.EAGAIN) {
		held, err = false, nil
	}
	if !held || err != nil {
		disk.Release(marker)
		return nil, cmp.Or(err, refusal)
	}
	return marker, nil
}
