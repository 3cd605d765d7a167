package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"example.com/tablefs/fs/mounttest"
)

// writer is one way to send the file a.csv to the directory $IN.
type writer struct {
	name, script string
	// pack runs first, and does not touch the mount.
	pack  string
	needs []string
	// prelude makes the script Python, to be run by a child of a process that has run the prelude.
	prelude string
	// dataPython says that the prelude imports more than the standard library.
	dataPython bool
	// ignoresClose marks a tool that does not report an error from close.
	ignoresClose bool
	// defers is a signal that the tool may put off until it has sent the whole file.
	defers syscall.Signal
}

const sftpServer = "/usr/lib/openssh/sftp-server"

func python(name, code string) writer {
	return writer{name: name, script: `python3 -S -c "import os` + "\n" + code + `"`, needs: []string{"python3"}}
}

// duckDB copies the lines of a.csv as they are, so that it can send a bad file.
func duckDB(name, first string) writer {
	const prelude = "import duckdb; duckdb.sql('SET threads = 1')" // threads do not survive a fork
	return writer{name: name, prelude: prelude, dataPython: true, ignoresClose: true, defers: syscall.SIGINT, script: first + `
duckdb.sql('SET threads = 2')
duckdb.sql("""COPY (FROM read_csv('a.csv', header=false, delim='|', quote='', auto_detect=false, columns={'line': 'text'}))
	TO '$IN/a.csv' (HEADER false, DELIMITER '|', QUOTE '')""")`}
}

var writers = []writer{
	{name: "cp", script: `cp a.csv $IN/`},
	{name: "cp -p", script: `cp -p a.csv $IN/`},
	{name: "mv", script: `mv a.csv $IN/`},
	{name: "tee", script: `tee $IN/a.csv < a.csv > /dev/null`},
	{name: "curl", script: `curl -sS -o $IN/a.csv "file://$PWD/a.csv"`, needs: []string{"curl"}},
	{name: "cat", script: `cat a.csv > $IN/a.csv`},
	{name: "echo", script: `echo "$(< a.csv)" > $IN/a.csv`, ignoresClose: true},
	{name: "dd", script: `dd if=a.csv of=$IN/a.csv bs=4k status=none`},
	{name: "sort", script: `sort -s -k9 a.csv -o $IN/a.csv`},
	{name: "group", script: `{ head -1 a.csv; tail -n +2 a.csv; } > $IN/a.csv`, ignoresClose: true},
	{name: "loop", pack: `split -n 5 a.csv part`, script: `for p in part*; do cat $p; done > $IN/a.csv`, ignoresClose: true},
	{name: "exec", script: `exec 3> $IN/a.csv; while read -r -N 9999 s || [[ $s ]]; do echo -n "$s" >&3; done < a.csv; exec 3>&-`, ignoresClose: true},
	python("python", "with open('$IN/a.csv', 'w') as f: f.writelines(open('a.csv'))"),
	{name: "python subprocess", prelude: "import subprocess", script: `with open('$IN/a.csv', 'w') as f, open('a.csv') as lines:
	f.write(next(lines)); f.flush(); subprocess.run('true'); f.writelines(lines)`},
	{name: "copy2", prelude: "import shutil", script: "shutil.copy2('a.csv', '$IN')"},
	python("backwards", `data = open('a.csv', 'rb').read()
with open('$IN/a.csv', 'wb') as f:
	for at in reversed(range(0, len(data), 5000)): os.pwrite(f.fileno(), data[at:at + 5000], at)`),
	{name: "tar", pack: `tar cf a.tar a.csv`, script: `tar xf a.tar -C $IN`},
	{name: "install", script: `install -m 644 a.csv $IN/`},
	{name: "unzip", pack: `zip -q0 a.zip a.csv`, script: `unzip -q a.zip -d $IN`, needs: []string{"zip", "unzip"}, ignoresClose: true},
	{name: "rsync", script: `rsync -a a.csv $IN/`, needs: []string{"rsync"}},
	{name: "rsync --inplace", script: `rsync -a --inplace a.csv $IN/`, needs: []string{"rsync"}},
	{name: "sftp", script: `sftp -q -b - -D ` + sftpServer + ` <<< "put -p a.csv $IN/"`, needs: []string{"sftp", sftpServer}},
	{name: "pandas", prelude: "import pandas", dataPython: true,
		script: `pandas.DataFrame(open('a.csv').read().splitlines()).to_csv('$IN/a.csv', sep='|', header=False, index=False)`},
	duckDB("duckdb", ""),
	duckDB("duckdb onto its own file", `open('$IN/a.csv', 'w').close()`),
}

