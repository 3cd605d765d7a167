package writers

import (
	"fmt"
	"sync"
	"time"

	"example.com/tablefs/fs/proc"
)

// The policy's timers.
const (
	// releaseWait is how long after a close its RELEASE may come. If none has, the file is still open.
	releaseWait = 2 * time.Second
	// doubtfulWait is how long readers wait for that if the holders of the file cannot be seen.
	doubtfulWait = 500 * time.Millisecond
	// commitWait bounds their wait for the commit that follows.
	commitWait = 30 * time.Second

	// exitGrace is how long a commit waits to see whether the opener dies of a
	// signal that it caught in order to close the file.
	exitGrace = 300 * time.Millisecond
	// longestGrace bounds that wait for an opener that may be ending.
	longestGrace = 3 * time.Second
	graceStep    = 20 * time.Millisecond
	// remindEvery is well within the time for which other processes wait for a prepared load.
	remindEvery = time.Second
	// unwindingWork is more processor time than a program needs to report an
	// interruption and start to shut down.
	unwindingWork = 150 * time.Millisecond

	// slowestGrace bounds it on a slow machine, where that and unwindingWork are multiplied.
	slowestGrace = commitWait - 5*time.Second

	// signalWait is how long the kernel gets to report that an unseen closer has a signal pending. Any longer
	// would catch harmless ones as they arrive. While the closer may lack a core, a file has spareSignalWaits more.
	signalWait       = 2 * time.Millisecond
	spareSignalWaits = 50

	// burstPause is longer than a copying command rests between two files.
	burstPause = time.Second
	// A loaded file's name still answers its writer for a while, which is shorter
	// if other processes may be taken for that writer.
	linger, unseenLinger = 3 * time.Second, time.Second
)

// Probe is what can be learned of processes. proc.Machine is the real one.
type Probe interface {
	SeesExits() bool
	Slowness() int
	Saturated() bool
	Watch(thread proc.ID) proc.Watch
	State(thread proc.ID) proc.State
	Status(process proc.ID) proc.Status
	Worked(process proc.ID) time.Duration
	Alive(process proc.ID) bool
	Parent(process proc.ID) proc.ID
	Newest() proc.ID
	Writes(process proc.ID, file proc.File) proc.Answer
	Heir(process proc.ID, file proc.File) proc.ID
	Holder(file proc.File) proc.ID
	ReadsFileOf(process proc.ID, size int64) bool
}

// Policy judges the writers of one mount. It is safe for concurrent use.
type Policy struct {
	probe Probe
	now   func() time.Time

	mu       sync.Mutex
	commands map[ID]*Command
	pruneAt  int
	bursts   uint64
}

// New returns the policy for a probe and a clock.
func New(probe Probe, now func() time.Time) *Policy {
	return &Policy{probe: probe, now: now, commands: map[ID]*Command{}}
}

// ID is a process. Those of one user that cannot be seen, because they are in
// another pid namespace or beyond an NFS server, count as one.
type ID struct {
	process proc.ID
	user    uint32
}

// GobEncode and GobDecode carry an ID to the next daemon.
func (id ID) GobEncode() ([]byte, error) { return fmt.Append(nil, uint32(id.process), id.user), nil }

func (id *ID) GobDecode(text []byte) error {
	_, err := fmt.Sscan(string(text), &id.process, &id.user)
	return err
}

// Seen reports whether the ID is that of a single, known process.
func (id ID) Seen() bool { return id.process != 0 }

// Process is 0 unless the ID is Seen.
func (id ID) Process() proc.ID { return id.process }

// Linger is how long the name of a loaded file should still answer this writer.
func (id ID) Linger() time.Duration {
	if id.Seen() {
		return linger
	}
	return unseenLinger
}

// Caller is the origin of a request.
type Caller struct {
	// Thread and Process are 0 if they cannot be seen.
	Thread, Process proc.ID
	User            uint32
	// Descriptors is the kernel's name for the caller's table of descriptors. It
	// tells live processes apart in any namespace, and comes with writes and closes.
	Descriptors uint64
	// Signalled waits up to some time for the kernel to say that the caller has a signal pending.
	Signalled func(time.Duration) bool
}

// ID names the caller's process.
func (c Caller) ID() ID {
	if c.Process != 0 {
		return ID{process: c.Process}
	}
	return ID{user: c.User}
}

// Blindness is a reason why the ends of writers cannot be seen. Other processes know them by number.
type Blindness uint8

const (
	// NoExits is a machine on which no source of exits is to be had.
	NoExits Blindness = iota + 1
	// OtherNamespace is a writer outside the daemon's pid namespace.
	OtherNamespace
)

// Blindnesses lists them all.
var Blindnesses = []Blindness{NoExits, OtherNamespace}

// String says what cannot be seen, what follows, and what would mend it.
func (b Blindness) String() string {
	const follows = ", so an interrupted file that stops at the end of a line may load. Have writers rename NAME.part to NAME, or "
	if b == NoExits {
		return "cannot see how every writer ends on this kernel" + follows +
			"mount through the systemd unit or fstab, which grant CAP_NET_ADMIN. Linux 6.6 needs no privilege; in a container it takes 6.15"
	}
	return "cannot see how writers outside the daemon's pid namespace end" + follows +
		"run the daemon in the writers' pid namespace or the host's (docker run --pid=host)"
}
