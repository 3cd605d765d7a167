package writers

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