// eachWriter lends every writer one of a few mounts, since starting one is slow under emulation. The test gets a
// function that creates a table. It does the owner's part in this process, for the same reason.
func eachWriter(t *testing.T, test func(t *testing.T, m *mounttest.Mount, s *sender, newTable func() string)) {
	mounts := make(chan *mounttest.Mount, 3)
	for range cap(mounts) {
		mounts <- mounttest.Start(t, t.TempDir(), site.flags...)
	}
	for i, w := range writers {
		t.Run(w.name, func(t *testing.T) {
			mounttest.RequirePrograms(t, w.needs...)
			t.Parallel()
			m := (<-mounts).In(t)
			defer func() { mounts <- m }()
			tables := 0
			test(t, m, newSender(t, m.As(site.writer), w), func() string {
				tables++
				table := fmt.Sprintf("w%d_%d", i, tables)
				if err := os.Mkdir(m.Path(table), 0o700); err != nil {
					t.Fatal(err)
				}
				return table
			})
		})
	}
}

// numberedRows makes a file that is still valid when cut off almost anywhere.
func numberedRows(from, to int) string {
	var rows strings.Builder
	padding := strings.Repeat("x", 120)
	for id := from; id < to; id++ {
		fmt.Fprintf(&rows, "%d,%s\n", id, padding)
	}
	return rows.String()
}

const numberedHeader = "id,note\n"

func TestEveryWriterLoadsOnce(t *testing.T) {
	eachWriter(t, func(t *testing.T, m *mounttest.Mount, s *sender, newTable func() string) {
		random := rand.New(rand.NewPCG(3, 4))
		logged := readFile(t, m.Path("_errors.log"))
		for i := 1; i <= site.goodFiles; i++ {
			// The first takes several writes of any tool, and most of the others are small.
			table, rows := newTable(), 3000
			if i > 1 {
				rows = 1 + random.IntN(2<<(i%10))
			}
			content := numberedHeader + numberedRows(0, rows)
			sent := content
			// Without its last newline, a file of whole blocks is taken for one that was cut off.
			if i%2 == 0 && (len(content)-1)%1024 != 0 {
				sent = strings.TrimSuffix(content, "\n")
			}
			output, err := s.send(table, sent).wait()
			if got := readFile(t, m.Path(table+"/query/out.csv")); err != nil || got != content {
				site.count(goodRefused)
				t.Errorf("a file of %d bytes: %v: %s; the table has %d, ending %q", len(sent), err, output, len(got), ending(got))
				continue
			}
			site.count(goodLoaded)
			expectOneLoad(t, m, table, rows)
		}
		if now := readFile(t, m.Path("_errors.log")); now != logged {
			t.Errorf("_errors.log has: %s", strings.TrimPrefix(now, logged))
		}
	})
}

// loadWithRows matches the file, status and rows of a line of loads.csv.
var loadWithRows = regexp.MustCompile(`(?m)^\d*,([^,]*,[^,]*,[1-9]\d*),`)

// expectOneLoad checks that a table has loaded a.csv once, and keeps no file.
func expectOneLoad(t *testing.T, m *mounttest.Mount, table string, rows int) {
	t.Helper()
	loads := readFile(t, m.Path(table+"/loads.csv"))
	if found := loadWithRows.FindAllStringSubmatch(loads, -1); len(found) != 1 || found[0][1] != fmt.Sprint("a.csv,loaded,", rows) {
		t.Errorf("want one load of %d rows:\n%s", rows, loads)
	}
	for _, dir := range []string{"/incoming", "/rejected"} {
		if files, err := os.ReadDir(m.Path(table + dir)); err != nil || len(files) > 0 {
			t.Errorf("%s has %v: %v", table+dir, files, err)
		}
	}
}

