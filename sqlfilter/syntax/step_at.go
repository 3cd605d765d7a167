package syntax

import (
	"strconv"
	"strings"
	"time"
)

// At reads a table as of Time or, if that is nil, as of Version.
type At struct {
	Version uint64
	Time    *time.Time
}

func (*At) step() {}

// atStep insists on a zone, since a guess would quietly show another version.
func (p *parser) atStep() Step {
	text := strings.TrimSpace(p.text[p.taken:])
	at := &At{}
	if version, err := strconv.ParseUint(text, 10, 64); err == nil {
		at.Version = version
	} else if moment, err := time.Parse(time.RFC3339, strings.ToUpper(strings.Replace(text, " ", "T", 1))); err == nil {
		at.Time = &moment
	} else {
		p.fail("at: takes a version from history.csv, as in at:12, or a time with its zone, as in at:2027-01-02T10:00:00Z")
	}
	p.seek(len(p.text))
	return at
}
