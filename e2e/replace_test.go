package e2e

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	"example.com/tablefs/fs/mounttest"
	"example.com/tablefs/internal/stress"
)

// replaceable mounts in the background, as each later daemon is, and wants every one to end with the mount.
// The log may hold no warning but those named.
func replaceable(t *testing.T, warnings ...string) (m *mounttest.Mount, replace string) {
	t.Parallel()
	m = mounttest.Start(t, t.TempDir())
	harmless := strings.Join(append(warnings, "level=INFO"), "|")
	t.Cleanup(func() {
		m.Expect(mounttest.Binary(t)+" unmount mnt; ls -A mnt; grep -Ev '"+harmless+"' store/mount.log || true", "")
	})
	return m, mounttest.Binary(t) + " mount --replace " + m.Home + "/store " + m.Home + "/mnt\n"
}

func TestReplacingTheDaemonFailsNoCommand(t *testing.T) {
	m, replace := replaceable(t)
	m.Run("mkdir mnt/tools; echo 'CREATE TABLE u (batch INT, n INT, noise STRING);' > mnt/_sql")
	tr := startTraffic(t, m.Path("u"))
	tr.epoch.Store(1)
	tools := make(chan error)
	go func() {
		output, err := m.Try(`for ((i = 0; ; i++)); do
			[ ! -e enough ] || break
			mkdir -p d$i; for f in a b c d e f; do printf 'n\n%s\n' $i$f > d$i/$f$i.csv; done
			cp -r d$i mnt/tools/incoming/d$i.part; mv mnt/tools/incoming/d$i.part mnt/tools/incoming/d$i
			printf 'n\n%s\n' ${i}g > g$i.csv; rsync g$i.csv mnt/tools/incoming/
			printf 'n\n%s\n' ${i}h > h$i.csv; install -m 644 h$i.csv mnt/tools/incoming/
			ls -lR mnt/tools > /dev/null
			[ "$(tail -n +2 mnt/tools/query/out.csv | sort -u | wc -l) $(wc -l < mnt/tools/query/out.csv)" = "$((8 * i + 8)) $((8 * i + 9))" ]
		done`)
		if err != nil {
			err = fmt.Errorf("%w: %s", err, output)
		}
		tools <- err
	}()
	for range stress.Pick(8, 100) {
		tr.awaitDrops(4)
		m.Run(replace)
	}
	m.Run("touch enough")
	tr.finish()
	rows, err := os.ReadFile(m.Path("u/query/out.csv"))
	if err = errors.Join(<-tools, err, verifyBatches(rows, tr.acknowledgedFrom(0))); err != nil || tr.retries.Load() > 0 {
		t.Errorf("after %d drops and %d retries: %v", tr.drops.Load(), tr.retries.Load(), err)
	}
	m.Expect("cat mnt/_errors.log; ls mnt/u/rejected; grep -c "+m.Home+"/mnt /proc/mounts", "1\n")
	t.Logf("%d drops and %d reads", tr.drops.Load(), tr.reads.Load())
}

func TestAReplacedDaemonFinishesItsOpenFilesAndExits(t *testing.T) {
	m, replace := replaceable(t)
	m.Expect(fmt.Sprintf(`mkdir mnt/t; (echo n; seq 100000) > a.csv; cp a.csv mnt/t/incoming/; home=$PWD; cd mnt/t
		set -m; timeout 60 cat query/n=0/follow.csv > $home/followed & follower=$!
		exec 3< query/out.csv 4> incoming/b.csv 5>> stream
		echo n >&4; read -r header <&3; mkdir incoming/empty.part
		until [ -s $home/followed ]; do sleep 0.02; done
		%s%[1]s
		echo 0 >&4; [ -s incoming/b.csv ]; exec 4>&-; echo -1 >&5; exec 5>&-
		wc -l <&3; exec 3<&-; ls incoming; cat 'query/n<1/out.csv'
		until grep -q 0 $home/followed; do sleep 0.02; done
		kill -0 %d; kill $follower; wait $follower 2> /dev/null || true`, replace, m.PID()), "100000\nempty.part\nn\n0\n-1\n")
	mounttest.Eventually(t, "the old daemons have ended", func() bool {
		daemons, _ := m.Try("pgrep -fc 'mount .*" + m.Home + "/[m]nt'")
		return daemons == "1\n" && syscall.Kill(m.PID(), 0) != nil
	})
}

func TestFilesOpenInAReplacedDaemonStillCount(t *testing.T) {
	mounttest.RequirePrograms(t, "perl")
	m, replace := replaceable(t)
	m.Expect(fmt.Sprintf(`mkdir mnt/t mnt/t/incoming/d.part; home=$PWD; cd mnt/t; printf 'n\n1\n' > incoming/d.part/y.csv
		mkfifo $home/begun $home/replaced
		perl -e 'open U, ">incoming/u.csv"; syswrite U, "n\n3\n"; open B, ">$ARGV[0]/begun"; close B;
			open R, "<$ARGV[0]/replaced"; <R>; unlink "incoming/u.csv" or die $!; close U' $home &
		exec 3> incoming/d.part/x.csv; printf 'n\n2\n' >&3; cat $home/begun
		%s
		mv incoming/d.part incoming/d 2>&1 | grep -c busy
		echo > $home/replaced; wait $!; exec 3>&-
		mv incoming/d.part incoming/d; cat query/order:n/out.csv`, replace), "1\nn\n1\n2\n")
}

func TestTheMountOutlivesAnInterruptedReplacement(t *testing.T) {
	m, _ := replaceable(t, "cannot report that the mount was taken over")
	m.Run(fmt.Sprintf(`mkdir mnt/t; %s mount --replace store $PWD/mnt & starter=$!
		until pgrep -P $starter > /dev/null || ! kill -0 $starter; do :; done; kill -9 $starter || true; wait || true`, mounttest.Binary(t)))
	mounttest.Eventually(t, "the old daemon has ended", func() bool { return syscall.Kill(m.PID(), 0) != nil })
	m.Expect("ls -d mnt/t", "mnt/t\n")
}

func TestReplacingIsRefusedWhereItCannotWork(t *testing.T) {
	m := start(t)
	for arguments, want := range map[string]string{"other mnt": "another store", "--read-only store mnt": "unmount it first", "--memory 1 store mnt": "too little"} {
		if output, err := m.Try(mounttest.Binary(t) + " mount --replace " + arguments); err == nil || !strings.Contains(output, want) {
			t.Errorf("%s: %v: %s", arguments, err, output)
		}
	}
	m.Run("mkdir mnt/t")
}

func TestReloadMakesTheNewDaemonTheServices(t *testing.T) {
	t.Parallel()
	systemd := newServiceManager(t)
	m := systemd.start(t.TempDir())
	for range 2 {
		m.Run(mounttest.Binary(t) + " mount --replace store mnt")
		systemd.expect(`MAINPID=\d+`)
		systemd.expect("READY=1")
	}
	m.Run(mounttest.Binary(t) + " unmount mnt")
	systemd.expect("STOPPING=1")
	if replaced := strings.Count(m.Log(), "msg=replaced"); replaced != 2 {
		t.Errorf("the service's log tells of %d replacements:\n%s", replaced, m.Log())
	}
}
