package e2e

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"testing"

	"example.com/tablefs/fs/mounttest"
	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/stress"
)

// slowViews gives a table of 200,000 rows, a view of all its pairs, and one that counts most of those.
const slowViews = `mkdir mnt/t mnt/empty; (echo n; seq 200000) > t.csv; cp t.csv mnt/t/incoming/; echo 'CREATE TABLE e (n INT);' > mnt/_sql
echo 'SELECT a.n, b.n * 7919 % 100003 AS m FROM t a, t b' > mnt/_views/pairs.sql
echo 'SELECT count(*) AS n FROM t a, t b WHERE a.n + b.n <> 77' > mnt/_views/slow.sql
running() { [ "$(grep -c "$1" mnt/_running.csv)" = "$2" ]; }
await() { for _ in $(seq 600); do if "$@"; then return; fi; sleep 0.05; done; echo "never: $*"; cat mnt/_running.csv; false; }
trap 'kill $(jobs -p) 2>/dev/null || true' EXIT
`

func startWith(t *testing.T, flags ...string) *mounttest.Mount {
	return mounttest.Start(t, t.TempDir(), flags...)
}

func TestHeadAndListingsStartNoUnboundedWork(t *testing.T) {
	m := startWith(t)
	m.Expect(slowViews+`head -n 2 mnt/_views/pairs.csv
		`+mounttest.Binary(t)+` cat store _views/pairs.csv | head -n 1
		echo 'SELECT 1 AS n' > mnt/_views/quick.sql
		ls -l mnt/_views | awk '/csv$/ { print $5, $NF }'
		await running _views 0`, "n,m\n1,7919\nn,m\n1099511627776 pairs.csv\n4 quick.csv\n1099511627776 slow.csv\n")
}

func TestASmallQueryPassesLargeOnesWhichCanBeKilled(t *testing.T) {
	m := startWith(t, "--memory", "128MiB")
	m.Expect(slowViews+`for i in 1 2 3 4; do cat mnt/_views/slow.csv 2> $i.err & done
		await running ,query,_views/slow.csv, 4
		cat 'mnt/e/query/select:count(*) as n/out.csv' 'mnt/t/query/select:sum(n) as n/out.csv'
		awk -F, -v pid=$! '$5 == pid { print "KILL QUERY " $1 ";" }' mnt/_running.csv > mnt/_sql
		wait $! || cat 4.err
		grep -c 'ended by KILL QUERY' mnt/_errors.log
		kill $(jobs -p)
		await running slow.csv 0`, "n\n0\nn\n20000100000\ncat: mnt/_views/slow.csv: Operation canceled\n1\n")
}

func TestASmallQueryPassesLargeOnesThatAreBeingRead(t *testing.T) {
	m := startWith(t, "--memory", "128MiB")
	m.Expect(slowViews+`echo 'SELECT a.n FROM t a, t b WHERE a.n * 7 + b.n * 3 = 100000 OR a.n + b.n = 9' > mnt/_views/rare.sql
		for i in 1 2 3 4 5; do head -n 1000000000 mnt/_views/rare.csv > /dev/null & await running ,query,_views/rare.csv, $i; sleep 0.2; done
		cat 'mnt/t/query/select:sum(n) as n/out.csv'`, "n\n20000100000\n")
}

func TestQueriesAreBoundInTimeAndScratch(t *testing.T) {
	startWith(t, "--scratch", "4MiB", "--memory", "128MiB").Expect(slowViews+`cat mnt/_views/pairs.csv >/dev/null || grep -c -e --scratch mnt/_errors.log`,
		"cat: mnt/_views/pairs.csv: Disk quota exceeded\n1\n")
	startWith(t, "--query-timeout", "1s").Expect(slowViews+`cat mnt/_views/slow.csv || grep -c -e --query-timeout mnt/_errors.log`,
		"cat: mnt/_views/slow.csv: Timer expired\n1\n")
}

func TestPausedExportsLeaveTheDiskToDrops(t *testing.T) {
	m := startOnSmallDisk(t)
	m.Run(`mkdir mnt/t; awk 'BEGIN { print "n"; for (i = 0; i < 40000; i++) print int(rand() * 1e9) }' > t.csv; cp t.csv mnt/t/incoming/`)
	refused := 0
	for i := range 33 {
		file, err := os.Open(m.Path(fmt.Sprintf("t/query/n>%d/out.parquet", i)))
		if errors.Is(err, syscall.EDQUOT) {
			refused++
		} else if err != nil {
			t.Fatal(err)
		} else {
			defer disk.Release(file)
		}
	}
	m.Expect(`cp t.csv mnt/t/incoming/second.csv; cat 'mnt/t/query/select:count(*) as n/out.csv'
		awk -F, '{ bytes += $9 } END { print (bytes > 1e6 && bytes < 2.1e6) }' mnt/_running.csv`, "n\n80000\n1\n")
	t.Logf("%d were refused at once", refused)
}

