package syntax_test

import (
	"strings"
	"testing"

	"example.com/tablefs/sqlfilter/syntax"
)

func TestAnotherSystemsStatementNamesOurs(t *testing.T) {
	for text, want := range map[string]string{
		"COMPACT TABLE t":       "use ALTER TABLE t COMPACT",
		`optimize "my sales"`:   `use ALTER TABLE "my sales" COMPACT`,
		"VACUUM":                "use CLEAN FILES FOR TABLE name",
		"TRUNCATE TABLE orders": "use DELETE FROM orders",
	} {
		if _, err := syntax.ParseStatement(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %s", text, err, want)
		}
	}
}
