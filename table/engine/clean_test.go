package engine_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/segment/manifest"
	"example.com/tablefs/segment/reclaim"
	"example.com/tablefs/table/engine"
	"example.com/tablefs/table/statements"
	"example.com/tablefs/table/upkeep"
)

// cleanable is a store on a real disk whose clock a test can put forward.
type cleanable struct {
	*testing.T
	dir   string
	store *engine.Store
	ahead time.Duration
}

func newCleanable(t *testing.T, script string) *cleanable {
	c := &cleanable{T: t, dir: t.TempDir()}
	c.store = c.open(engine.Options{Create: true})
	c.run(script)
	return c
}

func (c *cleanable) open(options engine.Options) *engine.Store {
	options.Clock = func() time.Time { return time.Now().Add(c.ahead) }
	store, err := engine.Open(context.Background(), c.dir, options)
	c.ok(err)
	c.Cleanup(func() { c.ok(store.Close()) })
	return store
}

func (c *cleanable) ok(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

func (c *cleanable) run(script string) {
	c.Helper()
	c.ok(statements.Execute(context.Background(), c.store, script))
}

func (c *cleanable) table() *engine.Table {
	t, err := c.store.Table("t")
	c.ok(err)
	return t
}

func (c *cleanable) load(name, text string) {
	c.Helper()
	_, err := c.table().Load(context.Background(), name, strings.NewReader(text), engine.LoadOptions{})
	c.ok(err)
}

func (c *cleanable) clean() reclaim.Cleaned {
	c.Helper()
	cleaned, err := upkeep.Clean(context.Background(), c.store, manifest.Retention)
	c.ok(errors.Join(err, c.store.Check(context.Background())))
	return cleaned
}

func (c *cleanable) expect(sql, want string) {
	c.Helper()
	if got, err := printed(c.store.Query(context.Background(), sql)); got != want || err != nil {
		c.Fatalf("%s gave %q, %v; want %q", sql, got, err, want)
	}
}

// search returns the store's files that have a text, and the size of all.
func (c *cleanable) search(text string) (found []string, size int) {
	c.ok(filepath.WalkDir(c.dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		if size += len(data); bytes.Contains(data, []byte(text)) {
			found = append(found, path)
		}
		return err
	}))
	return found, size
}

func (c *cleanable) expectStored(text string, want bool) {
	c.Helper()
	if found, _ := c.search(text); len(found) > 0 != want {
		c.Fatalf("%q is in %q; want it stored: %v", text, found, want)
	}
}

// scattered returns rows that are too unlike each other to be packed.
func scattered(word string, first, rows int) string {
	var text strings.Builder
	text.WriteString("id,word\n")
	for id := first; id < first+rows; id++ {
		fmt.Fprintf(&text, "%d,%s%x\n", id, word, uint64(id)*0x9e3779b97f4a7c15)
	}
	return text.String()
}

const uncompressedTable = "CREATE TABLE t (id BIGINT, word VARCHAR) TBLPROPERTIES (compression='none');"

func TestCleanKeepsWhatAVersionOrAReaderNeeds(t *testing.T) {
	for _, rows := range []int{4000, 20000} { // inline, and in files
		ctx, c := context.Background(), newCleanable(t, uncompressedTable)
		c.load("a.csv", scattered("old", 0, rows))
		c.expectStored("old9e37", true)
		reader, err := c.open(engine.Options{ReadOnly: true}).Query(ctx, "SELECT count(DISTINCT word) AS n FROM t")
		c.ok(err)
		c.run("INSERT OVERWRITE t VALUES (1, 'new')")

		c.ahead = 29 * 24 * time.Hour
		c.clean()
		got, err := printed(c.table().Query(ctx, "at:1", "select:count(DISTINCT word) AS n"))
		if want := fmt.Sprintf("n\n%d\n", rows); got != want || err != nil {
			t.Fatalf("the retained version gave %q, %v", got, err)
		}

		c.ahead = 31 * 24 * time.Hour
		c.clean()
		if _, err := printed(c.table().Query(ctx, "at:1")); err == nil {
			t.Fatal("an expired version can be read")
		}
		if again, err := printed(reader, nil); again != got || err != nil {
			t.Fatalf("the open reader got %q, %v", again, err)
		}
		if c.run("CLEAN FILES FOR TABLE t"); rows == 20000 { // a log stays while a live load lies in it
			c.expectStored("old9e37", false)
		}
		c.expect("SELECT * FROM t", "id,word\n1,new\n")
	}
}

