package writers

import "strings"

// Renamed returns the reason not to take a rename for the sign that a file is whole. There
// is one: rsync --partial gives its temporary file the real name when it is interrupted.
// undated says that the caller has just set the file's time to 1970, which rsync does then.
func (p *Policy) Renamed(c Caller, from, to string, undated bool) error {
	const random = ".XXXXXX"
	if len(from) <= len(random)+1 || from[0] != '.' || from[len(from)-len(random)] != '.' || !strings.HasPrefix(to, from[1:len(from)-len(random)]) {
		return nil
	}
	// It ignores the signals of its other processes only while it cleans up.
	if status := p.probe.Status(c.Process); status.Program == "rsync" && status.IgnoresUserSignals || status.Program == "" && undated {
		return incomplete("rsync was cut off")
	}
	return nil
}
