//go:build interop

package interop

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"example.com/tablefs/fs/mounttest"
)

// testTrinoFollows drops files on a mount while `publish --follow` runs, for long enough to need a checkpoint.
func testTrinoFollows(t *testing.T, cluster trino) {
	const report = `SELECT id, "first name" FROM events WHERE id > 1 ORDER BY id`
	s, dir := newStore(t), t.TempDir()
	s.run(t, "sql", `CREATE TABLE events (id INT, "first name" STRING)`)
	s.run(t, "publish", "events", dir)
	cluster.register(t, "events", dir)
	requireRows(t, "the empty table", cluster.query(t, "SELECT count(*) FROM events").rows, rows{{"0"}})

	t.Run("drops", func(t *testing.T) {
		m := mounttest.Start(t, filepath.Dir(string(s)))
		startServer(t, "publish", t.TempDir(), mounttest.Binary(t), "publish", "--follow", "--interval=50ms", string(s), "events", dir)
		for id := 1; id <= 12; id++ {
			m.Run(fmt.Sprintf(`printf 'id,first name\n%d,name %[1]d\n' > %[1]d.csv; cp %[1]d.csv mnt/events/incoming/`, id))
			mounttest.Eventually(t, "Trino sees the drop", func() bool {
				return cluster.query(t, "SELECT count(id) FROM events").rows[0][0] == cell(fmt.Sprint(id))
			})
		}
		s.agrees(t, report, cluster.query(t, report).rows)
	})

	// A TIMESTAMP raises the protocol's version. With nothing retained, only a checkpoint tells of the older files.
	s.run(t, "sql", `ALTER TABLE events ADD COLUMN seen TIMESTAMP; INSERT INTO events VALUES (13, 'last', '2024-02-29 12:00:00.000001')`)
	s.run(t, "publish", "--retain=0", "events", dir)
	if _, err := os.Stat(filepath.Join(dir, "_delta_log", "00000000000000000001.json")); !os.IsNotExist(err) {
		t.Fatalf("the log still has its early commits: %v", err)
	}
	s.agrees(t, report, cluster.query(t, report).rows)
	s.agrees(t, report, answers(t, python(t, nil, "deltars_query.py", dir, "events", report), 1)[0])

	cluster.query(t, "CALL delta.system.unregister_table('published', 'events')")
	cluster.register(t, "events", dir)
	const seen = "SELECT id, seen FROM events WHERE seen IS NOT NULL OR id < 3 ORDER BY id"
	s.agrees(t, seen, cluster.query(t, seen).rows)
}