func TestCleanErasesTablesThatCannotComeBack(t *testing.T) {
	c := newCleanable(t, uncompressedTable+"INSERT INTO t VALUES (1, 'precious'); DROP TABLE t")
	if err := statements.Execute(context.Background(), c.store, "CREATE TABLE u AS SELECT cast(w AS BIGINT) AS n FROM (VALUES ('x')) v(w)"); err == nil {
		t.Fatal("a bad cast filled a table")
	}
	c.ahead = 29 * 24 * time.Hour
	c.clean()
	c.run("UNDROP TABLE t")
	c.expect("SELECT word FROM t", "word\nprecious\n")
	reader, err := c.open(engine.Options{ReadOnly: true}).Query(context.Background(), "SELECT word FROM t")
	c.ok(err)
	c.run("DROP TABLE t")

	c.ahead += 31 * 24 * time.Hour
	c.clean()
	if got, err := printed(reader, nil); got != "word\nprecious\n" || err != nil {
		t.Fatalf("the open reader got %q, %v", got, err)
	}
	c.clean()
	if left, err := os.ReadDir(filepath.Join(c.dir, "tables")); len(left) > 0 || err != nil {
		t.Fatalf("left %v, %v", left, err)
	}
	if err := statements.Execute(context.Background(), c.open(engine.Options{}), "UNDROP TABLE t"); !errors.Is(err, fault.NotFound) {
		t.Fatalf("UNDROP gave %v", err)
	}
}

func TestCleanFreesTheReplacedRowsOfAView(t *testing.T) {
	c := newCleanable(t, uncompressedTable)
	c.load("a.csv", scattered("w", 0, 20000))
	c.run("CREATE MATERIALIZED VIEW m WITH DEFERRED REFRESH AS SELECT word, count(*) AS n FROM t GROUP BY word")
	reader, err := c.store.Query(context.Background(), "SELECT count(DISTINCT word) AS n FROM m")
	c.ok(err)
	c.run("INSERT INTO t VALUES (1, 'new'); REFRESH MATERIALIZED VIEW m")
	if cleaned := c.clean(); cleaned.DataFiles > 0 || cleaned.PinnedFiles == 0 {
		t.Fatalf("with a reader: %+v", cleaned)
	}
	if got, err := printed(reader, nil); got != "n\n20000\n" || err != nil {
		t.Fatalf("the open reader got %q, %v", got, err)
	}
	c.expect("SELECT sum(n) AS n FROM (SELECT word, count(*) AS n FROM t GROUP BY word) s", "n\n20001\n")
	if cleaned := c.clean(); cleaned.DataFiles == 0 || cleaned.PinnedFiles > 0 {
		t.Fatalf("without a reader: %+v", cleaned)
	}
}

func TestSmallLoadsLeaveLittleBehind(t *testing.T) {
	const loads, rows = 300, 100
	many, one := newCleanable(t, "CREATE TABLE t"), newCleanable(t, "CREATE TABLE t")
	for i := range loads {
		many.load(fmt.Sprint(i, ".csv"), scattered("w", i*rows, rows))
	}
	one.load("all.csv", scattered("w", 0, loads*rows))
	many.run("ALTER TABLE t COMPACT 'minor'; CLEAN FILES FOR TABLE t")
	_, size := many.search("")
	if _, least := one.search(""); size > least*3/2 {
		t.Fatalf("the store has %d bytes, and %d if loaded at once", size, least)
	}
}

