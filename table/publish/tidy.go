package publish

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base32"
	"fmt"
	"log/slog"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"example.com/tablefs/table/publish/delta"
)

const (
	dataPrefix = "part-"
	// sweepInterval spaces a follower's listings of the data files.
	sweepInterval = time.Hour
	// abandonedAfter is how long an unfinished write has been idle when its writer is taken for dead.
	abandonedAfter = time.Hour
)

// dataName holds the version that the file is written for. Once that version
// exists without the file, nobody can commit it, so it can go with no delay.
func (p *publisher) dataName(version int64) string {
	return fmt.Sprintf("%s%08d-%s%s.parquet", dataPrefix, version, p.tag(), strings.ToLower(rand.Text()))
}

// tag tells this table's data files from those that another tries to publish to the same place.
func (p *publisher) tag() string {
	sum := sha256.Sum256([]byte(p.table.Key()))
	return strings.ToLower(base32.StdEncoding.EncodeToString(sum[:5]))
}

func (p *publisher) isOwnData(name string) bool {
	_, isData := dataVersion(name)
	return isData && strings.Contains(name, "-"+p.tag())
}

var dataPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^` + dataPrefix + `(\d{8,18})-[a-z2-7]{26,}\.parquet$`)
})

func dataVersion(name string) (version int64, ours bool) {
	parts := dataPattern().FindStringSubmatch(name)
	if parts == nil {
		return 0, false
	}
	version, err := strconv.ParseInt(parts[1], 10, 64)
	return version, err == nil
}

// finish does what follows a commit, whoever made it. Each step can be repeated.
func (p *publisher) finish(ctx context.Context, log *delta.Log, r *Result) error {
	retention := delta.Retention{Now: p.now(), Period: p.options.Retain}
	log, err := p.announce(ctx, log, retention)
	if err != nil {
		return err
	}
	r.Version, r.DeltaVersion = publishedVersion(log), log.Version
	if err := log.Trim(ctx, retention); err != nil {
		return err
	}
	if retention.Now.Sub(p.swept) < min(sweepInterval, retention.Period) {
		return nil
	}
	if err := p.sweep(ctx, log, retention, r); err != nil {
		return err
	}
	p.swept = retention.Now
	return nil
}

// announce goes on until what it wrote is known not to have replaced something newer.
func (p *publisher) announce(ctx context.Context, log *delta.Log, retention delta.Retention) (*delta.Log, error) {
	for {
		wrote, err := log.Announce(ctx, retention)
		if err == nil && !wrote {
			return log, nil
		}
		if overtaken, failure := log.Overtaken(ctx); !overtaken {
			return log, cmp.Or(err, failure)
		}
		if log, err = p.read(ctx); err != nil {
			return nil, err
		}
	}
}

// sweep deletes the data files that were never committed, or were removed long enough ago.
func (p *publisher) sweep(ctx context.Context, log *delta.Log, retention delta.Retention, r *Result) error {
	objects, err := p.place.List(ctx, dataPrefix)
	if err != nil {
		return err
	}
	for _, object := range objects {
		version, ours := dataVersion(object.Name)
		removed := log.Removed[object.Name]
		if !ours || version > log.Version || log.Files[object.Name] != nil ||
			removed != nil && !retention.Expired(time.UnixMilli(removed.DeletionTimestamp)) {
			continue
		}
		if err := p.place.Delete(ctx, object.Name); err != nil {
			return err
		}
		r.FilesDeleted++
	}
	// This takes a permission of its own, and no reader sees what it removes.
	if err := p.place.Sweep(ctx, retention.Now.Add(-abandonedAfter), p.isOwnData); err != nil && ctx.Err() == nil {
		slog.Warn("published, but cannot look for unfinished uploads", "error", err)
	}
	return context.Cause(ctx)
}
