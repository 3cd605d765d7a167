package loader_test

import (
	"fmt"
	"strings"
	"testing"

	"example.com/tablefs/loader"
)

func TestColumnsSharedBetweenCoresLoadAlike(t *testing.T) {
	for name, form := range map[string][2]string{
		"a.csv":   {"id,said,day,heard,late\n", `%d,"a ""%d""",2024-02-%02d,"""%d""",%s` + "\n"},
		"a.jsonl": {"", `{"id":%d,"said":"a \"%d\"","day":"2024-02-%02d","heard":"\"%d\"","late":%s}` + "\n"},
	} {
		var file strings.Builder
		file.WriteString(form[0])
		for i := range 7000 {
			fmt.Fprintf(&file, form[1], i, i*7, i%29+1, i%5, []string{"1", "1.5"}[i/6000])
		}
		var summaries []string
		for _, options := range []loader.Options{{}, {BlockBytes: 32 << 10}} {
			loaded := &table{options: options}
			if err := loaded.loadBinary(name, []byte(file.String())); err != nil {
				t.Fatal(err)
			}
			summaries = append(summaries, loaded.summary(t))
		}
		if summaries[0] != summaries[1] || !strings.Contains(summaries[0], "48993") {
			t.Errorf("%s: one block gave %.200s, and many %.200s", name, summaries[0], summaries[1])
		}
	}
}
