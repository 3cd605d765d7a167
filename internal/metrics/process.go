package metrics

import (
	"runtime/metrics"
	"slices"
	"sync/atomic"
	"time"

	"example.com/tablefs/internal/fault"
)

// Count is alone in its cache line, so that cores which count different things do not meet.
type Count struct {
	atomic.Int64
	_ [56]byte
}

// The counts of this process. The table below says what each means.
var (
	Loaded, Duplicates, Rejected             Count
	LoadedRows, LoadedBytes                  Count
	StreamedRows, Statements                 Count
	Queries, PagesRead, PagesSkipped, Spills Count
	ServedBytes, OpenFiles, Compactions      Count
	CacheHits, CacheMisses                   Count
)

var counts = []struct {
	count *Count
	name  string
	kind  Type
	help  string
}{
	{&LoadedRows, "loaded_rows_total", Counter, "Rows loaded from files and statements."},
	{&LoadedBytes, "loaded_bytes_total", Counter, "Bytes of the files that were loaded."},
	{&StreamedRows, "streamed_rows_total", Counter, "Rows appended through stream."},
	{&Statements, "statements_total", Counter, "Statements run, other than queries."},
	{&Queries, "queries_total", Counter, "Queries run, also for statements and materialized views."},
	{&PagesRead, "pages_read_total", Counter, "Pages of rows that scans had to look at."},
	{&PagesSkipped, "pages_skipped_total", Counter, "Pages of rows that indexes ruled out."},
	{&Spills, "spills_total", Counter, "Temporary files made by queries that outgrew their memory."},
	{&ServedBytes, "served_bytes_total", Counter, "Bytes read from the mount."},
	{&Compactions, "compactions_total", Counter, "Merges of segments."},
	{&CacheHits, "cache_hits_total", Counter, "Column chunks found in the cache."},
	{&CacheMisses, "cache_misses_total", Counter, "Column chunks opened from the store."},
	{&OpenFiles, "open_files", Gauge, "Files and directories open on the mount."},
}

var failures [len(fault.Codes)]atomic.Int64

// Failed counts a request that failed.
func Failed(err error) { failures[slices.Index(fault.Codes[:], fault.Code(err))].Add(1) }

type service struct {
	version string
	started time.Time
}

var serving atomic.Pointer[service]

// Serve marks this process as one that lives long enough for its counts to mean something.
func Serve(version string) { serving.Store(&service{version, time.Now()}) }

// Process adds the figures of this process, if Serve was called.
func (t *Text) Process(cacheBytes, memoryLimit int64) {
	s := serving.Load()
	if s == nil {
		return
	}
	t.Family("build_info", Gauge, "The version of the daemon.")
	t.Sample("version", s.version, 1)
	t.Gauge("start_time_seconds", "When the daemon started.", float64(s.started.Unix()))
	t.Family("loads_total", Counter, "Loads of files and statements, by outcome.")
	t.Sample("status", "loaded", float64(Loaded.Load()))
	t.Sample("status", "duplicate", float64(Duplicates.Load()))
	t.Sample("status", "rejected", float64(Rejected.Load()))
	t.Family("failures_total", Counter, "Requests to the mount that failed, by kind.")
	for i, code := range fault.Codes {
		t.Sample("kind", code, float64(failures[i].Load()))
	}
	for _, c := range counts {
		t.Family(c.name, c.kind, c.help)
		t.Sample("", "", float64(c.count.Load()))
	}
	t.Gauge("cache_bytes", "Memory that the cache holds.", float64(cacheBytes))
	t.Gauge("memory_bytes", "Memory that the daemon has taken from the system.", float64(memoryHeld()))
	t.Gauge("memory_limit_bytes", "The daemon's --memory.", float64(memoryLimit))
}

func memoryHeld() uint64 {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64() - samples[1].Value.Uint64()
}
