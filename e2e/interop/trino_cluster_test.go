//go:build interop

package interop

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// trino is a cluster with the catalogs delta, which is the default, and tpch.
type trino struct{ url string }

// startTrino starts a coordinator and its workers. The coordinator reads no rows unless it is alone.
func startTrino(t *testing.T, workers int) trino {
	t.Helper()
	ports, metastore := freePorts(t, 1+workers), t.TempDir()
	cluster := trino{url: "http://127.0.0.1:" + ports[0]}
	var nodes []*server
	for i, port := range ports {
		name, role := fmt.Sprint("worker", i), "coordinator=false"
		if i == 0 {
			name, role = "coordinator", fmt.Sprint("node-scheduler.include-coordinator=", workers == 0)
		}
		nodes = append(nodes, cluster.startNode(t, name, port, role, metastore))
	}
	for _, node := range nodes {
		node.await(t, func() error {
			result, err := cluster.try(t.Context(), "SELECT 1 FROM system.runtime.nodes WHERE state = 'active' AND node_id = "+quote(node.name))
			if err == nil && len(result.rows) == 0 {
				return fmt.Errorf("%s has not joined", node.name)
			}
			return err
		})
	}
	// A catalog learns of its nodes a little after the coordinator does.
	nodes[0].await(t, func() error {
		_, err := cluster.try(t.Context(), "SELECT * FROM tpch.tiny.region")
		return err
	})
	cluster.query(t, "CREATE SCHEMA delta.published")
	return cluster
}

func (c trino) startNode(t *testing.T, name, port, role, metastore string) *server {
	dir := t.TempDir()
	writeFile(t, dir+"/etc/config.properties", strings.Join([]string{
		"node.environment=test", "node.id=" + name, role, "discovery.uri=" + c.url,
		"node.bind-ip=127.0.0.1", "node.internal-address=127.0.0.1", "node.external-address=127.0.0.1",
		"http-server.http.port=" + port, "http-server.log.enabled=false", "task.concurrency=2",
	}, "\n"))
	writeFile(t, dir+"/etc/catalog/tpch.properties", "connector.name=tpch\ntpch.column-naming=STANDARD\ntpch.double-type-mapping=DECIMAL")
	writeFile(t, dir+"/etc/catalog/delta.properties", strings.Join([]string{
		"connector.name=delta_lake", "delta.register-table-procedure.enabled=true",
		"hive.metastore=file", "hive.metastore.catalog.dir=file://" + metastore,
	}, "\n"))
	// Loading only these two of its plugins makes a node start several times sooner.
	must(t, os.Mkdir(dir+"/plugin", 0o700))
	for _, plugin := range []string{"delta-lake", "tpch"} {
		must(t, os.Symlink(tool(t, "opt/trino-server/plugin/"+plugin), filepath.Join(dir, "plugin", plugin)))
	}
	return startServer(t, name, dir, tool(t, "bin/java"), "-Xmx1g", "-XX:+UseG1GC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData",
		"-XX:ReservedCodeCacheSize=256m", "-Djdk.attach.allowAttachSelf=true", "-Djava.io.tmpdir="+dir, "-Dconfig=etc/config.properties",
		"-cp", tool(t, "opt/trino-server/lib")+"/*", "io.trino.server.TrinoServer")
}

func (c trino) register(t *testing.T, table, dir string) {
	t.Helper()
	c.query(t, fmt.Sprintf("CALL delta.system.register_table('published', %s, %s)", quote(table), quote("file://"+dir)))
}

type trinoResult struct {
	id      string
	columns []string
	rows    rows
}

// trinoPage is one reply of Trino's client protocol.
type trinoPage struct {
	ID      string
	NextURI string
	Columns []struct{ Name string }
	Data    rows
	Error   *struct{ Message string }
}

func (c trino) query(t *testing.T, sql string) trinoResult {
	t.Helper()
	result, err := c.try(t.Context(), sql)
	if err != nil {
		t.Fatalf("Trino: %.500s: %v", sql, err)
	}
	return result
}

func (c trino) try(ctx context.Context, sql string) (trinoResult, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var result trinoResult
	page, err := askTrino(ctx, http.MethodPost, c.url+"/v1/statement", sql)
	for ; err == nil; page, err = askTrino(ctx, http.MethodGet, page.NextURI, "") {
		result.rows = append(result.rows, page.Data...)
		if page.NextURI == "" {
			result.id = page.ID
			for _, column := range page.Columns {
				result.columns = append(result.columns, column.Name)
			}
			break
		}
	}
	return result, err
}

func askTrino(ctx context.Context, method, url, body string) (page trinoPage, err error) {
	request, err := http.NewRequestWithContext(ctx, method, url, strings.NewReader(body))
	if err != nil {
		return page, err
	}
	request.Header = http.Header{
		"X-Trino-User": {"test"}, "X-Trino-Catalog": {"delta"}, "X-Trino-Schema": {"published"},
		"X-Trino-Client-Capabilities": {"PARAMETRIC_DATETIME"},
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return page, err
	}
	defer func() { _ = response.Body.Close() }()
	if err := json.NewDecoder(response.Body).Decode(&page); err != nil {
		return page, fmt.Errorf("%s: %w", response.Status, err)
	}
	if page.Error != nil {
		return page, fmt.Errorf("the query failed: %s", page.Error.Message)
	}
	return page, nil
}
