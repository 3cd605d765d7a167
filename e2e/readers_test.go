package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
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
	for id := range 200_000 {
		n := random.IntN(1000)
		row := fmt.Sprintf("%d,%d,%s\n", id, n, notes[random.IntN(len(notes))])
		if everything.WriteString(row); n > 500 {
			some.WriteString(row)
		}
	}
	return header + everything.String(), header + some.String()
}

func TestResultsReadLikeRealFiles(t *testing.T) {
	mounttest.RequirePrograms(t, "python3", "rsync")
	m := start(t)
	all, filtered := sampleRows()
	m.Run("mkdir all filtered mnt/t")
	for dir, content := range map[string]string{"all": all, "filtered": filtered} {
		if err := os.WriteFile(filepath.Join(m.Home, dir, "out.csv"), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	m.Run("cp all/out.csv mnt/t/incoming/")
	for _, reader := range []string{
		"cat out.csv", "head -1 out.csv", "head -n -1 out.csv", "tail -c 2 out.csv", "tail -n 3000 out.csv", "tac out.csv",
		"wc -c out.csv", "wc < out.csv", "stat -c %s out.csv", "grep -c hi out.csv", "sed -n '$p' out.csv",
		"awk -F, '{s += $2} END {print s}' out.csv", "sort -r out.csv", "dd if=out.csv bs=999 skip=700 count=50 status=none",
		"tar c out.csv | tar xO", `cp out.csv "$OLDPWD/copy"; cat "$OLDPWD/copy"`, `rsync -I out.csv "$OLDPWD/copy"; cat "$OLDPWD/copy"`,
		`python3 -c "import mmap, os; os.write(1, mmap.mmap(os.open('out.csv', 0), 0, prot=mmap.PROT_READ)[-50000:])"`,
		`python3 -c "import os; f = os.open('out.csv', 0); [os.sendfile(1, f, None, 1 << 16) for _ in range(2000)]"`,
	} {
		for real, result := range map[string]string{"all": "mnt/t/query", "filtered": "'mnt/t/query/n>500'"} {
			if m.Run("cd "+result+"; "+reader) != m.Run("cd "+real+"; "+reader) {
				t.Errorf("%s in %s differs from a real file", reader, result)
			}
		}
	}
	m.Expect("cat mnt/_errors.log", "")
}