func ending(text string) string { return text[max(0, len(text)-60):] }

func TestEveryWriterFailsOnABadFile(t *testing.T) {
	const badRow = "1,too,many,fields\n"
	last := numberedHeader + numberedRows(0, 100) + badRow
	early, long := last+numberedRows(100, 3000), ""
	if !site.slow {
		early = last + numberedRows(100, 16_000)
		// A writer may run 64 MiB ahead of the loader, so only a longer file is sure to fail a write.
		long = last + numberedRows(100, 600_000)
	}
	eachWriter(t, func(t *testing.T, m *mounttest.Mount, s *sender, newTable func() string) {
		files := map[string]string{"last": last}
		if !s.ignoresClose {
			files["early"] = early
		} else if long != "" {
			files["early"] = long
		}
		for fault, content := range files {
			table := newTable()
			output, err := s.send(table, content).wait()
			if err == nil && (fault == "early" || !s.ignoresClose) {
				t.Errorf("%s: the writer succeeded: %s", fault, output)
			}
			m.Expect("ls a.csv; cd mnt/"+table+"; cat query/out.csv | tail -n +2; grep -l 'line 102' rejected/*.error | wc -l", "a.csv\n1\n")
		}
	})
}

func TestEveryKilledWriterLoadsNothing(t *testing.T) {
	rows := numberedRows(0, 150_000)
	eachWriter(t, func(t *testing.T, m *mounttest.Mount, s *sender, newTable func() string) {
		random := rand.New(rand.NewPCG(5, 6))
		size, results := 600<<10, map[string]int{}
		for done := 0; done < site.interruptions; {
			table, signal := newTable(), site.signals[done%len(site.signals)]
			// A varied first row moves the rows against the writer's blocks.
			content := numberedHeader + linesAround(rows, random.IntN(100<<10), size)
			spooled := s.interrupt(table, content, signal, 16<<10+random.IntN(160<<10))
			// A killed script's children may still be closing their files.
			mounttest.Eventually(t, "the file is closed", func() bool {
				return !strings.Contains(readFile(t, m.Path(table+"/loads.csv")), ",loading,")
			})
			result := m.Path(table + "/query/out.csv")
			loaded := readFile(t, result)
			results[result] = len(loaded)

			switch {
			case loaded != content && strings.Count(loaded, "\n") > 1:
				judgePart(t, signal, content, loaded)
			case loaded != content && spooled < len(content):
				site.count(nothingLoaded)
			case signal == s.defers:
				site.count(signalDeferred)
			case 2*size < len(rows): // the writer outran the signal
				size += size / 2
				continue
			default:
				t.Fatalf("%v never came in mid-file", signal)
			}
			done++
		}
		for result, size := range results {
			if now := readFile(t, result); len(now) != size {
				t.Errorf("%s grew later, from %d bytes to %d", result, size, len(now))
			}
		}
	})
}

// linesAround returns the lines of a text that hold its bytes from one offset on, for a length.
func linesAround(text string, from, length int) string {
	to := from + length
	return text[strings.LastIndexByte(text[:from], '\n')+1 : to+strings.IndexByte(text[to:], '\n')+1]
}

// judgePart fails the test for an interrupted file that loaded, unless its rows are whole and the daemon could not know.
func judgePart(t *testing.T, signal syscall.Signal, content, loaded string) {
	t.Helper()
	outcome := wholeRowsLoaded
	if !strings.HasPrefix(content, loaded) {
		outcome = cutRowLoaded
	}
	site.count(outcome)
	if outcome == cutRowLoaded || !site.blind {
		t.Errorf("%v: %s: %d of %d bytes, ending %q", signal, outcome, len(loaded), len(content), ending(loaded))
	}
}
