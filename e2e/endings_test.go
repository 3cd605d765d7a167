package e2e

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"

	"example.com/tablefs/fs/mounttest"
)

// startConfined mounts a table t under a command that limits what the daemon can see.
func startConfined(t *testing.T, wrapper string, flags ...string) *mounttest.Mount {
	if os.Geteuid() != 0 {
		t.Skip("confining the daemon takes root")
	}
	t.Parallel()
	mounttest.RequirePrograms(t, "setpriv", "unshare")
	words := append(strings.Fields(wrapper), mounttest.Binary(t), "mount", "--foreground", "store", "mnt")
	m := mounttest.StartDaemon(t, t.TempDir(), exec.Command(words[0], append(words[1:], flags...)...))
	if strings.Contains(wrapper, "--fork") { // unshare passes no signal on
		t.Cleanup(func() { m.Run(mounttest.Binary(t) + " unmount mnt") })
	}
	m.Run("chmod 755 . ..; mkdir mnt/t")
	return m
}

const (
	ownPidNamespace = "unshare --pid --fork"
	// asInDocker keeps the daemon from tracing others, and from the process connector.
	asInDocker = "unshare --net setpriv --bounding-set -sys_ptrace,-net_admin"
)

func confinements(t *testing.T, test func(*testing.T, *mounttest.Mount)) {
	for name, wrapper := range map[string]string{"no ptrace": "setpriv --bounding-set -sys_ptrace", "docker": asInDocker} {
		t.Run(name, func(t *testing.T) { test(t, startConfined(t, wrapper, sharingFlags...)) })
	}
}

func TestAnotherUsersEndIsSeenWithoutPtrace(t *testing.T) {
	mounttest.RequirePrograms(t, "python3")
	confinements(t, func(t *testing.T, m *mounttest.Mount) {
		for _, ending := range []string{"kill -9 $$", "exit 1"} {
			_, _ = m.Try(as(writerUser, "exec > mnt/t/incoming/a.csv; echo a,b; echo 1,2; "+ending))
		}
		m.Run(as(writerUser, `for i in $(seq 10); do /usr/bin/python3 -c "import os, threading, time
for _ in range(8): threading.Thread(target=time.sleep, args=(60,)).start()
os.write(1, b'a,b\n3,$i\n'); os._exit(0)" > mnt/t/incoming/$i.csv; done`))
		m.Expect("ls mnt/t/rejected | grep -c error; cat 'mnt/t/query/select:a,count(*) as n/out.csv'", "2\na,n\n3,10\n")
	})
}

func TestStoppingTheMountInMidGroupLoadsNothing(t *testing.T) {
	confinements(t, func(t *testing.T, m *mounttest.Mount) {
		m.Run("mkfifo -m 666 written stopped; " +
			as(writerUser, `exec 3> mnt/t/incoming/a.csv; printf 'a,b\n1,2\n' >&3; echo > written; read < stopped; echo 3,4 >&3`) + " &> /dev/null & read < written")
		m.Stop()
		m.Expect("echo > stopped; tablefs="+mounttest.Binary(t)+"; $tablefs cat store t/query/out.csv; $tablefs cat store t/rejected/a.csv", "a,b\n1,2\n")
	})
}

func TestAFileThatProvesToBeOpenDoesNotLoadAfterACrash(t *testing.T) {
	m := startConfined(t, asInDocker, sharingFlags...)
	m.Run("mkfifo -m 666 written stopped; " +
		as(writerUser, `exec 3> mnt/t/incoming/a.csv; printf 'a,b\n1,2\n' >&3; echo > written; read < stopped`) + " &> /dev/null & read < written; sleep 4")
	m.Kill()
	m.Expect("echo > stopped; "+mounttest.Binary(t)+" cat store t/query/out.csv", "")
}

func TestWritersOutsideThePidNamespace(t *testing.T) {
	m := startConfined(t, ownPidNamespace)
	m.Expect(`seq -f %g,abcdefg 2000 | sed 1in,word > a.csv; split -b 4096 a.csv part; in=mnt/t/incoming
		for p in part*; do cat $p; done > $in/parts.csv
		printf 'n,word\n0,last' > b.csv; install b.csv $in/
		! head -c 8192 a.csv | cat > $in/cut.csv 2> /dev/null
		! dd if=a.csv of=$in/odd.csv bs=1000 count=3 2> /dev/null
		exec 3>> mnt/t/stream; printf 12 >&3; printf '34,x\n' >&3; exec 3>&-
		cat 'mnt/t/query/select:count(*) as rows,max(word) as word/out.csv' mnt/t/query/word=x/out.csv; ls mnt/t/rejected/*.csv
		cp a.csv mnt/t/overwrite/1.csv; cp b.csv mnt/t/overwrite/2.csv; cat mnt/t/query/out.csv`,
		"rows,word\n2002,x\nn,word\n1234,x\nmnt/t/rejected/cut.csv\nmnt/t/rejected/odd.csv\nn,word\n0,last\n")
	m.Expect("rm mnt/t/rejected/*; tablefs="+mounttest.Binary(t)+`
		$tablefs status --min-free 0 store > notes; grep -c 'cannot see how writers outside.*--pid=host' notes; $tablefs status --min-free 0 --no-notes store`, "1\n")
}

func TestUnseenWritersOfOneNameStayApart(t *testing.T) {
	startConfined(t, ownPidNamespace).Expect(`exec 3> mnt/t/incoming/a.csv; printf 'n\n1\n' >&3
		printf 'n\n7\n' > a.csv; mv a.csv mnt/t/incoming/; echo 2 >&3; exec 3>&-
		printf 'n\n8\n' > a.csv; cp -n a.csv mnt/t/incoming/
		printf 'n\n9\n' > mnt/t/incoming/a.csv; printf 'n\n10\n' >> mnt/t/incoming/a.csv
		cat mnt/t/query/order:n/out.csv`, "n\n1\n2\n7\n8\n9\n10\n")
}

