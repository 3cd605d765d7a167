package engine_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"example.com/tablefs/table/engine"
	"example.com/tablefs/table/saved"
	"example.com/tablefs/table/statements"
)

var update = flag.Bool("update", false, "write "+newestStore+" anew; never once it has been released")

const savedStore, newestStore = "../../testdata/store-v1.tar.gz", "../../testdata/store-v2.tar.gz"

// savedClock stands still, so that nothing in the saved store outlives its retention.
func savedClock() time.Time { return time.Date(2027, 1, 2, 0, 0, 0, 0, time.UTC) }

func TestSavedStore(t *testing.T) {
	if *update {
		writeSavedStore(t)
	}
	verifySavedStore(t, unpackSavedStore(t))
	dir := unpack(t, newestStore)
	verifySavedStore(t, dir)
	verifyUpserts(t, openStore(t, dir, engine.Options{Clock: savedClock}))
}

const savedUpserts = 600

// fillUpserts leaves a checkpoint of format 2.
func fillUpserts(t *testing.T, s *engine.Store) {
	must(t, statements.Execute(t.Context(), s, "CREATE TABLE upserts (id INT, v INT) TBLPROPERTIES (primary_key='id')"))
	for v := range savedUpserts {
		must(t, statements.Execute(t.Context(), s, fmt.Sprintf("INSERT INTO upserts VALUES (%d, %d), (%d, %[2]d)", v%2, v, 2+v%3)))
	}
	must(t, statements.Execute(t.Context(), s, "ALTER TABLE upserts COMPACT 'major'; CLEAN FILES FOR TABLE upserts"))
}

func verifyUpserts(t *testing.T, s *engine.Store) {
	upserts, err := s.Table("upserts")
	must(t, err)
	st, err := upserts.Stored.Read()
	if must(t, err); st.Checkpoint().Format != 2 || st.Generation == 1 {
		t.Errorf("the saved store has no checkpoint of format 2")
	}
	for version, want := range map[int]string{savedUpserts: "0,598\n1,599\n2,597\n3,598\n4,599\n", 7: "0,6\n1,5\n2,6\n3,4\n4,5\n"} {
		got, err := printed(upserts.Query(t.Context(), fmt.Sprint("at:", version), "order:id"))
		wantText(t, fmt.Sprint("version ", version), got, err, "id,v\n"+want)
	}
}

func verifySavedStore(t *testing.T, dir string) {
	s := openStore(t, dir, engine.Options{Clock: savedClock})
	must(t, s.Check(t.Context()))
	for path, want := range savedAnswers() {
		steps := strings.Split(path, "/")
		found, err := s.Table(steps[0])
		must(t, err)
		got, err := printed(found.Query(t.Context(), steps[1:]...))
		wantText(t, path, got, err, want)
	}
	for name, want := range savedViews {
		got, err := printed(saved.Query(t.Context(), s, name, "order:"+want[:strings.IndexAny(want, ",\n")]))
		wantText(t, name, got, err, want)
	}
	verifySavedFiles(t, s)
	verifySavedEncodings(t, s)

	must(t, statements.Execute(t.Context(), s, "UNDROP TABLE gone; INSERT INTO gone SELECT count(*) FROM people; UNDO LOAD 1 ON calls; ALTER TABLE calls COMPACT 'major'"))
	got, err := printed(s.Query(t.Context(), "SELECT n FROM gone UNION ALL SELECT count(*) FROM calls ORDER BY n"))
	wantText(t, "after further changes", got, err, "n\n1\n3\n989\n")
	must(t, s.Check(t.Context()))
}

func wantText(t *testing.T, what, got string, err error, want string) {
	t.Helper()
	if err != nil {
		t.Errorf("%s: %v", what, err)
		return
	}
	gotLines, wantLines := strings.Split(got+"(end)", "\n"), strings.Split(want+"(end)", "\n")
	for i := range min(len(gotLines), len(wantLines)) {
		if gotLines[i] != wantLines[i] {
			t.Errorf("%s, line %d:\n got %s\nwant %s", what, i+1, gotLines[i], wantLines[i])
			return
		}
	}
}

func verifySavedFiles(t *testing.T, s *engine.Store) {
	widened, err := s.Table("widened")
	must(t, err)
	for _, saved := range savedFiles {
		kept, err := widened.Files().Find(saved.area, saved.name)
		must(t, err)
		file, err := widened.Files().Open(kept)
		must(t, err)
		content, err := io.ReadAll(io.NewSectionReader(file, 0, kept.Size))
		wantText(t, saved.name, string(content), errors.Join(err, file.Close()), saved.content)
	}
}

// verifySavedEncodings shows that the rows which were compared did exercise the whole format.
func verifySavedEncodings(t *testing.T, s *engine.Store) {
	names, err := s.Tables()
	must(t, err)
	var seen strings.Builder
	for _, name := range names {
		found, err := s.Table(name)
		must(t, err)
		snapshot, err := found.Snapshot(t.Context())
		must(t, err)
		for _, stored := range snapshot.Segments() {
			for feature, has := range map[string]bool{
				"inline segment": stored.Inline(), "file segment": !stored.Inline(), "compacted": stored.Compacted(), "side files": stored.SideBytes() > 0,
			} {
				if has {
					seen.WriteString(feature + "\n")
				}
			}
			files, err := snapshot.Files(stored)
			must(t, err)
			for _, file := range files {
				must(t, file.Describe(&seen))
			}
		}
		snapshot.Close()
	}
	for _, feature := range []string{
		"inline segment", "file segment", "compacted", "side files", "blocklet 17:", "constant", "bit packed", "run length", "delta", `\d dictionary[;,\n]`,
		"128-bit", "scaled decimals", " text", "dictionary codes", "lengths", "nulls only", "snappy", "zstd",
	} {
		if !regexp.MustCompile(feature).MatchString(seen.String()) {
			t.Errorf("the saved store has no %q", feature)
		}
	}
}

func writeSavedStore(t *testing.T) {
	dir := t.TempDir()
	fill := func(with func(*testing.T, *engine.Store), blockBytes int) {
		s, err := engine.Open(context.Background(), dir, engine.Options{Create: true, Clock: savedClock, PageRows: 100, BlockBytes: blockBytes})
		must(t, err)
		with(t, s)
		must(t, s.Close())
	}
	fill(fillKinds, 0)
	fill(fillSavedStore, 4<<10)
	fill(fillUpserts, 0)
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipped)
	must(t, errors.Join(archive.AddFS(os.DirFS(dir)), archive.Close(), zipped.Close()))
	must(t, os.WriteFile(newestStore, packed.Bytes(), 0o644))
}

func unpackSavedStore(t *testing.T) (dir string) { return unpack(t, savedStore) }

func unpack(t *testing.T, archivePath string) (dir string) {
	packed, err := os.ReadFile(archivePath)
	must(t, err)
	zipped, err := gzip.NewReader(bytes.NewReader(packed))
	must(t, err)
	dir = filepath.Join(t.TempDir(), "store")
	for archive := tar.NewReader(zipped); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return dir
		}
		must(t, err)
		path := filepath.Join(dir, header.Name)
		if header.Typeflag == tar.TypeDir {
			must(t, os.MkdirAll(path, 0o700))
			continue
		}
		content, err := io.ReadAll(archive)
		must(t, errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o700)))
		must(t, os.WriteFile(path, content, 0o600))
	}
}
