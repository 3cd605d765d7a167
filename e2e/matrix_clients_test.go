//go:build matrix

package e2e

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"example.com/tablefs/fs/mounttest"
)

// client reaches the tables through a server.
type client struct {
	name string
	// define gives the shell functions `put LOCAL REMOTE`, `get REMOTE LOCAL` and `move OLD NEW`, which act as $user.
	define string
	// excel says that Excel can save there. It needs `remove REMOTE` too.
	excel bool
	// cuttable says that the end of put is the end of its connection.
	cuttable bool
}

// visit is a client at work on a table of its own.
type visit struct {
	client
	t     *testing.T
	m     *mounttest.Mount
	table string
}

var tablesVisited int

func (c client) visit(t *testing.T, m *mounttest.Mount) visit {
	tablesVisited++
	v := visit{c, t, m.In(t), fmt.Sprint("t", tablesVisited)}
	v.m.Run("mkdir mnt/" + v.table)
	return v
}

func (c client) test(t *testing.T, m *mounttest.Mount) {
	type step struct {
		name    string
		test    func(visit)
		applies bool
	}
	t.Run(c.name, func(t *testing.T) {
		for _, s := range []step{
			{"ReadsWhatWasDropped", visit.readsWhatWasDropped, true},
			{"DropsByRename", visit.dropsByRename, true},
			{"SendsOneNameTwice", visit.sendsOneNameTwice, true},
			{"SendsAnEmptyFileFirst", visit.sendsAnEmptyFileFirst, true},
			{"LeavesLitter", visit.leavesLitter, true},
			{"KeepsToItsRole", visit.keepsToItsRole, true},
			{"SavesAsExcel", visit.savesAsExcel, c.excel},
			{"IsCutOff", visit.isCutOff, c.cuttable},
		} {
			if s.applies {
				t.Run(s.name, func(t *testing.T) { s.test(c.visit(t, m)) })
			}
		}
	})
}

// as puts a user's functions before a script, with $in and $out for the table's incoming/ and out.csv.
func (v visit) as(user, script string) string {
	return fmt.Sprintf("user=%s in=%s/incoming out=%[2]s/query/out.csv\n%s\n%s", user, v.table, v.define, script)
}

// drop runs a script as the sender, with this content in the file "local".
func (v visit) drop(content, script string) {
	v.t.Helper()
	v.m.WriteFile("local", content)
	if output, err := v.m.Try("set -e; " + v.as("sam", script)); err != nil {
		v.t.Fatalf("%s: %v: %s%s", script, err, output, v.state())
	}
}

// expectRows checks what the reader gets at once, and that the table has no other file.
func (v visit) expectRows(want string) {
	v.t.Helper()
	if got, err := v.m.Try("set -e; rm -f got; " + v.as("ann", "get $out got; cat got")); err != nil || got != want {
		v.t.Fatalf("%v: read %d bytes of %d, ending %q%s", err, len(got), len(want), ending(got), v.state())
	}
	v.m.Expect("cd mnt/"+v.table+"; find incoming rejected -mindepth 1", "")
}

func (v visit) state() string {
	state, _ := v.m.Try("cut -d, -f2-6,9- mnt/" + v.table + "/loads.csv; grep " + v.table + "/ mnt/_errors.log")
	return "\n" + state
}

func (v visit) readsWhatWasDropped() {
	from := 0
	for i, to := range []int{3, 10_000, 10_001} {
		v.drop(numberedHeader+numberedRows(from, to), fmt.Sprintf("put local $in/%d.csv", i))
		v.expectRows(numberedHeader + numberedRows(0, to))
		from = to
	}
	v.m.Expect(v.as("ann", "get "+v.table+"/query/id.gt.9999/out.csv part; cat part"), numberedHeader+numberedRows(10_000, 10_001))
}

func (v visit) dropsByRename() {
	content := numberedHeader + numberedRows(0, 3000)
	v.drop(strings.TrimSuffix(content, "\n"), "put local $in/a.csv.part; move $in/a.csv.part $in/a.csv")
	v.expectRows(content)
}

func (v visit) sendsOneNameTwice() {
	v.drop("n\n1\n", `put local $in/a.csv; put local $in/a.csv; printf 'n\n2\n' > local; put local $in/a.csv`)
	v.expectRows("n\n1\n2\n")
}

func (v visit) sendsAnEmptyFileFirst() {
	v.drop("n\n1\n", ": > empty; put empty $in/a.csv; put local $in/a.csv")
	v.expectRows("n\n1\n")
}

func (v visit) leavesLitter() {
	v.drop("n\n1\n", `printf 'n\n2\n' > litter; put local $in/a.csv
		for name in ._a.csv .DS_Store Thumbs.db a.csv.crc .a.csv.crc '~$a.xlsx'; do put litter $in/$name; done`)
	v.expectRows("n\n1\n")
	v.m.Expect("tail -n +2 mnt/"+v.table+"/loads.csv | cut -d, -f2,3", "a.csv,loaded\n")
	// The store's other tables hold what other tests had refused.
	v.m.Expect("runuser -u tables -- tablefs status --max-wait 1ns store 2>&1 | grep -E -w '"+v.table+"|cannot' || true", "")
}

func (v visit) keepsToItsRole() {
	v.drop("n\n1\n", "put local $in/a.csv")
	for user, script := range map[string]string{"ann": "put local $in/b.csv", "sam": "get $out got"} {
		if output, err := v.m.Try("set -e; " + v.as(user, script)); err == nil {
			v.t.Errorf("%s could %s: %s", user, script, output)
		}
	}
	v.expectRows("n\n1\n")
}

// savesAsExcel takes a lock file, writes under a temporary name, and renames that into place.
func (v visit) savesAsExcel() {
	source := "mnt/" + v.table + "_source"
	v.m.Run(`mkdir ` + source + `; printf 'n\n1\n2\n' > ` + source + `/incoming/a.csv; cp ` + source + `/query/out.xlsx book`)
	v.drop(fmt.Sprintf("%-165s", "\x03sam"), `lock=$in/'~$Book.xlsx'
		put local $lock; put book $in/A1B2C3D4.tmp; move $in/A1B2C3D4.tmp $in/Book.xlsx; remove $lock`)
	v.expectRows("n\n1\n2\n")
}

func (v visit) isCutOff() {
	content := numberedHeader + numberedRows(0, 200_000)
	s := newSender(v.t, v.m, writer{script: v.as("sam", "put a.csv $in/a.csv")})
	for i, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGINT, syscall.SIGTERM} {
		if spooled := s.interrupt(v.table, content, signal, (i+1)*300<<10); spooled >= len(content) {
			v.t.Fatalf("%v came too late", signal)
		}
		// The server outlives its client.
		var loads string
		mounttest.Eventually(v.t, "the server has let go of the file", func() bool {
			loads = v.m.Run("cat mnt/" + v.table + "/loads.csv")
			return !strings.Contains(loads, ",loading,")
		})
		if strings.Count(loads, ",rejected,") != i+1 || strings.Contains(loads, ",loaded,") {
			v.t.Fatalf("after %v:%s", signal, v.state())
		}
	}
}
