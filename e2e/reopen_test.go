package e2e

import (
	"testing"

	"example.com/tablefs/fs/mounttest"
)

// reopening counts a result's rows before and after each way of committing.
// Its last load comes from a process that is not its child.
const reopening = `
import os, subprocess, sys, time, pyarrow.parquet
def rows(): return pyarrow.parquet.ParquetFile('mnt/t/query/out.parquet').read().num_rows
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
time.sleep(1.1)
began = time.monotonic()
rows()
open('go', 'w').close()
open('done').read()
steady = rows() == 4 or time.monotonic() - began > 1
while rows() != 5: time.sleep(0.02)
print(seen, steady)
`

func TestReopenedParquetIsSteadyButHidesNoOwnCommit(t *testing.T) {
	python := mounttest.DataPython(t)
	m := start(t)
	m.Expect(`mkdir mnt/t; mkfifo go done; printf 'n\n1\n' > mnt/t/incoming/1.csv
		{ cat go; printf 'n\n5\n' > mnt/t/incoming/5.csv; cat mnt/t/query/out.csv > done; } &
		`+python+` - `+mounttest.Binary(t)+" <<'END'"+reopening+"END", "[1, 2, 3, 4] True\n")
}

func TestARunningReaderSeesAnotherProcessDropAtOnce(t *testing.T) {
	mounttest.RequirePrograms(t, "python3")
	start(t).Expect(`mkdir mnt/t; mkfifo go done; printf 'n\n0\n' > mnt/t/incoming/0.csv
		for i in $(seq 20); do cat go; printf 'n\n%d\n' $i > a.csv; cp a.csv mnt/t/incoming/$i.csv; echo > done; done &
		python3 -c "import gzip, os
for i in range(1, 21):
	for name in 'out.csv', 'out.jsonl', 'out.csv.gz': os.stat('mnt/t/query/' + name)
	open('go', 'w').close(); open('done').read()
	assert open('mnt/t/query/out.csv').read().split()[-1] == str(i)
	assert len(open('mnt/t/query/out.jsonl').readlines()) == i + 1
	assert gzip.open('mnt/t/query/out.csv.gz', 'rt').read().split()[-1] == str(i)
print('fresh')"`, "fresh\n")
}
