//go:build stress

package e2e

import (
	"bufio"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"example.com/tablefs/fs/mounttest"
)

const (
	narrowRows, wideRows = 3_000_000, 300_000
	wideColumns          = 120
)

// readers reads a file of a table 16 times at once, each with a filter of its own that keeps every row.
func readers(table, file string) string {
	return fmt.Sprintf(`for i in $(seq 16); do cat "mnt/%s/query/id>-$i/%s" >/dev/null & jobs+=($!); done;`, table, file)
}

const (
	twoLoads = `cp $DATA/narrow.csv mnt/narrow/incoming/b.csv & jobs+=($!); cp $DATA/wide.csv mnt/wide/incoming/b.csv & jobs+=($!);`
)

// The work of the daemon is a script, and that of a command its arguments. Want is what either prints.
var memoryCases = []struct{ name, daemon, command, want string }{
	{name: "readers during loads", daemon: readers("narrow", "out.csv") + twoLoads + awaitAll},
	{name: "wide readers during loads", daemon: readers("wide", "out.csv") + twoLoads + awaitAll},
	{name: "sorts at once", daemon: readers("narrow", "id<200000/order:note/out.csv") + awaitAll},
	{name: "exports at once", daemon: readers("narrow", "id<1000000/out.parquet") + awaitAll},
	{name: "compressed loads at once", daemon: `for i in $(seq 8); do mkdir mnt/z$i; cp $DATA/narrow.csv.gz mnt/z$i/incoming/ & jobs+=($!); done;` + awaitAll},
	{name: "multiplied text", daemon: `cat "mnt/narrow/query/limit:2048/select:repeat(note,3000) as r/select:r,r as a,r as b,r as c,r as d,r as e/out.csv" | wc -l`, want: "2049\n"},
	{name: "slow uploads", daemon: `mkdir mnt/up; for i in $(seq 200); do { head -n 20000 $DATA/narrow.csv; sleep 3; echo $i,1,x; } > mnt/up/incoming/$i.csv & jobs+=($!); done;` + awaitAll},
	{name: "sort", command: `sql store 'SELECT * FROM narrow ORDER BY note' | wc -l`, want: fmt.Sprintln(narrowRows + 1)},
	{name: "wide sort", command: `sql store 'SELECT * FROM wide ORDER BY c1, c2' | wc -l`, want: fmt.Sprintln(wideRows + 1)},
	{name: "group by", command: `sql store 'SELECT note, count(*), sum(amount) FROM narrow GROUP BY note' | wc -l`, want: fmt.Sprintln(narrowRows + 1)},
	{name: "count distinct", command: `sql store 'SELECT count(DISTINCT note) AS n, count(DISTINCT id) AS m FROM narrow'`, want: fmt.Sprintf("n,m\n%d,%[1]d\n", narrowRows)},
	{name: "join", command: `sql store 'SELECT count(*) AS n FROM narrow a JOIN narrow b ON a.note = b.note WHERE a.amount >= b.amount'`, want: fmt.Sprintf("n\n%d\n", narrowRows)},
	{name: "compaction", command: `sql store "ALTER TABLE narrow COMPACT 'major'" >/dev/null`},
	{name: "wide compaction", command: `sql store "ALTER TABLE wide COMPACT 'major'" >/dev/null`},
	{name: "btree", command: `sql store 'CREATE INDEX notes ON narrow (note) USING btree' >/dev/null`},
	{name: "wide parquet", command: `cat store wide/query/out.parquet | tail -c 4`, want: "PAR1"},
	{name: "publish", command: `publish store narrow published >/dev/null`},
}

func TestWorkStaysWithinMemory(t *testing.T) {
	mounttest.RequirePrograms(t, "gzip", "time")
	data, tablefs := memoryData(t), mounttest.Binary(t)
	for _, limit := range []int{64, 128, 1024} {
		flag := fmt.Sprintf("--memory=%dMiB", limit)
		for _, c := range memoryCases {
			t.Run(fmt.Sprint(limit, "/", c.name), func(t *testing.T) {
				if c.daemon != "" && limit < 128 {
					t.Skip("beside the program itself, this limit has no room for the buffers of so many clients")
				}
				home := t.TempDir()
				if err := os.CopyFS(filepath.Join(home, "store"), os.DirFS(filepath.Join(data, "store"))); err != nil {
					t.Fatal(err)
				}
				m := mounttest.Start(t, home, flag)
				var peak int
				if c.daemon != "" {
					m.Expect("DATA="+data+"; "+c.daemon, c.want)
					peak = residentKiB(t, m, "VmHWM")
				} else {
					m.Expect("set -o pipefail; env time -o peak -f %M "+tablefs+" "+strings.Replace(c.command, " ", " "+flag+" ", 1), c.want)
					peak = number(t, m.Run("cat peak"))
				}
				if t.Logf("%d MiB", peak>>10); peak > limit<<10 {
					t.Errorf("the peak is past the limit of %d MiB", limit)
				}
			})
		}
	}
}

