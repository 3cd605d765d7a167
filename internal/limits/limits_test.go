package limits

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"strings"
	"testing"
)

func TestEveryLimitIsDocumented(t *testing.T) {
	page, err := os.ReadFile("../../docs/guarantees.md")
	if err != nil {
		t.Fatal(err)
	}
	source, err := parser.ParseFile(token.NewFileSet(), "limits.go", nil, 0)
	if err != nil {
		t.Fatal(err)
	}
	for node := range ast.Preorder(source) {
		if limit, ok := node.(*ast.ValueSpec); ok && !strings.Contains(string(page), "`"+limit.Names[0].Name+"`") {
			t.Errorf("the table in docs/guarantees.md lacks %s", limit.Names[0])
		}
	}
}
