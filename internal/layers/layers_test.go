// Package layers tests that imports between the top-level packages point one way.
package layers

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "example.com/tablefs/"

// order lists each package above those that it may import.
var order = []string{"e2e", "cmd", "fs", "views", "table", "query", "loader", "segment", "index", "sqlfilter", "format", "internal"}

func TestImportsPointDown(t *testing.T) {
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"...").Output()
	if err != nil {
		t.Fatal(err)
	}
	layer := func(path string) int {
		top, _, _ := strings.Cut(strings.TrimPrefix(path, module), "/")
		return slices.Index(order, top)
	}
	for line := range strings.Lines(string(out)) {
		paths := strings.Fields(line)
		if layer(paths[0]) < 0 {
			t.Errorf("%s belongs to no layer", paths[0])
		}
		for _, imported := range paths[1:] {
			if imported == "C" || strings.HasPrefix(imported, module) && layer(imported) < layer(paths[0]) {
				t.Errorf("%s may not import %s", paths[0], imported)
			}
			if inner, ok := strings.CutPrefix(imported, module); ok && layer(paths[0]) == slices.Index(order, "views") &&
				layer(inner) >= slices.Index(order, "query") && layer(inner) <= slices.Index(order, "index") && inner != "query/result" {
				t.Errorf("%s may not reach past table to %s", paths[0], imported)
			}
			if layer(paths[0]) == slices.Index(order, "index") && layer(imported) == slices.Index(order, "sqlfilter") &&
				!strings.HasSuffix(imported, "/predicate") && !strings.HasSuffix(imported, "/textorder") {
				t.Errorf("%s may not know the expressions of %s", paths[0], imported)
			}
			if strings.Contains(imported, "go-fuse") && layer(paths[0]) > slices.Index(order, "fs") {
				t.Errorf("%s may not know FUSE", paths[0])
			}
		}
	}
}
