package publish_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/tablefs/format/parquet"
	"example.com/tablefs/table/publish"
	"example.com/tablefs/table/publish/delta"
	"example.com/tablefs/table/publish/destination"
	"example.com/tablefs/table/publish/destination/destinationtest"
)

func TestWritesOnlyWhatChanged(t *testing.T) {
	t.Parallel()
	f, small := newFixture(t, createTable), publish.Options{FileBytes: 2000}
	f.load(300)
	if r := f.publish(small); r.FilesWritten < 3 || r.RowsWritten != 300 {
		t.Fatalf("the first publish gave %+v", r)
	}
	f.load(7)
	if r := f.publish(small); r.RowsWritten != 7 || r.FilesRemoved != 0 {
		t.Errorf("an append gave %+v", r)
	}
	f.run("DELETE FROM t WHERE id = 150")
	if r := f.publish(small); r.FilesRemoved != 1 || r.RowsWritten > 150 {
		t.Errorf("a delete gave %+v", r)
	}
	f.run("ALTER TABLE t ADD COLUMN n INT")
	if r := f.publish(small); r.FilesRemoved != 1 || r.RowsWritten > 7 {
		t.Errorf("a new column gave %+v", r)
	}
	f.run("ALTER TABLE t COMPACT 'major'")
	r := f.publish(publish.Options{})
	commit, err := f.place.Get(ctx, fmt.Sprintf("_delta_log/%020d.json", r.DeltaVersion))
	if err != nil || len(f.log().Files) != 1 || bytes.Contains(commit, []byte(`"dataChange":true`)) {
		t.Errorf("a compaction gave %+v, %v and %s", r, err, commit)
	}
}

func TestColumnThatComesBackHasItsValues(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "CREATE TABLE t (id INT, n INT)", "INSERT INTO t VALUES (1, 2)")
	restore := fmt.Sprint("RESTORE TABLE t TO VERSION ", f.publish(publish.Options{}).Version)
	for _, statement := range []string{"ALTER TABLE t DROP COLUMN n", "ALTER TABLE t ADD COLUMN n INT", "ALTER TABLE t DROP COLUMN n", restore} {
		f.run(statement)
		f.publish(publish.Options{})
	}
}

func TestEveryTypeReachesS3(t *testing.T) {
	destinationtest.StartS3(t, nil)
	f := newFixture(t, `CREATE TABLE t (b BOOLEAN, s SMALLINT, i INT, l BIGINT, d DECIMAL(38,10), f DOUBLE, day DATE, tz TIMESTAMPTZ,
		c CHAR(2), v VARCHAR(5), x BINARY, a INT[], m MAP(STRING, DOUBLE), r STRUCT(k STRING, "w x" DATE))`,
		`INSERT INTO t VALUES (true, -32768, 1, 9223372036854775807, '9999999999999999999999999999.9999999999', 'NaN', '0001-01-01',
		'9999-12-31 23:59:59.999999+00', 'é', '', 'ab', '[1,null]', '{"k":1.5}', '{"k":"x","w x":"2024-02-29"}')`, "INSERT INTO t (i) VALUES (2)")
	f.publishTo("s3://lake/t")
	if f.publish(eager); f.log().Protocol.MinReaderVersion != 1 {
		t.Errorf("the protocol is %+v", f.log().Protocol)
	}
	f.run("ALTER TABLE t ADD COLUMN ts TIMESTAMP DEFAULT '2024-01-01 00:00:00.000001'")
	if f.publish(eager); !slices.Equal(f.log().Protocol.ReaderFeatures, []string{"timestampNtz"}) {
		t.Errorf("with a TIMESTAMP the protocol is %+v", f.log().Protocol)
	}
	f.requireTidy()
}

func (f *fixture) requirePointer() {
	f.t.Helper()
	pointer, err := f.place.Get(ctx, "_delta_log/_last_checkpoint")
	if version := f.log().Version; version > 0 && !bytes.HasPrefix(pointer, fmt.Appendf(nil, `{"version":%d,"size":`, version)) {
		f.t.Fatalf("at version %d, _last_checkpoint is %q (%v)", version, pointer, err)
	}
}

