package e2e

import (
	"os"
	"strings"
	"testing"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"example.com/tablefs/fs/mounttest"
)

// samples maps "name" or "name:label value" to a value, without the common prefix.
type samples map[string]float64

// parseMetrics also checks what node_exporter asks of a text file.
func parseMetrics(t *testing.T, text string) samples {
	t.Helper()
	parser := expfmt.NewTextParser(model.LegacyValidation)
	families, err := parser.TextToMetricFamilies(strings.NewReader(text))
	if err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	found := samples{}
	for name, family := range families {
		for _, metric := range family.GetMetric() {
			key, ours := strings.CutPrefix(name, "tablefs_")
			for _, label := range metric.GetLabel() {
				key += ":" + label.GetValue()
			}
			_, twice := found[key]
			if !ours || twice || metric.TimestampMs != nil || family.GetHelp() == "" || strings.HasSuffix(name, "_total") != (metric.Counter != nil) {
				t.Errorf("%s is not well formed: %v", key, metric)
			}
			found[key] = metric.GetCounter().GetValue() + metric.GetGauge().GetValue()
		}
	}
	return found
}

func scrape(t *testing.T, m *mounttest.Mount) samples {
	t.Helper()
	return parseMetrics(t, m.Run("cat mnt/_metrics.txt"))
}

func (s samples) expect(t *testing.T, want samples) {
	t.Helper()
	for key, value := range want {
		if got, ok := s[key]; !ok || got != value {
			t.Errorf("%s = %v (present: %v), want %v", key, got, ok, value)
		}
	}
}

func (s samples) expectPositive(t *testing.T, keys ...string) {
	t.Helper()
	for _, key := range keys {
		if s[key] <= 0 {
			t.Errorf("%s = %v, want more than 0", key, s[key])
		}
	}
}

func TestMetricsFollowLoads(t *testing.T) {
	m := mounttest.Start(t, t.TempDir())
	scrape(t, m).expect(t, samples{"loads_total:loaded": 0, "queries_total": 0, "memory_limit_bytes": 1 << 30})
	m.Run(`mkdir mnt/t 'mnt/a"b\n é'; echo "ALTER TABLE t SET TBLPROPERTIES ('auto_compact'='false');" > mnt/_sql
		printf 'id,word\n1,a\n2,b\n' > a.csv; cd mnt/t
		cp ../../a.csv incoming/; cp ../../a.csv incoming/; cp ../../a.csv incoming/b.part
		printf 'id,word\n1,"open\n' | cp /dev/stdin incoming/bad.csv || true
		echo 3,c >> stream; echo 4,d >> stream; echo 5,e >> stream; cat loads.csv; ls rejected`)
	s := scrape(t, m)
	s.expect(t, samples{
		"loads_total:loaded": 1, "loads_total:duplicate": 1, "loads_total:rejected": 1, "loaded_rows_total": 2, "loaded_bytes_total": 16,
		"streamed_rows_total": 3, "statements_total": 1, "compactions_total": 0, "failures_total:damaged": 0,
		"table_rows:t": 5, "table_segments:t": 4, "table_waiting_files:t": 1, "table_rejected_files:t": 1, "table_readable:t": 1,
		`table_rows:a"b\n é`: 0, `table_last_load_time_seconds:a"b\n é`: 0,
	})
	s.expectPositive(t, "failures_total:bad_data", "table_bytes:t", "table_last_load_time_seconds:t", "disk_free_bytes", "memory_bytes", "start_time_seconds")
	m.Run("echo 'ALTER TABLE t COMPACT MAJOR;' > mnt/_sql")
	scrape(t, m).expect(t, samples{"compactions_total": 1, "table_segments:t": 1, "table_rows:t": 5, "loads_total:loaded": 1})

	unmounted := parseMetrics(t, m.Run(mounttest.Binary(t)+" cat store _metrics.txt"))
	unmounted.expect(t, samples{"table_rows:t": 5, "table_rejected_files:t": 1})
	if _, ok := unmounted["queries_total"]; ok {
		t.Error("a command shows counters, which only a mount has")
	}
}

func TestMetricsFollowQueries(t *testing.T) {
	m := mounttest.Start(t, t.TempDir())
	m.Run("mkdir mnt/t; (echo id; seq 20480) > a.csv; cp a.csv mnt/t/incoming/")
	m.Expect("cat mnt/t/query/id=5/select:id+1/out.csv | tail -1", "6\n")
	s := scrape(t, m)
	s.expect(t, samples{"queries_total": 1, "pages_read_total": 1, "pages_skipped_total": 9, "spills_total": 0})
	s.expectPositive(t, "served_bytes_total", "cache_misses_total", "cache_bytes")
	m.Expect("cat mnt/t/query/id=0/out.csv; cat mnt/t/query/id=6/out.csv", "id\nid\n6\n")
	s = scrape(t, m)
	s.expect(t, samples{"queries_total": 3, "pages_read_total": 2, "pages_skipped_total": 28})
	s.expectPositive(t, "cache_hits_total")

	held, err := os.Open(m.Path("t/query/out.csv"))
	if err != nil {
		t.Fatal(err)
	}
	scrape(t, m).expectPositive(t, "open_files")
	if err := held.Close(); err != nil {
		t.Fatal(err)
	}
	mounttest.Eventually(t, "only the metrics are open", func() bool { return scrape(t, m)["open_files"] <= 1 })
	m.Run(`exec 3< mnt/_metrics.txt; size=$(stat -Lc %s /dev/fd/3); mkdir mnt/u; test $size = $(wc -c <&3) -a $size -gt 0`)
}

func TestMetricsAreForTheOwner(t *testing.T) {
	m := startWithSecret(t, sharingFlags...)
	for _, user := range []string{readerUser, writerUser, stranger} {
		scrape(t, m).expect(t, samples{"table_rows:t": 2})
		expectDenied(t, m, user, "cat mnt/_metrics.txt")
	}
}

func TestMetricsCountSpills(t *testing.T) {
	m := mounttest.Start(t, t.TempDir(), "--memory", "64MiB")
	m.Run("mkdir mnt/t; (echo word; seq -f 'a-long-enough-word-%.0f' 600000) > a.csv; cp a.csv mnt/t/incoming/")
	m.Expect("wc -l < mnt/t/query/order:-word/out.csv", "600001\n")
	scrape(t, m).expectPositive(t, "spills_total")
}
