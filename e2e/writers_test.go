package e2e

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"example.com/tablefs/fs/mounttest"
)

// writer is one way to send the file a.csv to the directory $IN.
type writer struct {
	name, script string
	// pack runs first, and does not touch the mount.
	pack  string
	needs []string
	// dataPython says that the script runs $PYTHON.
	dataPython bool
	// ignoresClose marks a tool that does not report an error from close.
	ignoresClose bool
	// hides is a signal on which the tool closes its file as if it were whole.
	hides syscall.Signal
	// defers is a signal that the tool may put off until it has sent the whole file.
	defers syscall.Signal
}

const sftpServer = "/usr/lib/openssh/sftp-server"

func python(name, code string) writer {
	return writer{name: name, script: `python3 -c "import os, shutil, subprocess` + "\n" + code + `"`, needs: []string{"python3"}}
}

// duckDB copies the lines of a.csv as they are, so that it can send a bad file.
func duckDB(name, first string) writer {
	return writer{name: name, dataPython: true, ignoresClose: true, defers: syscall.SIGINT, script: `$PYTHON -c "import duckdb` + "\n" + first + `
duckdb.sql('''COPY (FROM read_csv('a.csv', header=false, delim='|', quote='', auto_detect=false, columns={'line': 'text'}))
	TO '$IN/a.csv' (HEADER false, DELIMITER '|', QUOTE '')''')"`}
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
	python("python subprocess", `with open('$IN/a.csv', 'w') as f, open('a.csv') as lines:
	f.write(next(lines)); f.flush(); subprocess.run('true'); f.writelines(lines)`),
	python("copy2", "shutil.copy2('a.csv', '$IN')"),
	python("backwards", `data = open('a.csv', 'rb').read()
with open('$IN/a.csv', 'wb') as f:
	for at in reversed(range(0, len(data), 5000)): os.pwrite(f.fileno(), data[at:at + 5000], at)`),
	{name: "tar", pack: `tar cf a.tar a.csv`, script: `tar xf a.tar -C $IN`},
	{name: "install", script: `install -m 644 a.csv $IN/`},
	{name: "unzip", pack: `zip -q0 a.zip a.csv`, script: `unzip -q a.zip -d $IN`, needs: []string{"zip", "unzip"}, ignoresClose: true},
	{name: "rsync", script: `rsync -a a.csv $IN/`, needs: []string{"rsync"}},
	{name: "rsync --inplace", script: `rsync -a --inplace a.csv $IN/`, needs: []string{"rsync"}},
	{name: "sftp", script: `sftp -q -b - -D ` + sftpServer + ` <<< "put -p a.csv $IN/"`, needs: []string{"sftp", sftpServer}, hides: syscall.SIGINT},
	{name: "pandas", dataPython: true, script: `$PYTHON -c "import pandas
pandas.DataFrame(open('a.csv').read().splitlines()).to_csv('$IN/a.csv', sep='|', header=False, index=False)"`},
	duckDB("duckdb", ""),
	duckDB("duckdb onto its own file", `open('$IN/a.csv', 'w').close()`),
}

// eachWriter gives every writer a mount of its own.
func eachWriter(t *testing.T, test func(*testing.T, *mounttest.Mount, writer)) {
	for _, w := range writers {
		t.Run(w.name, func(t *testing.T) {
			mounttest.RequirePrograms(t, w.needs...)
			if w.dataPython {
				w.script = fmt.Sprintf("PYTHON='%s'\n%s", mounttest.DataPython(t), w.script)
			}
			test(t, start(t), w)
		})
	}
}

