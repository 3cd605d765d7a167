package e2e

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"

	"example.com/tablefs/fs/mounttest"
)

// sampleRows returns a file of several blocklets' worth of pages, written as
// tablefs writes it, and its rows that have n>500.
func sampleRows() (all, filtered string) {
	random := rand.New(rand.NewPCG(1, 2))
	notes := []string{"", "plain", `"a, b"`, `"say ""hi"""`, "Köln"}
	var everything, some strings.Builder
	const header = "id,n,note\n"
	for id := range site.readerRows {
		n := random.IntN(1000)
		row := fmt.Sprintf("%d,%d,%s\n", id, n, notes[random.IntN(len(notes))])
		if everything.WriteString(row); n > 500 {
			some.WriteString(row)
		}
	}
	return header + everything.String(), header + some.String()
}

func TestResultsReadLikeRealFiles(t *testing.T) {
	mounttest.RequirePrograms(t, "python3", "rsync", "rg", "sqlite3", "mlr")
	compareReaders(t, []string{
		"cat out.csv", "head -1 out.csv", "head -n -1 out.csv", "tail -c 2 out.csv", "tail -n 3000 out.csv", "tac out.csv",
		"wc -c out.csv", "wc < out.csv", "stat -c %s out.csv", "grep -c hi out.csv", "sed -n '$p' out.csv",
		"awk -F, '{s += $2} END {print s}' out.csv", "sort -r out.csv", "dd if=out.csv bs=999 skip=70 count=50 status=none",
		"tar c out.csv | tar xO", `cp -f out.csv "$OLDPWD/copy"; cat "$OLDPWD/copy"`, `rsync -I out.csv "$OLDPWD/copy"; cat "$OLDPWD/copy"`,
		`python3 -c "import mmap, os; os.write(1, mmap.mmap(os.open('out.csv', 0), 0, prot=mmap.PROT_READ)[-50000:])"`,
		`python3 -c "import os; f = os.open('out.csv', 0); [os.sendfile(1, f, None, 1 << 16) for _ in range(2000)]"`,
		"rg -n Köln out.csv", "rg --mmap -c hi out.csv", `cmp out.csv "$OLDPWD/all/out.csv" || echo differs`,
		"sqlite3 '' '.import --csv out.csv t' 'select count(*), sum(n), max(note) from t'",
		"mlr --csv stats1 -a count,sum -f n -g note out.csv",
		`python3 -c "import os; os.write(1, open('out.csv', 'rb').read())"`,
	})
}

// compareReaders runs each command on real files and on results of the same
// rows, while loads commit rows that the results leave out.
func compareReaders(t *testing.T, readers []string) {
	m := start(t)
	all, filtered := sampleRows()
	m.Run("mkdir all filtered mnt/t mnt/quiet")
	m.WriteFile("all/out.csv", all)
	m.WriteFile("filtered/out.csv", filtered)
	m.Run("cp all/out.csv mnt/t/incoming/; cp all/out.csv mnt/quiet/incoming/")
	defer keepLoading(t, m, func(int) string { return "id,n,note\n-1,0,late\n" })()
	user := m.As(site.reader)
	for _, reader := range readers {
		for real, result := range map[string]string{"all": "mnt/quiet/query", "filtered": "'mnt/t/query/n>500'"} {
			if user.Run("cd "+result+"; "+reader) != user.Run("cd "+real+"; "+reader) {
				t.Errorf("%s in %s differs from a real file", reader, result)
			}
		}
	}
	m.Expect("cat mnt/_errors.log", "")
}

// keepLoading drops file after file into the table t until stop is called.
func keepLoading(t *testing.T, m *mounttest.Mount, file func(int) string) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	pause := 0.02
	if site.slow {
		pause = 0.3
	}
	var loading sync.WaitGroup
	loading.Go(func() {
		for i := 0; ctx.Err() == nil; i++ {
			if output, err := m.Try(fmt.Sprintf("printf '%s' > mnt/t/incoming/%d.csv; sleep %g", file(i), i, pause)); err != nil || output != "" {
				t.Errorf("load %d: %v: %s", i, err, output)
			}
		}
	})
	return func() { cancel(); loading.Wait() }
}

func TestGrowingResultHoldsWholeLoads(t *testing.T) {
	mounttest.RequirePrograms(t, "rsync")
	m := start(t)
	const rowsPerLoad = 500
	file := func(i int) string { return "n\n" + strings.Repeat(fmt.Sprintln(i), rowsPerLoad) }
	m.Run("mkdir mnt/t; printf '" + file(-1) + "' > mnt/t/incoming/first.csv")
	defer keepLoading(t, m, file)()
	for range site.readerRounds {
		for _, reader := range []string{
			"cat $f", "tac $f | tac", "tail -n +1 $f", "grep . $f", "cp -f $f copy; cat copy", "rsync -I $f copy; cat copy", "tar c $f | tar xO",
		} {
			got, want := m.As(site.reader).Run("set -o pipefail; f=mnt/t/query/out.csv; "+reader), file(-1)
			for i := 0; len(want) < len(got); i++ {
				want += strings.TrimPrefix(file(i), "n\n")
			}
			if got != want {
				t.Fatalf("%s gave %d bytes that are no version of the table, ending %q", reader, len(got), got[max(0, len(got)-100):])
			}
		}
	}
}

func TestWalksOfTheMountFinish(t *testing.T) {
	m := start(t)
	m.Run(`mkdir mnt/t mnt/empty; printf 'word\nneedle\n' > mnt/t/incoming/a.csv; ls "mnt/t/query/limit:1"`)
	m.Expect("find mnt/t -name out.csv; du -a mnt | grep -c t/query/out.csv; grep -rlx needle mnt", "mnt/t/query/out.csv\n1\nmnt/t/query/out.csv\n")
}