func TestAnUnseenWriterNeverFinishesAnothersText(t *testing.T) {
	startConfined(t, ownPidNamespace).Expect(`printf 'n\n1\n' > mnt/t/incoming/a.csv; exec 2> /dev/null; set +e
		for ending in 'kill -9 $$' 'exit 1'; do
			exec 3>> mnt/t/stream 4>> mnt/_sql
			sh -c "printf 12; $ending" >&3; /bin/echo 34 >&3
			sh -c "printf 'DELETE FROM t '; $ending" >&4; /bin/echo ';' >&4
		done
		cat 'mnt/t/query/n<>34/out.csv'`, "n\n1\n")
}

// The kernel may be slow to report the signal on a busy machine, so one refusal will do.
func TestAnUnseenWriterThatIsKilledInMidLineIsNoticed(t *testing.T) {
	startConfined(t, ownPidNamespace).Expect(`exec 2> /dev/null
		for i in $(seq 20); do bash -c "exec > mnt/t/incoming/$i.csv; printf 'n\n5'; kill -9 \$\$" || true; done
		cat mnt/t/rejected/*.error | sort -u`, "the writer got a signal and stopped in mid-line, so the file may be incomplete; send it again\n")
}

func TestADownloadThatIsCutOffLoadsNothing(t *testing.T) {
	mounttest.RequirePrograms(t, "curl")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "1000")
		_, _ = io.WriteString(w, "id,amount\n47009,42")
	}))
	defer server.Close()
	start(t).Expect("mkdir mnt/t; curl -s --noproxy '*' -o mnt/t/incoming/a.csv "+server.URL+" || echo $?; cat mnt/t/query/out.csv; ls mnt/t/rejected",
		"18\na.csv\na.csv.error\n")
}

func TestRsyncFromOutsideSendsEachFileOfOneNameAndSize(t *testing.T) {
	mounttest.RequirePrograms(t, "rsync")
	startConfined(t, ownPidNamespace).Expect(`for n in 1 2 3 4; do printf 'n\n%d\n' $n > a.csv; rsync -a --remove-source-files a.csv mnt/t/incoming/; done
		cat mnt/t/query/out.csv`, "n\n1\n2\n3\n4\n")
}

func TestAKilledReaderIsLetGo(t *testing.T) {
	const slow = `seq 100000 | sed 1in > mnt/t/incoming/a.csv
		echo 'SELECT count(*) FROM t a, t b, t c WHERE a.n + b.n < c.n' > mnt/_views/v.sql
		`
	const kill = ` cat mnt/_views/v.csv & sleep 0.5; kill -9 $!; wait $! 2> /dev/null || echo $?`
	t.Run("in 400 groups", func(t *testing.T) {
		startConfined(t, "env").Expect(slow+`setpriv --groups $(seq -s, 1000000000 1000000400)`+kill, "137\n")
	})
	t.Run("unseen", func(t *testing.T) { startConfined(t, ownPidNamespace).Expect(slow+kill, "137\n") })
}

func TestAGuestSeesItsOwnRightsInModes(t *testing.T) {
	m := startWithSecret(t, sharingFlags...)
	m.Expect(as(readerUser, "stat -c '%u %a' mnt mnt/t mnt/t/query mnt/t/query/out.csv"), "61001 500\n61001 500\n61001 500\n61001 400\n")
	m.Expect(as(writerUser, "stat -c '%u %a' mnt/t mnt/t/incoming"), "61002 500\n61002 700\n")
	m.Expect("stat -c '%u %a' mnt mnt/t", "0 700\n0 700\n")
}

func TestAnInterruptedRsyncThatKeepsItsPartLoadsNothing(t *testing.T) {
	mounttest.RequirePrograms(t, "rsync")
	for name, c := range map[string]struct{ wrapper, flags string }{"seen": {"env", "--partial"}, "unseen": {ownPidNamespace, "-a --partial"}} {
		t.Run(name, func(t *testing.T) {
			startConfined(t, c.wrapper).Expect(`seq 500000 | sed 1in > a.csv; set -m
				rsync `+c.flags+` --bwlimit 500 a.csv mnt/t/incoming/ 2> output & disown
				until grep -q 'loading,,,[1-9]' mnt/t/loads.csv; do sleep 0.05; done
				kill -INT -$!; until grep -q 'rsync was cut off' mnt/_errors.log; do sleep 0.05; done; cat mnt/t/query/out.csv
				rsync `+c.flags+` a.csv mnt/t/incoming/; cmp a.csv mnt/t/query/out.csv`, "")
		})
	}
}

func TestAFailureOnTheWayOutLoadsNothing(t *testing.T) {
	mounttest.RequirePrograms(t, "python3")
	start(t).Expect(`mkdir mnt/t; in=mnt/t/incoming; printf 'n\n1\n' > a.csv; exec 2> /dev/null
		! bash -ec "{ cat a.csv; false; echo 2; } > $in/shell.csv"
		! python3 -c "with open('$in/python.csv', 'w') as f: f.write('n\n1\n'); 1 / 0"
		! cat a.csv missing > $in/cat.csv
		! cp a.csv missing $in/
		python3 -c "import multiprocessing
with open('$in/pool.csv', 'w') as f, multiprocessing.get_context('fork').Pool(2) as pool:
	f.write('n\n'); f.flush(); f.writelines(f'{n}\n' for n in pool.imap(abs, [2, 3]))"
		cat mnt/t/query/out.csv; ls mnt/t/rejected | grep -c error`, "n\n1\n2\n3\n3\n")
}
