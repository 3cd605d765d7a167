package e2e

import (
	"os"
	"strings"
	"testing"

	"example.com/tablefs/fs/mounttest"
)

// Users and groups are bare numbers, so the tests need no accounts.
const (
	readerUser  = "--reuid 61001 --regid 61001 --groups 5,62001"
	writerUser  = "--reuid 61002 --regid 61002 --groups 62002"
	otherWriter = "--reuid 61003 --regid 62002 --clear-groups"
	stranger    = "--reuid 61004 --regid 61004 --clear-groups"

	secretRows = "id,word\n1,secret\n2,hidden\n"
)

var sharingFlags = []string{"--readers", "62001", "--writers", "62002"}

// startWithSecret mounts, where every user can reach it, a table t of secretRows.
func startWithSecret(t *testing.T, flags ...string) *mounttest.Mount {
	if os.Geteuid() != 0 {
		t.Skip("acting as other users takes root")
	}
	mounttest.RequirePrograms(t, "setpriv")
	m := mounttest.Start(t, t.TempDir(), flags...)
	m.Run("printf '" + secretRows + "' > a.csv; chmod 644 a.csv; mkdir mnt/t; cp a.csv mnt/t/incoming/")
	m = m.As(mounttest.User{Inside: m.User().Inside}) // root, who can become anyone
	m.Run("chmod a+rx . ..")
	return m
}

func as(user, script string) string {
	return "setpriv " + user + " bash -ec '" + strings.ReplaceAll(script, "'", `'\''`) + "'"
}

func expectDenied(t *testing.T, m *mounttest.Mount, user string, scripts ...string) {
	t.Helper()
	for _, script := range scripts {
		if output, err := m.Try(as(user, script)); err == nil || !strings.Contains(output, "Permission denied") {
			t.Errorf("%s: want a refusal, got %v: %q", as(user, script), err, output)
		}
	}
}

func TestMountAndStoreArePrivate(t *testing.T) {
	m := startWithSecret(t)
	expectDenied(t, m, readerUser, "ls mnt", "cat mnt/t/query/out.csv", "ls store")
	m.Expect("find store -perm /077", "")
}

func TestStrangerGetsNothing(t *testing.T) {
	m := startWithSecret(t, sharingFlags...)
	m.Expect("cat mnt/t/query/out.csv", secretRows)
	expectDenied(t, m, stranger, "ls mnt", "stat mnt/t", "cat mnt/_help.txt", "cat mnt/t/query/out.csv", "cp a.csv mnt/t/incoming/")
	m.Expect(as(stranger, "cat")+" < mnt/t/query/out.csv", secretRows)
}

func TestReaderOnlyQueries(t *testing.T) {
	m := startWithSecret(t, sharingFlags...)
	m.Run("mkdir mnt/empty; cp a.csv mnt/t/incoming/a.part")
	m.Expect(as(readerUser, "cat mnt/t/query/out.csv; cd mnt/t/query/id=2; test -r out.csv; tail -1 out.csv"), secretRows+"2,hidden\n")
	m.Expect(as(readerUser, "grep -rl secret mnt/t/query; find mnt -name '*.part'"), "mnt/t/query/out.csv\n")
	expectDenied(t, m, readerUser, "cp a.csv mnt/t/incoming/b.csv", "mkdir mnt/u", "rmdir mnt/empty", "mv mnt/t mnt/u",
		"rm -f mnt/t/incoming/a.part", "cat mnt/t/incoming/a.part", "echo > mnt/t/schema.sql", "cp a.csv mnt/t/overwrite/b.csv", "echo > mnt/_sql")
}

func TestWriterOnlyDrops(t *testing.T) {
	m := startWithSecret(t, sharingFlags...)
	m.Run(as(writerUser, `test -w mnt/t/incoming; cd mnt/t/incoming; printf 'id,word\n3,c\n' > c.csv; printf 'id,word\n4,d\n' > d.part; mv d.part d.csv`))
	m.Expect("cd mnt/t; cat query/id=1/out.csv columns.csv > /dev/null; cat query/out.csv", secretRows+"3,c\n4,d\n")
	m.Expect(as(writerUser, "ls mnt/t"), "incoming\nrejected\n")
	expectDenied(t, m, writerUser, "cat mnt/t/query/out.csv", "stat mnt/t/query/id=1", "stat mnt/t/columns.csv", "cat mnt/t/loads.csv",
		"cat mnt/t/segments.csv", "mkdir mnt/u", "mv mnt/t mnt/u", "cp a.csv mnt/t/overwrite/b.csv", "echo > mnt/_sql", "echo > mnt/t/stream")
}

