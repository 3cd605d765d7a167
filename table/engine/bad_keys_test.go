package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"example.com/tablefs/segment/manifest"
	"example.com/tablefs/table/engine"
)

func TestEveryRowOfARepeatedKeyIsABadRecord(t *testing.T) {
	var filler strings.Builder // puts the two rows of a key in different blocks
	for n := 100; n < 2100; n++ {
		fmt.Fprintf(&filler, "%d,a,0\n", n)
	}
	file := "n,s,v\n1,a,10\n2,a,20\n1,b,30\n3,a,oops\n" + filler.String() + "01,a,40\n\"2\",\"b\",50\n"
	for _, c := range []struct{ properties, rows, note string }{
		{"bad_records=ignore", "1,a,-1 1,b,30 2,a,20 2,b,50", "ignored 3 bad rows"},
		{"bad_records=redirect", "1,a,-1 1,b,30 2,a,20 2,b,50", "redirected 3 bad rows"},
		{"bad_records=redirect, sort_columns='v'", "1,a,-1 1,b,30 2,a,20 2,b,50", "redirected 3 bad rows"},
		{"bad_records=force", "1,a,-1 1,b,30 2,a,20 2,b,50 3,a,", "redirected 2 bad rows"},
	} {
		t.Run(c.properties, func(t *testing.T) {
			s := storeAfter(t, "CREATE TABLE t (n INT, s STRING, v INT) TBLPROPERTIES (primary_key='s,n', "+c.properties+"); INSERT INTO t VALUES (1, 'a', -1)")
			must(t, sending("a.csv", file, false)(s))
			wantAnswer(t, s, "SELECT * FROM t WHERE n < 100 ORDER BY n, s", "n,s,v "+c.rows)
			wantAnswer(t, s, "SELECT count(*) AS c FROM t WHERE n >= 100", "c 2000")
			target, err := s.Table("t")
			must(t, err)
			loads, err := engine.Loads(t.Context(), target)
			must(t, err)
			load, cause := loads[1], `line 2: the primary key s="a", n="1" comes more than once`
			if load.Status != manifest.Loaded || load.BadRows != 3 || !strings.Contains(load.Note, c.note) || !strings.Contains(load.Note, cause) {
				t.Errorf("the load is %s with %d bad rows: %s", load.Status, load.BadRows, load.Note)
			}
		})
	}
}

func TestRepeatedKeysInAFirstLoadAndInEveryRow(t *testing.T) {
	s := storeAfter(t, "CREATE TABLE t TBLPROPERTIES (primary_key='n', bad_records=ignore)")
	must(t, sending("a.jsonl", `{"n":1,"v":"text"}`+"\n"+`{"n":2,"v":5}`+"\n"+`{"n":1,"v":6}`+"\n", false)(s))
	wantAnswer(t, s, "SELECT n, v + 1 AS v FROM t", "n,v 2,6")
	if err := sending("b.csv", "n,v\n2,7\n2,8\n", false)(s); err == nil || !strings.Contains(err.Error(), "every row is bad") {
		t.Errorf("a file of nothing but one key gave %v", err)
	}
	wantAnswer(t, s, "SELECT * FROM t", "n,v 2,5")
}
