package fs_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"example.com/tablefs/fs/mounttest"
)

const (
	makeSource = `printf 'n\n1\n2\n' > a.csv; `
	loadedOnce = `loaded a.csv "n\n1\n2\n"` + "\n"
	rejected   = "rejected a.csv\n"
)

func python(code string) string { return "python3 - <<'END'\n" + code + "\nEND\n" }

func TestWritersLoadOnce(t *testing.T) {
	mounttest.RequirePrograms(t, "python3", "rsync")
	for name, script := range map[string]string{
		"cp":               `cp a.csv mnt/t/in/`,
		"cp -p":            `cp -p a.csv mnt/t/in/`,
		"mv":               `mv a.csv mnt/t/in/`,
		"tee":              `tee mnt/t/in/a.csv < a.csv > /dev/null`,
		"tar":              `tar c a.csv | tar x -C mnt/t/in`,
		"cat":              `cat a.csv > mnt/t/in/a.csv`,
		"append":           `cat a.csv >> mnt/t/in/a.csv`,
		"printf":           `printf 'n\n1\n2\n' > mnt/t/in/a.csv`,
		"dd":               `dd if=a.csv of=mnt/t/in/a.csv bs=1 status=none`,
		"sort":             `sort -n a.csv -o mnt/t/in/a.csv`,
		"group":            `{ echo n; /bin/echo 1; /bin/echo 2; } > mnt/t/in/a.csv`,
		"loop":             `for v in n 1 2; do /bin/printf $v; /bin/echo; done > mnt/t/in/a.csv`,
		"exec":             `exec 3> mnt/t/in/a.csv; printf n >&3; printf '\n1\n' >&3; echo 2 >&3; exec 3>&-`,
		"broken pipe":      `{ echo n; seq 1000000 | head -2; } > mnt/t/in/a.csv 2>&1`,
		"failed bystander": `{ cat a.csv; /bin/false || true; } > mnt/t/in/a.csv`,
		"dev stdout":       `dd if=a.csv of=/dev/stdout status=none > mnt/t/in/a.csv`,
		"install":          `install -p -m 644 a.csv mnt/t/in/`,
		"rsync":            `rsync -a a.csv mnt/t/in/`,
		"rsync inplace":    `rsync -a --inplace a.csv mnt/t/in/`,
		"rename":           `cp a.csv mnt/t/in/a.part; mv mnt/t/in/a.part mnt/t/in/a.csv`,
		"resume":           `echo n > mnt/t/in/a.part; seq 3 >> mnt/t/in/a.part; truncate -s 6 mnt/t/in/a.part; mv mnt/t/in/a.part mnt/t/in/a.csv`,
		"copy2":            python(`import shutil; shutil.copy2('a.csv', 'mnt/t/in')`),
		"out of order":     python(`import os; f = os.open('mnt/t/in/a.csv', os.O_RDWR | os.O_CREAT); os.pwrite(f, b'2\n', 4); os.pwrite(f, b'n\n1\n', 0); assert os.pread(f, 9, 2) == b'1\n2\n'; os.close(f)`),
		"subprocess":       python("import subprocess\nwith open('mnt/t/in/a.csv', 'w') as f:\n f.write('n'); f.flush(); subprocess.run('true'); f.write('\\n1\\n2\\n')"),
		"handed to child":  python("import subprocess as s\nwith open('mnt/t/in/a.csv', 'w') as f:\n p = s.Popen(['sh', '-c', 'read x; cat a.csv'], stdin=s.PIPE, stdout=f)\np.communicate(b'\\n')"),
		"threads at exit":  python("import os, threading, time\nf = os.open('mnt/t/in/a.csv', os.O_WRONLY | os.O_CREAT); os.write(f, b'n\\n1\\n2\\n')\nfor _ in range(8): threading.Thread(target=time.sleep, args=(60,)).start()\nos._exit(0)"),
		"rename loaded":    python(`import os, shutil; shutil.copy('a.csv', 'mnt/t/in'); os.rename('mnt/t/in/a.csv', 'mnt/t/in/b.csv'); os.stat('mnt/t/in/b.csv')`),
		"killed after":     "set +e; exec 2> /dev/null; " + python(`import os, shutil; shutil.copyfile('a.csv', 'mnt/t/in/a.csv'); os.kill(os.getpid(), 9)`),
	} {
		t.Run(name, func(t *testing.T) {
			m := mount(t)
			m.Expect(makeSource+script+"\ncat mnt/t/events mnt/_log; ls -A mnt/t/in", loadedOnce)
		})
	}
}

func TestInterruptedWritersLoadNothing(t *testing.T) {
	mounttest.RequirePrograms(t, "python3")
	for name, script := range map[string]string{
		"kill -9":      `bash -c 'exec > mnt/t/in/a.csv; echo n; kill -9 $$'`,
		"terminated":   `bash -c 'exec > mnt/t/in/a.csv; echo n; kill $$'`,
		"exit 3":       `bash -c 'exec > mnt/t/in/a.csv; echo n; exit 3'`,
		"killed child": `{ echo n; bash -c 'echo 1; kill -9 $$'; echo 2; } > mnt/t/in/a.csv`,
		"ctrl-c":       python("import os, signal\nsignal.signal(2, signal.SIG_DFL)\nwith open('mnt/t/in/a.csv', 'w') as f: f.write('n\\n')\nos.kill(os.getpid(), 2)"),
		"unlinked":     python("import os\nwith open('mnt/t/in/a.csv', 'w') as f: os.unlink(f.name); f.write('n\\n')"),
	} {
		t.Run(name, func(t *testing.T) {
			m := mount(t)
			_, _ = m.Try(script)
			m.Expect("cat mnt/t/events", rejected)
			m.Expect("grep -c '^t/in/a.csv: ' mnt/_log", "1\n")
		})
	}
}

