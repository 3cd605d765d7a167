//go:build interop

package interop

import (
	"path/filepath"
	"strconv"
	"testing"
)

func TestSparkReadsThroughTheManifest(t *testing.T) {
	s, lineitem, types := newStore(t), t.TempDir(), filepath.Join(t.TempDir(), "with space")
	s.publishLineitem(t, lineitemParts, lineitem)
	// This leaves replaced files in the directory, which only the manifest tells from the current ones.
	s.run(t, "sql", `DELETE FROM lineitem WHERE l_orderkey < 150000 AND l_shipmode = 'AIR'; ALTER TABLE lineitem ADD COLUMN "Checked By" STRING`)
	s.run(t, "sql", `UPDATE lineitem SET "Checked By" = 'Ann' WHERE l_orderkey BETWEEN 499000 AND 509000`)
	s.run(t, "publish", "lineitem", lineitem)
	s.loadTypes(t)
	s.run(t, "publish", filePerLoad, "types", types)

	const countTasks = "SELECT count(DISTINCT task) FROM (SELECT spark_partition_id() AS task FROM lineitem)"
	env := []string{"JAVA_HOME=" + tool(t, "lib/jvm"), "SPARK_LOCAL_IP=127.0.0.1", "SPARK_LOCAL_HOSTNAME=localhost"}
	args := append([]string{types, s.export(t, "types"), lineitem, countTasks}, lineitemQueries...)
	results := answers(t, python(t, env, "spark_query.py", args...), 1+len(lineitemQueries))
	if tasks, err := strconv.Atoi(string(results[0][0][0])); err != nil || tasks < 3 {
		t.Errorf("%s tasks read rows, want at least 3", results[0][0][0])
	}
	for i, query := range lineitemQueries {
		s.agrees(t, query, results[1+i])
	}
}
