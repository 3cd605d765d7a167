package upkeep

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/dustin/go-humanize"

	"example.com/tablefs/internal/access"
	"example.com/tablefs/segment"
	"example.com/tablefs/segment/family"
	"example.com/tablefs/segment/history"
	"example.com/tablefs/segment/inbox"
	"example.com/tablefs/segment/manifest"
	"example.com/tablefs/table/engine"
	"example.com/tablefs/table/property"
)

// Tolerance says when a store needs its owner.
type Tolerance struct {
	// Wait is how long a file may wait for its rename.
	Wait time.Duration
	// FreePercent is how much of the disk must be free.
	FreePercent float64
}

// Problems describes, one to a line, the rejected files, the files that have waited
// too long, the feeds that are late or out of room, the tables and materialized views that cannot be read, and a disk that is nearly full.
func Problems(s *engine.Store, tolerance Tolerance) ([]string, error) {
	space, spaceErr := s.Space()
	names, err := s.Tables()
	if err := errors.Join(spaceErr, err); err != nil {
		return nil, err
	}
	var problems []string
	if float64(space.Free)*100 < tolerance.FreePercent*float64(space.Total) {
		problems = append(problems, fmt.Sprintf("low space: %s of %s is free", humanize.IBytes(space.Free), humanize.IBytes(space.Total)))
	}
	for _, name := range names {
		found, err := problemsOf(s, name, tolerance.Wait)
		if err != nil {
			found = append(found, fmt.Sprintf("unreadable: table %q: %v", name, err))
		}
		problems = append(problems, found...)
	}
	broken, err := s.Keeper.Problems(context.Background())
	return append(problems, broken...), err
}

func problemsOf(s *engine.Store, name string, patience time.Duration) ([]string, error) {
	t, err := s.Stored.Table(name)
	if err != nil {
		return nil, err
	}
	problems, err := unloadedFiles(t, patience)
	if err != nil {
		return problems, err
	}
	u, err := history.UsageOf(t, s.Stored.Now())
	if err != nil {
		return problems, err
	}
	if isLate(u) {
		last := "it has had none"
		if !u.LastLoad.IsZero() {
			last = "the last came at " + u.LastLoad.UTC().Format(time.RFC3339)
		}
		problems = append(problems, fmt.Sprintf("late: table %q expects rows every %s, and %s", name, u.Properties[property.ExpectEvery], last))
	}
	if u.Quota > 0 && u.Held >= u.Quota-u.Quota/20 {
		problems = append(problems, fmt.Sprintf("full: table %q holds %s of its quota of %s", name, humanize.IBytes(uint64(u.Held)), humanize.IBytes(uint64(u.Quota))))
	}
	if u.Properties[property.Expire] == "" {
		return problems, nil
	}
	if err := tryExpiry(context.Background(), s, name); err != nil {
		problems = append(problems, fmt.Sprintf("not expiring: table %q: %v", name, err))
	}
	return problems, nil
}

// isMended reports whether a file of the same or a similar name has been taken since one was rejected.
func isMended(t *segment.Table, rejected manifest.Kept) (bool, error) {
	name := family.Parse(rejected.File)
	for load, err := range history.LoadsNamed(t, rejected.File) {
		switch {
		case err != nil || !load.Finished.After(rejected.Time):
			return false, err
		case load.Status == manifest.Loaded && load.Rows > 0 && family.Parse(load.File).Rotation == name.Rotation && access.Sees(load.UID, rejected.UID):
			return true, nil
		}
	}
	return false, nil
}

func unloadedFiles(t *segment.Table, patience time.Duration) (problems []string, err error) {
	name := t.Name()
	rejected, err := inbox.Of(t).List(manifest.AreaRejected)
	if err != nil {
		return nil, err
	}
	for _, kept := range rejected {
		if mended, err := isMended(t, kept); err != nil {
			return problems, err
		} else if !mended {
			problems = append(problems, fmt.Sprintf("rejected: %q in table %q: %s", kept.Name, name, kept.Cause))
		}
	}
	waiting, err := inbox.Of(t).List(manifest.AreaWaiting)
	for _, kept := range waiting {
		if waited := time.Since(kept.Time); waited > patience {
			problems = append(problems, fmt.Sprintf("waiting: %q in table %q, for %s; rename it to load it, or remove it", kept.Name, name, waited.Round(time.Second)))
		}
	}
	return problems, err
}