func TestBadFilesFailTheirWriter(t *testing.T) {
	for name, c := range map[string]struct{ content, message, logged string }{
		"at write": {"n\n!\n", "Bad message", "a bad row"},
		"at close": {"n\n1", "Bad message", "incomplete"},
		"by a bug": {"panic\n", "Input/output error", "internal error, please report it: a bug"},
	} {
		t.Run(name, func(t *testing.T) {
			m := mount(t)
			output, err := m.Try(fmt.Sprintf("printf %q > a.csv; mv a.csv mnt/t/in/", c.content))
			if err == nil || !strings.Contains(output, c.message) {
				t.Errorf("mv gave %v: %s", err, output)
			}
			m.Expect("ls a.csv; cat mnt/t/events mnt/_log", "a.csv\n"+rejected+"t/in/a.csv: "+c.logged+"\n")
		})
	}
}

func TestWritesAfterAnErrorFail(t *testing.T) {
	m := mount(t)
	for _, name := range []string{"in/a.csv", "stream"} {
		m.Expect(`{ echo 1; echo '!' || true; echo 2 || echo refused >&3; } 3>&1 2> /dev/null > mnt/t/`+name, "refused\n")
	}
	m.Expect("cat mnt/t/events", rejected+`appended "1\n"`+"\n")
}

func TestLoadedNameLingersForItsWriterOnly(t *testing.T) {
	m := mount(t)
	m.Expect(`echo 1 > mnt/t/in/a.csv
		test -s mnt/t/in/a.csv
		/bin/test ! -e mnt/t/in/a.csv
		echo 2 >> mnt/t/in/a.csv
		echo 3 > a.csv; cp -n a.csv mnt/t/in/
		cat mnt/t/rows`, "1\n2\n3\n")
}

func TestReplacingThroughTmpNameLoadsOnce(t *testing.T) {
	mounttest.RequirePrograms(t, "python3")
	mount(t).Expect(python(`import os, pathlib
os.chdir('mnt/t/in')
pathlib.Path('a.csv').write_text('1\n')
assert os.path.exists('a.csv')
pathlib.Path('tmp_a.csv').write_text('2\n')
os.rename('tmp_a.csv', 'a.csv')`)+"cat mnt/t/events", `loaded a.csv "1\n"`+"\n"+`loaded a.csv "2\n"`+"\n")
}

func TestOpenFileCannotBeRenamed(t *testing.T) {
	m := mount(t)
	file, err := os.Create(m.Path("t/in/a.part"))
	if err != nil {
		t.Fatal(err)
	}
	if err := os.Rename(file.Name(), m.Path("t/in/a.csv")); !errors.Is(err, syscall.EBUSY) {
		t.Errorf("rename gave %v", err)
	}
	_, err = file.WriteString("1\n")
	if err := errors.Join(err, file.Close(), os.Rename(file.Name(), m.Path("t/in/a.csv"))); err != nil {
		t.Fatal(err)
	}
	m.Expect("cat mnt/t/rows", "1\n")
}

func TestEveryWriterSeesItsOwnRows(t *testing.T) {
	m := mount(t)
	var writers sync.WaitGroup
	for writer := range 4 {
		writers.Go(func() {
			script := fmt.Sprintf(`for i in $(seq 40); do
				echo w%[1]d-$i > %[1]d; cp %[1]d mnt/t/in/a.csv && grep -qx w%[1]d-$i mnt/t/rows || exit 1
			done`, writer)
			if output, err := m.Try(script); err != nil {
				t.Errorf("writer %d: %v: %s", writer, err, output)
			}
		})
	}
	writers.Wait()
	m.Expect("wc -l < mnt/t/rows; cat mnt/_log", "160\n")
}

func TestShutdownCommitsFinishedFilesAndRejectsOpenOnes(t *testing.T) {
	m := mount(t)
	open, err := os.Create(m.Path("t/in/open.csv"))
	if err != nil {
		t.Fatal(err)
	}
	_, err = open.WriteString("1\n")
	if err := errors.Join(err, os.WriteFile(m.Path("t/in/done.csv"), []byte("2\n"), 0o600)); err != nil {
		t.Fatal(err)
	}
	m.Stop()
	if open.Close() == nil {
		t.Error("closing the unfinished file succeeded")
	}
	m.Expect("sort "+filepath.Join(m.Home, "final")+"; ls mnt", "0 open\n"+`loaded done.csv "2\n"`+"\nrejected open.csv\n")
}

// The first writer lives on, so its commit waits to see whether it dies.
func TestFilesTakeEffectInTheOrderOfTheirCommands(t *testing.T) {
	m := mount(t)
	m.Expect(`mkfifo closed; echo 2 > b.csv
		{ echo 1 > mnt/t/in/a.csv; echo > closed; read < closed; } &
		read < closed; cp b.csv mnt/t/in/; cat mnt/t/rows; echo > closed`, "1\n2\n")
}