func TestWritersSeeOnlyTheirOwnFilesAndErrors(t *testing.T) {
	m := startWithSecret(t, sharingFlags...)
	m.Run(as(writerUser, `cd mnt/t/incoming; cp ../../../a.csv mine.part; printf 'id,word\n1,"open\n' | cp /dev/stdin bad.csv || true`))
	m.Expect(as(writerUser, "cd mnt/t; ls incoming rejected; test -s rejected/bad.csv.error; grep -q bad.csv ../_errors.log"),
		"incoming:\nmine.part\n\nrejected:\nbad.csv\nbad.csv.error\n")
	m.Expect(as(otherWriter, "cat mnt/_errors.log; find mnt/t -type f"), "")
	expectDenied(t, m, otherWriter, "cat mnt/t/incoming/mine.part", "echo > mnt/t/incoming/mine.part", "rm -f mnt/t/incoming/mine.part",
		"cd mnt/t/incoming; mv mine.part x.csv", "cd mnt/t/incoming; echo > x.part; mv x.part mine.part",
		"cat mnt/t/rejected/bad.csv", "cat mnt/t/rejected/bad.csv.error", "rm -f mnt/t/rejected/bad.csv")
	m.Expect(as(writerUser, "rm mnt/t/rejected/*; cat mnt/t/incoming/mine.part"), secretRows)
}

func TestWriterReplacesOnlyTheirOwnRows(t *testing.T) {
	m := startWithSecret(t, sharingFlags...)
	const replace = " > mnt/t/incoming/with:resend=replace/a.csv"
	m.Run(as(writerUser, `printf 'id,word\n3,c\n'`+replace))
	m.Run(as(otherWriter, `printf 'id,word\n4,d\n'`+replace))
	m.Run(as(writerUser, `printf 'id,word\n5,e\n'`+replace))
	m.Expect("sort -n mnt/t/query/out.csv", secretRows+"4,d\n5,e\n")
}

func TestBatchHasOneSender(t *testing.T) {
	m := startWithSecret(t, sharingFlags...)
	m.Run(as(writerUser, `cd mnt/t/incoming; mkdir b.part; printf 'id,word\n3,c\n' > b.part/c.csv`))
	expectDenied(t, m, otherWriter, "cp a.csv mnt/t/incoming/b.part/", "mv mnt/t/incoming/b.part mnt/t/incoming/b")
	expectDenied(t, m, writerUser, "mv mnt/t/incoming/b.part mnt/t/overwrite/b")
	m.Expect("cp a.csv mnt/t/incoming/b.part/; cd mnt/t/incoming; mv b.part b 2>&1 | grep -c denied; rm b.part/a.csv", "1\n")
	m.Run(as(writerUser, "mv mnt/t/incoming/b.part mnt/t/incoming/b"))
	m.Expect("cat mnt/t/query/out.csv", secretRows+"3,c\n")
}

func TestReadOnlyMountChangesNothing(t *testing.T) {
	m := start(t)
	m.Run("mkdir mnt/t; printf '" + secretRows + "' > mnt/t/incoming/a.csv")
	m.Stop()
	const fingerprint = "find store -type f -exec cksum {} + | sort"
	before := m.Run(fingerprint)
	m = mounttest.Start(t, m.Home, "--read-only")
	m.Expect("cat mnt/t/query/out.csv", secretRows)
	m.Expect("{ mkdir mnt/u || echo > mnt/t/incoming/b.csv; } 2>&1 | grep -c 'Read-only file system'", "2\n")
	m.Stop()
	m.Expect(fingerprint, before)
}

func TestExactSizeNeedsNoStat(t *testing.T) {
	m := mounttest.Start(t, t.TempDir(), "--exact-size")
	m.Run("mkdir mnt/t; printf '" + secretRows + "' > mnt/t/incoming/a.csv")
	m.Expect("stat --cached=always -c %s mnt/t/query/id=2/out.csv", "17\n")
}