func TestIdleDaemonGivesMemoryBack(t *testing.T) {
	const mostKiB = 50_000_000 >> 10
	data := memoryData(t)
	m := mounttest.Start(t, data)
	m.Run("mkdir mnt/few; printf 'id\n1\n' > mnt/few/incoming/a.csv")
	follower := exec.CommandContext(t.Context(), "cat", m.Path("few/query/follow.csv"))
	if err := follower.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = follower.Wait() }) // it is killed
	var open []*os.File
	for _, path := range []string{"wide/query/out.csv", "narrow/query/order:note/out.csv"} {
		file, err := os.Open(m.Path(path))
		if err == nil {
			defer func() { _ = file.Close() }()
			_, err = file.Read(make([]byte, 4096))
		}
		if open = append(open, file); err != nil {
			t.Fatal(err)
		}
	}
	m.Run("DATA=.;" + readers("wide", "out.csv") + twoLoads + "cat mnt/narrow/query/order:-note/out.parquet >/dev/null;" + awaitAll)
	t.Logf("after the work: %d MiB", residentKiB(t, m, "VmRSS")>>10)
	mounttest.Eventually(t, "the daemon is small again", func() bool { return residentKiB(t, m, "VmRSS") < mostKiB })
	t.Logf("idle: %d MiB", residentKiB(t, m, "VmRSS")>>10)
	for _, file := range open {
		if _, err := file.ReadAt(make([]byte, 4096), 10<<20); err != nil {
			t.Errorf("after the rest: %v", err)
		}
	}
}

// memoryData returns a directory with a store whose tables have two segments each, and more rows to load.
func memoryData(t *testing.T) string {
	m, random := mounttest.Start(t, t.TempDir()), rand.New(rand.NewPCG(1, 2))
	wideHeader := "id"
	for column := 1; column < wideColumns; column++ {
		wideHeader += fmt.Sprint(",c", column)
	}
	load := func(table, header string, rows int, rest func(line []byte) []byte) {
		for _, first := range []int{0, rows / 2} {
			writeRows(t, filepath.Join(m.Home, table+".csv"), header, first, first+rows/2, rest)
			m.Run(fmt.Sprintf("%s load store %s %[2]s.csv", mounttest.Binary(t), table))
		}
		m.Run(fmt.Sprintf("sed -i 2d %s.csv", table)) // so that it is no duplicate
	}
	load("narrow", "id,amount,note", narrowRows, func(line []byte) []byte {
		return fmt.Appendf(line, ",%d,note %x of %x", random.IntN(1e6), random.Uint64(), random.Uint64())
	})
	load("wide", wideHeader, wideRows, func(line []byte) []byte {
		for column := 1; column < wideColumns; column++ {
			if line = append(line, ','); column%4 == 0 {
				line = append(line, 'k', byte('a'+random.IntN(26)))
			} else if random.IntN(4) > 0 {
				line = strconv.AppendInt(line, random.Int64N(1000), 10)
			}
		}
		return line
	})
	m.Run("head -n 500000 narrow.csv | gzip -1 > narrow.csv.gz")
	m.Stop()
	return m.Home
}

func writeRows(t *testing.T, path, header string, first, end int, rest func(line []byte) []byte) {
	file, err := os.Create(path)
	if err != nil {
		t.Fatal(err)
	}
	out := bufio.NewWriter(file) // keeps its first error for Flush
	_, _ = fmt.Fprintln(out, header)
	for id := first; id < end; id++ {
		_, _ = out.Write(append(rest(strconv.AppendInt(out.AvailableBuffer(), int64(id), 10)), '\n'))
	}
	if err := errors.Join(out.Flush(), file.Close()); err != nil {
		t.Fatal(err)
	}
}