func TestGuestsSeeOnlyTheirOwnWork(t *testing.T) {
	m := startWithSecret(t, sharingFlags...)
	m.Run(as(writerUser, `printf 'id,word\n3,mine\n' > mnt/t/incoming/mine.csv; printf 'x\n' > mnt/t/incoming/w.part`))
	m.Run(`echo 'SELECT path FROM _running' > mnt/_views/work.sql`)
	m.Expect(as(writerUser, `grep -o '"file":"[^"]*"' mnt/_events.jsonl`), "\"file\":\"mine.csv\"\n")
	m.Expect("exec 3< mnt/t/query/id=1/out.csv; "+as(readerUser, `cat mnt/_views/work.csv mnt/_events.jsonl; grep -c id= mnt/_running.csv || cut -d, -f1,2,6 mnt/_tables.csv`)+
		"; cut -d, -f6 mnt/_tables.csv", "path\n_views/work.csv\n0\ntable,rows,waiting\nt,3,0\nwaiting\n1\n")
	expectDenied(t, m, writerUser, "cat mnt/_tables.csv")
}

func TestFewDescriptorsServeManyTablesAndFiles(t *testing.T) {
	t.Parallel()
	tables, limit, files := stress.Pick(150, 10_000), stress.Pick(256, 1024), stress.Pick(300, 1200)
	tablefs := fmt.Sprintf("prlimit --nofile=%d %s", limit, mounttest.Binary(t))
	m := mounttest.StartDaemon(t, t.TempDir(), exec.Command("sh", "-c", "exec "+tablefs+" mount --foreground store mnt"))
	for i := range tables {
		name := fmt.Sprint("t", i)
		if err := errors.Join(os.Mkdir(m.Path(name), 0o700), os.WriteFile(m.Path(name+"/incoming/a.csv"), fmt.Append(nil, "n\n", i, "\n"), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	for i := range tables {
		if rows, err := os.ReadFile(m.Path(fmt.Sprint("t", i, "/query/out.csv"))); string(rows) != fmt.Sprint("n\n", i, "\n") {
			t.Fatalf("table %d: %q, %v", i, rows, err)
		}
	}
	m.Expect(`echo 'SELECT sum(rows) AS n FROM _loads' > mnt/_views/all.sql; cat mnt/_views/all.csv`, fmt.Sprint("n\n", tables, "\n"))
	m.Expect(fmt.Sprintf(`echo "CREATE TABLE many (n INT) TBLPROPERTIES (bad_records='redirect');" > mnt/_sql
		mkdir d; for i in $(seq %d); do printf 'n\n%%d\nx\n' $i > d/f$i.csv; done
		cp -r d mnt/many/incoming/d.part; mv mnt/many/incoming/d.part mnt/many/incoming/d
		%s load store many d/*.csv > /dev/null
		cat 'mnt/many/query/select:count(*) as n/out.csv'; ls mnt/many/rejected | grep -c csv$`, files, tablefs), fmt.Sprint("n\n", 2*files, "\n", 2*files, "\n"))
	for _, command := range []string{"backup store copy", "backup store copy", "check copy", "clean store"} {
		run := exec.CommandContext(t.Context(), "sh", "-c", tablefs+" "+command) // which may take minutes
		run.Dir = m.Home
		if output, err := run.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v: %s", command, err, output)
		}
	}
}

func TestAFileThatTheQuotaEmptiedCannotBeRetried(t *testing.T) {
	start(t).Expect(`echo "CREATE TABLE t (n INT) TBLPROPERTIES (quota = '1MiB');" > mnt/_sql; (echo n; seq 400000) > a.csv
		cp a.csv mnt/t/incoming/ 2>&1 | grep -c -m1 quota
		until [ -e mnt/t/rejected/a.csv ]; do sleep 0.02; done
		mv mnt/t/rejected/a.csv mnt/t/incoming/ 2> /dev/null || ls mnt/t/rejected/a.csv`, "1\nmnt/t/rejected/a.csv\n")
}