func TestOldFilesGoAfterTheRetention(t *testing.T) {
	t.Parallel()
	f := newFixture(t, createTable, "INSERT INTO t VALUES (0, 'a secret')")
	f.publish(publish.Options{})
	f.run("DELETE FROM t")
	for i := range 12 {
		f.load(1)
		if f.publish(publish.Options{}); i == 9 {
			f.requirePointer()
		}
	}
	f.ahead.Store(int64(publish.DefaultRetain - time.Hour))
	if r := f.publish(publish.Options{}); r.FilesDeleted != 0 || len(f.names("_delta_log/0")) != 14 {
		t.Fatalf("within the retention: %+v, %q", r, f.names(""))
	}
	f.ahead.Store(int64(publish.DefaultRetain + time.Hour))
	f.publish(publish.Options{})
	f.publish(publish.Options{})
	f.requireTidy()
	f.requirePointer()
	for _, name := range f.names("") {
		if data, err := f.place.Get(ctx, name); err != nil || bytes.Contains(data, []byte("secret")) {
			t.Errorf("%s still has the deleted row (%v)", name, err)
		}
	}
	if log := f.names("_delta_log/0"); len(log) != 2 {
		t.Errorf("the log still has %q", log)
	}
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	put := func(name, text string) func(*fixture) {
		return func(f *fixture) { f.check(f.place.Put(ctx, name, destination.Bytes([]byte(text)))) }
	}
	published := func(then func(*fixture)) func(*fixture) {
		return func(f *fixture) { f.publish(publish.Options{}); then(f) }
	}
	for _, c := range []struct {
		want    string
		prepare func(*fixture)
	}{
		{`other files, such as "notes.txt"`, put("notes.txt", "mine")},
		{"another program", put("_delta_log/00000000000000000000.json", `{"protocol":{"minReaderVersion":1,"minWriterVersion":2}}`)},
		{"another program", published(put("_delta_log/00000000000000000001.json", `{"commitInfo":{"operationParameters":{"n":1}}}`))},
		{"damaged", published(put("_delta_log/00000000000000000002.json", `{"commitInfo":{"engineInfo":"tablefs"}}`))},
		{`another table, named "t"`, published(func(f *fixture) { f.run("DROP TABLE t", createTable) })},
		{`cannot tell "r.k" from "r.K"`, func(f *fixture) { f.run(`ALTER TABLE t ADD COLUMN r STRUCT("k" INT, "K" INT)`) }},
	} {
		f := newFixture(t, createTable)
		f.load(3)
		c.prepare(f)
		before := f.names("")
		if _, err := f.try(f.place, eager); err == nil || !strings.Contains(err.Error(), c.want) || !slices.Equal(f.names(""), before) {
			t.Errorf("got %v and the files %q, want %q and %q", err, f.names(""), c.want, before)
		}
	}
}

func TestRestoredStore(t *testing.T) {
	t.Parallel()
	f := newFixture(t, createTable)
	f.load(3)
	for _, name := range []string{"behind", "diverged"} {
		f.check(os.CopyFS(filepath.Join(f.dir, name), os.DirFS(filepath.Join(f.dir, "store"))))
	}
	f.load(3)
	f.publish(publish.Options{})

	f.open("diverged")
	f.load(3) // the same version, load and count, with other rows
	f.requireRewind()
	f.publish(publish.Options{Rewind: true})
	if operation := f.log().Latest.Operation; operation != "WRITE" {
		t.Errorf("other rows were published as %s", operation)
	}

	f.open("behind")
	for range 3 { // behind the copy, level with it, and ahead
		f.requireRewind()
		f.load(3)
	}
	f.publish(publish.Options{Rewind: true})
	f.load(3)
	f.publish(publish.Options{})
}

func (f *fixture) requireRewind() {
	f.t.Helper()
	before := f.names("")
	if _, err := f.try(f.place, eager); err == nil || !strings.Contains(err.Error(), "--rewind") || !slices.Equal(f.names(""), before) {
		f.t.Fatalf("a restored store gave %v, and left %q of %q", err, f.names(""), before)
	}
}

func TestForgottenVersionsAreStillAncestors(t *testing.T) {
	t.Parallel()
	f := newFixture(t, createTable)
	f.load(3)
	f.publish(publish.Options{})
	f.run("DELETE FROM t WHERE id = 1", "ALTER TABLE t COMPACT 'major'", "PURGE TABLE t", "CLEAN FILES FOR TABLE t")
	f.load(3)
	f.publish(publish.Options{})
}

func TestManifestStartsWithEveryColumn(t *testing.T) {
	t.Parallel()
	f := newFixture(t, createTable)
	for range 3 {
		f.load(5)
		f.publish(publish.Options{})
	}
	for _, statement := range []string{
		"ALTER TABLE t ADD COLUMN n INT", "INSERT INTO t VALUES (0, '', 1)", "ALTER TABLE t ADD COLUMN m INT", "DELETE FROM t WHERE id = 0",
	} {
		f.run(statement)
		f.publish(publish.Options{})
		manifest, err := f.place.Get(ctx, delta.Manifest)
		f.check(err)
		first, _, _ := strings.Cut(string(manifest), "\n")
		data, err := f.place.Get(ctx, filepath.Base(first))
		f.check(err)
		file, err := parquet.Open(bytes.NewReader(data), int64(len(data)))
		f.check(err)
		if want := strings.Count(f.log().Metadata.Schema, `"name"`); len(file.Columns) != want {
			t.Errorf("after %s the first file has %d columns, want %d", statement, len(file.Columns), want)
		}
	}
}