// aim creates a table and the writer's source, and returns the script that sends it.
func (w writer) aim(t *testing.T, m *mounttest.Mount, table, content string) string {
	t.Helper()
	if err := os.WriteFile(filepath.Join(m.Home, "a.csv"), []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	m.Run("mkdir mnt/" + table + "\n" + w.pack)
	return fmt.Sprintf("set -e; IN=mnt/%s/incoming\n%s", table, w.script)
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
	content := numberedHeader + numberedRows(0, 3000)
	eachWriter(t, func(t *testing.T, m *mounttest.Mount, w writer) {
		m.Run(w.aim(t, m, "t", content) + "\ncp mnt/t/query/out.csv got.csv")
		if got := readFile(t, filepath.Join(m.Home, "got.csv")); got != content {
			t.Errorf("the table has %d bytes, and the file %d", len(got), len(content))
		}
		m.Expect(`awk -F, 'NR > 1 && $4 != 0 {print $2, $3, $4}' mnt/t/loads.csv; find mnt/t/incoming mnt/t/rejected -mindepth 1; cat mnt/_errors.log`,
			"a.csv loaded 3000\n")
	})
}

func TestEveryWriterFailsOnABadFile(t *testing.T) {
	const badRow = "1,too,many,fields\n"
	last := numberedHeader + numberedRows(0, 100) + badRow
	// A writer may run 64 MiB ahead of the loader, so only a longer file is sure to fail a write.
	long := last + numberedRows(100, 600_000)
	eachWriter(t, func(t *testing.T, m *mounttest.Mount, w writer) {
		early := long
		if !w.ignoresClose {
			early = last + numberedRows(100, 16_000)
		}
		for table, content := range map[string]string{"early": early, "last": last} {
			output, err := m.Try(w.aim(t, m, table, content))
			if err == nil && (table == "early" || !w.ignoresClose) {
				t.Errorf("%s: the writer succeeded: %s", table, output)
			}
			m.Expect("ls a.csv; cd mnt/"+table+"; cat query/out.csv | tail -n +2; grep -l 'line 102' rejected/*.error | wc -l", "a.csv\n1\n")
		}
	})
}

func TestEveryKilledWriterLoadsNothing(t *testing.T) {
	content := numberedHeader + numberedRows(0, 100_000)
	eachWriter(t, func(t *testing.T, m *mounttest.Mount, w writer) {
		for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGTERM, syscall.SIGINT} {
			if signal == w.hides {
				checkResendMends(t, m, w.aim(t, m, "t", content), signal, content)
				continue
			}
			// A writer can outrun the signal. It has then sent the whole file, and is run again.
			loaded := content
			for attempt := 0; loaded == content && attempt < 10; attempt++ {
				table := fmt.Sprintf("t%d_%d", signal, attempt)
				script := w.aim(t, m, table, content)
				signalInMidFile(t, m, script, signal)
				if loaded = m.Run("cat mnt/" + table + "/query/out.csv"); loaded == content && signal == w.defers {
					loaded = ""
				}
			}
			if rows := strings.Count(loaded, "\n") - 1; rows > 0 {
				t.Errorf("%v: %d rows loaded", signal, rows)
			}
		}
	})
}

func checkResendMends(t *testing.T, m *mounttest.Mount, script string, signal syscall.Signal, content string) {
	t.Helper()
	signalInMidFile(t, m, script, signal)
	m.Run(script)
	if got := m.Run("cat mnt/t/query/out.csv"); got != content {
		t.Errorf("after %v and a second try the table has %d bytes, and the file %d", signal, len(got), len(content))
	}
}

// signalInMidFile signals a script's process group, as a terminal or a service
// manager does, once the daemon has spooled some of its file.
func signalInMidFile(t *testing.T, m *mounttest.Mount, script string, signal syscall.Signal) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	shell := exec.CommandContext(ctx, "env", "--default-signal", "bash", "-c", script)
	var output strings.Builder // makes Wait last until every process of the group has ended
	shell.Dir, shell.Stderr, shell.SysProcAttr = m.Home, &output, &syscall.SysProcAttr{Setpgid: true}
	enough := bytesWritten(t, m.PID()) + 256<<10
	if err := shell.Start(); err != nil {
		t.Fatal(err)
	}
	for bytesWritten(t, m.PID()) < enough && ctx.Err() == nil {
		time.Sleep(time.Millisecond)
	}
	if err := syscall.Kill(-shell.Process.Pid, signal); err != nil {
		t.Error(err)
	}
	if err := shell.Wait(); ctx.Err() != nil {
		t.Fatalf("the writer hung: %v: %s", err, &output)
	}
}

func bytesWritten(t *testing.T, pid int) (written uint64) {
	t.Helper()
	var read uint64
	if _, err := fmt.Sscanf(readFile(t, fmt.Sprintf("/proc/%d/io", pid)), "rchar: %d\nwchar: %d", &read, &written); err != nil {
		t.Fatal(err)
	}
	return written
}
