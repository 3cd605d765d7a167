package e2e

import (
	"testing"

	"example.com/tablefs/fs/mounttest"
)

// reopening counts a result's rows before and after each way of committing.
// Its last load comes from a process that is not its child.
const reopening = `
import os, subprocess, sys, time
def rows():
    with open('mnt/t/query/out.csv') as f: return len(f.readlines()) - 1
def load(n): return f'echo -e "n\\n{n}" > {n}.csv; {sys.argv[1]} load store t {n}.csv > /dev/null 2>&1'
seen = [rows()]
with open('mnt/t/incoming/2.csv', 'w') as f: f.write('n\n2\n')
seen.append(rows())
subprocess.run(['bash', '-c', load(3)])
seen.append(rows())
unreaped = subprocess.Popen(['bash', '-c', load(4)])
os.waitid(os.P_PID, unreaped.pid, os.WEXITED | os.WNOWAIT)
seen.append(rows())
unreaped.wait()
began = time.monotonic()
rows()
open('go', 'w').close()
open('done').read()
steady = rows() == 4 or time.monotonic() - began > 1
while rows() != 5: time.sleep(0.02)
print(seen, steady)
`

func TestReopenedResultIsSteadyButHidesNoOwnCommit(t *testing.T) {
	mounttest.RequirePrograms(t, "python3")
	m := start(t)
	m.Expect(`mkdir mnt/t; mkfifo go done; printf 'n\n1\n' > mnt/t/incoming/1.csv
		{ cat go; printf 'n\n5\n' > mnt/t/incoming/5.csv; cat mnt/t/query/out.csv > done; } &
		python3 - `+mounttest.Binary(t)+" <<'END'"+reopening+"END", "[1, 2, 3, 4] True\n")
}