func TestPurgeLeavesNoByte(t *testing.T) {
	for _, rows := range []int{10, 20000} {
		ctx, c := context.Background(), newCleanable(t, "CREATE TABLE t TBLPROPERTIES (compression='none')")
		var text strings.Builder
		text.WriteString("id,word,amount,extra\n")
		for id := range rows {
			fmt.Fprintf(&text, "%d,w%x,%d,SECRETcolumn%d\n", id, uint64(id)*0x9e3779b97f4a7c15, id, id%3)
		}
		c.load("a.csv", text.String()+"-1,SECRETrow,SECRETodd,x\n")
		c.load("b.csv", "id,word,amount,extra\n-2,SECRETundone,1,x\n")
		c.load("c.csv", "id,word,amount,extra\n-3,SECRETupdated,1,x\n")
		c.run(`CREATE INDEX words ON t (word) USING btree;
			CREATE MATERIALIZED VIEW lazy WITH DEFERRED REFRESH AS SELECT word, count(*) AS n FROM t GROUP BY word;
			CREATE MATERIALIZED VIEW eager AS SELECT id, word, amount FROM t WHERE id < 5;
			CREATE MATERIALIZED VIEW gone AS SELECT word FROM t WHERE id < 0; DROP MATERIALIZED VIEW gone;
			UNDO LOAD 2 ON t; DELETE FROM t WHERE id = -1; UPDATE t SET word = 'plain' WHERE id = -3;
			ALTER TABLE t DROP COLUMN extra`)
		for _, secret := range []string{"column", "row", "odd", "undone", "updated"} {
			c.expectStored("SECRET"+secret, true)
		}
		other := c.open(engine.Options{ReadOnly: true})
		c.run("PURGE TABLE t")
		c.expectStored("SECRET", false)
		c.ok(other.Check(ctx))
		c.expect("SELECT count(*) AS n, min(id) AS least FROM t", fmt.Sprintf("n,least\n%d,-3\n", rows+1))
		c.expect("SELECT id FROM t WHERE word = 'plain'", "id\n-3\n")
		c.expect("SELECT sum(n) AS n FROM lazy", fmt.Sprintf("n\n%d\n", rows+1))
		c.load("d.csv", "id,word,amount\n-4,later,1\n")
	}
}

func TestPurgeNamesWhatItCannotReach(t *testing.T) {
	t.Parallel()
	ctx, c := context.Background(), newCleanable(t, uncompressedTable+"INSERT INTO t VALUES (1, 'SECRET'), (2, 'plain')")
	reader, err := c.open(engine.Options{ReadOnly: true}).Query(ctx, "SELECT word FROM t")
	c.ok(err)
	c.run("DELETE FROM t WHERE id = 1")
	if _, err := upkeep.Purge(ctx, c.table()); !errors.Is(err, fault.Busy) || !strings.Contains(err.Error(), "open reader") {
		t.Fatalf("with a reader, got %v", err)
	}
	if got, err := printed(reader, nil); got != "word\nSECRET\nplain\n" || err != nil {
		t.Fatalf("the open reader got %q, %v", got, err)
	}
	c.run("ALTER TABLE t SET TBLPROPERTIES (bad_records='redirect')")
	c.load("bad.csv", "id,word\n3,good\n4,too,wide\n5,good\n")
	unreached, err := upkeep.Purge(ctx, c.table())
	c.ok(err)
	c.expectStored("SECRET", false)
	if all := strings.Join(unreached, "; "); !strings.Contains(all, `rejected files: "bad`) || !strings.Contains(all, "backups") {
		t.Fatalf("named %s", all)
	}
}

func TestReadersNeverLoseAFileToCleanUp(t *testing.T) {
	c := newCleanable(t, uncompressedTable+"ALTER TABLE t SET TBLPROPERTIES (retention='0')")
	c.load("a.csv", scattered("w", 0, 8000))
	var readers sync.WaitGroup
	writing, stop := context.WithCancel(context.Background())
	defer readers.Wait()
	defer stop()
	for _, store := range []*engine.Store{c.store, c.open(engine.Options{ReadOnly: true}), c.open(engine.Options{})} {
		readers.Go(func() {
			for writing.Err() == nil {
				got, err := printed(store.Query(context.Background(), "SELECT count(DISTINCT word) AS n FROM t"))
				if got != "n\n8000\n" || err != nil {
					t.Errorf("got %q, %v", got, err)
					return
				}
			}
		})
	}
	for range 8 {
		c.run("INSERT OVERWRITE t SELECT * FROM t; CLEAN FILES FOR TABLE t; ALTER TABLE t COMPACT 'major'; PURGE TABLE t")
	}
}

func TestAResentFileDoesNotBringPurgedRowsBack(t *testing.T) {
	c := newCleanable(t, uncompressedTable)
	c.load("a.csv", scattered("w", 0, 50))
	c.load("b.csv", scattered("w", 50, 50))
	c.run("DELETE FROM t WHERE id = 7; PURGE TABLE t")
	c.load("b.csv", scattered("w", 50, 50))
	_, err := c.table().Load(context.Background(), "a.csv", strings.NewReader(scattered("w", 0, 50)), engine.LoadOptions{})
	if err == nil || !strings.Contains(err.Error(), "holds all of load 1") {
		t.Fatalf("the resend gave %v", err)
	}
	c.expect("SELECT count(*) AS n FROM t", "n\n99\n")
}
