package engine_test

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"example.com/tablefs/table/engine"
	"example.com/tablefs/table/statements"
	"example.com/tablefs/table/upkeep"
)

func backUp(t *testing.T, s *engine.Store, dir string) upkeep.BackedUp {
	t.Helper()
	done, err := upkeep.Backup(t.Context(), s, dir)
	must(t, err)
	return done
}

func TestBackupHoldsAllOfTheSavedStore(t *testing.T) {
	dir := t.TempDir()
	must(t, os.Chmod(dir, 0o755))
	backUp(t, openStore(t, unpackSavedStore(t), engine.Options{Clock: savedClock, ReadOnly: true}), dir)
	info, err := os.Stat(dir)
	if must(t, err); info.Mode().Perm() != 0o700 {
		t.Errorf("the backup has the mode %v", info.Mode())
	}
	verifySavedStore(t, dir)
}

func filesWith(t *testing.T, dir, text string) (count int) {
	t.Helper()
	must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		if bytes.Contains(content, []byte(text)) {
			count++
		}
		return err
	}))
	return count
}

func TestPurgedAndErasedBytesLeaveTheBackup(t *testing.T) {
	now, dir := savedClock(), t.TempDir()
	s := openStore(t, t.TempDir(), engine.Options{Create: true, Clock: func() time.Time { return now }})
	must(t, statements.Execute(t.Context(), s, `CREATE TABLE a (s VARCHAR); INSERT INTO a VALUES ('zq-purged'), ('other');
		CREATE TABLE b (s VARCHAR); INSERT INTO b VALUES ('zq-erased'); DROP TABLE b`))
	if done := backUp(t, s, dir); done.Tables != 1 || done.Rows != 2 || filesWith(t, dir, "zq-purged") == 0 || filesWith(t, dir, "zq-erased") == 0 {
		t.Fatalf("the first backup lacks something: %+v", done)
	}
	must(t, statements.Execute(t.Context(), s, "DELETE FROM a WHERE s <> 'other'; PURGE TABLE a"))
	now = now.AddDate(1, 0, 0)
	_, err := upkeep.Clean(t.Context(), s, 0)
	must(t, err)
	if done := backUp(t, s, dir); done.Rows != 1 || done.RemovedFiles == 0 || filesWith(t, dir, "zq-") != 0 {
		t.Fatalf("the second backup keeps too much: %+v", done)
	}
	must(t, openStore(t, dir, engine.Options{ReadOnly: true}).Check(t.Context()))
}

func TestBackupMustBeApartFromTheStore(t *testing.T) {
	home := t.TempDir()
	s := openStore(t, home+"/store", engine.Options{Create: true})
	must(t, os.Symlink("store", home+"/link"))
	for _, dir := range []string{"", "/store", "/store/a/b", "/link/a"} {
		if _, err := upkeep.Backup(t.Context(), s, home+dir); err == nil || !strings.Contains(err.Error(), "neither inside the other") {
			t.Errorf("%q: got %v", dir, err)
		}
	}
}
