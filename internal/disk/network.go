package disk

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/moby/sys/mountinfo"
	"golang.org/x/sys/unix"
)

// Network is a kind of file system that other machines may be using too. On most, a
// lock on a directory binds only this machine, and a file's lock and claims collide.
type Network string

const (
	Local Network = ""
	NFS   Network = "NFS"
)

var networkByMagic = map[uint32]Network{
	unix.NFS_SUPER_MAGIC:  NFS,
	unix.SMB_SUPER_MAGIC:  "SMB",
	unix.SMB2_SUPER_MAGIC: "SMB",
	unix.CIFS_SUPER_MAGIC: "SMB",
	unix.V9FS_MAGIC:       "9P",
	unix.CEPH_SUPER_MAGIC: "CephFS",
	unix.AFS_SUPER_MAGIC:  "AFS",
	unix.AFS_FS_MAGIC:     "AFS",
	unix.CODA_SUPER_MAGIC: "Coda",
	0x0bd00bd0:            "Lustre",
}

// networkDaemons lists FUSE subtypes, since FUSE serves local disks as well.
var networkDaemons = []string{"sshfs", "rclone", "s3fs", "gcsfuse", "glusterfs", "ceph-fuse", "juicefs", "gvfsd-fuse"}

func (OS) Network(path string) (Network, error) {
	var stat unix.Statfs_t
	err := call("statfs", path, func() error { return unix.Statfs(path, &stat) })
	switch parent := filepath.Dir(path); {
	case errors.Is(err, fs.ErrNotExist) && parent != path:
		return OS{}.Network(parent)
	case err != nil:
		return Local, err
	case uint32(stat.Type) == unix.FUSE_SUPER_MAGIC:
		return networkOfDaemon(path), nil
	}
	return networkByMagic[uint32(stat.Type)], nil
}

// networkOfDaemon takes a mount that it cannot find for a local one.
func networkOfDaemon(path string) Network {
	var stat unix.Stat_t
	if unix.Stat(path, &stat) != nil {
		return Local
	}
	mounts, _ := mountinfo.GetMounts(nil)
	for _, mount := range mounts {
		daemon := strings.TrimPrefix(mount.FSType, "fuse.")
		if unix.Mkdev(uint32(mount.Major), uint32(mount.Minor)) == stat.Dev && slices.Contains(networkDaemons, daemon) {
			return Network(daemon)
		}
	}
	return Local
}
