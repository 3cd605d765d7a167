package upkeep

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/dustin/go-humanize"

	"example.com/tablefs/segment/inbox"
	"example.com/tablefs/segment/manifest"
	"example.com/tablefs/table/engine"
)

// Tolerance says when a store needs its owner.
type Tolerance struct {
	// Wait is how long a file may wait for its rename.
	Wait time.Duration
	// FreePercent is how much of the disk must be free.
	FreePercent float64
}

// Problems describes, one to a line, the rejected files, the files that have
// waited too long, the tables and materialized views that cannot be read, and a disk that is nearly full.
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
		found, err := unloadedFiles(s, name, tolerance.Wait)
		if err != nil {
			found = append(found, fmt.Sprintf("unreadable: table %q: %v", name, err))
		}
		problems = append(problems, found...)
	}
	broken, err := s.Keeper.Problems(context.Background())
	return append(problems, broken...), err
}

func unloadedFiles(s *engine.Store, name string, patience time.Duration) (problems []string, err error) {
	t, err := s.Stored.Table(name)
	if err != nil {
		return nil, err
	}
	rejected, err := inbox.Of(t).List(manifest.AreaRejected)
	if err != nil {
		return nil, err
	}
	for _, kept := range rejected {
		problems = append(problems, fmt.Sprintf("rejected: %q in table %q: %s", kept.Name, name, kept.Cause))
	}
	waiting, err := inbox.Of(t).List(manifest.AreaWaiting)
	for _, kept := range waiting {
		if waited := time.Since(kept.Time); waited > patience {
			problems = append(problems, fmt.Sprintf("waiting: %q in table %q, for %s; rename it to load it, or remove it", kept.Name, name, waited.Round(time.Second)))
		}
	}
	return problems, err
}
