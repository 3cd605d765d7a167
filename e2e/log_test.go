package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"example.com/tablefs/fs/mounttest"
)

// detached runs a script beside a background mount, and returns the daemon's log.
func detached(t *testing.T, flags, script string) (m *mounttest.Mount, log string) {
	m = mounttest.Start(t, t.TempDir())
	m.Run(fmt.Sprintf("%[1]s mount %[2]s s m\n%[3]s\n%[1]s unmount m", mounttest.Binary(t), flags, script))
	return m, m.Run("cat s/mount.log")
}

const loggedWork = `mkdir m/t; printf 'id,word\n1,secret\n' > a.csv; cp a.csv 'm/t/incoming/a" status=forged.csv'
	printf 'id,word\n2,"secret\n' | cp /dev/stdin m/t/incoming/bad.csv || true
	cat "m/t/query/nothing='secret'/out.csv" || true
	cat m/t/$'x\nlevel=ERROR' || true
	echo 3,secret >> m/t/stream
	echo "UPDATE t SET word = 'x' WHERE word = 'secret'; ALTER TABLE t COMPACT MAJOR;" > m/_sql`

func TestLogTellsOfEachEventAndNoValue(t *testing.T) {
	m, log := detached(t, "", loggedWork)
	for _, want := range []string{
		"level=INFO msg=mount ", "level=INFO msg=unmount ", "msg=compaction table=t ", "msg=statement statement=Update table=t status=done",
		`level=INFO msg=load table=t file="a\" status=forged.csv" status=loaded load=1 rows=1 bad_rows=0 bytes=17 seconds=`,
		"level=WARN msg=load table=t file=bad.csv status=rejected", "msg=failure path=t/query uid=", "kind=bad_data",
	} {
		if !strings.Contains(log, want) {
			t.Errorf("no %q in:\n%s", want, log)
		}
	}
	for line := range strings.Lines(log) {
		if !strings.HasPrefix(line, "time=") || strings.Contains(line, "secret") || strings.Contains(line, "(stream)") {
			t.Errorf("unwanted line: %s", line)
		}
	}
	m.Expect("stat -c %a s/mount.log", "600\n")
}

func TestDebugLogAsJSON(t *testing.T) {
	_, log := detached(t, "--log-level debug --log-format json", loggedWork)
	for line := range strings.Lines(log) {
		if !json.Valid([]byte(line)) {
			t.Errorf("not JSON: %s", line)
		}
	}
	if !strings.Contains(log, `"steps":"nothing='secret'`) || !strings.Contains(log, `"file":"(stream)"`) {
		t.Errorf("no details in:\n%s", log)
	}
}

func TestLogIsBounded(t *testing.T) {
	m, log := detached(t, "", "truncate -s 8M s/mount.log; mkdir m/t; printf 'id\n1\n' > m/t/incoming/a.csv")
	if !strings.Contains(log, "msg=load") || len(log) > 1000 {
		t.Errorf("the new log has %d bytes", len(log))
	}
	m.Run("test $(stat -c %s s/mount.log.1) -ge 8388608")
}

func TestLogFlagsAreChecked(t *testing.T) {
	m, log := detached(t, "--log-level error", loggedWork)
	if log != "" {
		t.Errorf("logged below the level:\n%s", log)
	}
	for _, flag := range []string{"--log-level", "--log-format"} {
		if output, err := m.Try(mounttest.Binary(t) + " mount s m " + flag + " loud"); err == nil || !strings.Contains(output, flag+` "loud"`) {
			t.Errorf("%s loud: %v: %s", flag, err, output)
		}
	}
}

func TestIdleMountSleepsAndStillSeesOtherProcesses(t *testing.T) {
	m := mounttest.Start(t, t.TempDir())
	m.Run(`mkdir mnt/t; printf 'id\n1\n' > mnt/t/incoming/a.csv; printf 'id\n2\n' > b.csv
		echo 'CREATE MATERIALIZED VIEW v AS SELECT count(*) AS n FROM t;' > mnt/_sql`)
	feed, err := os.Open(m.Path("t/query/follow.csv"))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = feed.Close() }()
	followed := make(chan string, 1)
	go func() {
		text := make([]byte, len("id\n1\n2\n"))
		n, _ := io.ReadFull(feed, text)
		followed <- string(text[:n])
	}()
	scrape(t, m).expect(t, samples{"loads_total:loaded": 1}) // a view's rows are no load
	switches := fmt.Sprintf("cat /proc/%d/task/*/status | grep ctxt_switches", m.PID())
	mounttest.Eventually(t, "no thread of the daemon runs for a second", func() bool {
		before := m.Run(switches)
		time.Sleep(time.Second)
		return m.Run(switches) == before
	})
	m.Run(mounttest.Binary(t) + " load store t b.csv")
	mounttest.Eventually(t, "the follower has the new row", func() bool { return len(followed) > 0 })
	if got := <-followed; got != "id\n1\n2\n" {
		t.Errorf("followed %q", got)
	}
}

func TestLogTellsOfRecoveryAndCleaning(t *testing.T) {
	m := mounttest.Start(t, t.TempDir())
	m.Run("mkdir mnt/t")
	file, err := os.Create(m.Path("t/incoming/a.csv"))
	if err == nil {
		_, err = file.WriteString("id\n" + strings.Repeat("12345\n", 100_000))
	}
	if err != nil {
		t.Fatal(err)
	}
	m.Kill()
	_ = file.Close() // the daemon is gone
	log := m.Run(fmt.Sprintf("%[1]s mount --log-level debug store m; ls m/t/rejected; echo 'CLEAN FILES FOR TABLE t;' > m/_sql; %[1]s unmount m; cat store/mount.log", mounttest.Binary(t)))
	for _, want := range []string{"msg=recovery table=t files=", "file=a.csv status=rejected", "msg=clean "} {
		if !strings.Contains(log, want) {
			t.Errorf("no %q in:\n%s", want, log)
		}
	}
}
