package engine_test

import (
	"testing"

	"example.com/tablefs/internal/fault"
)

func TestListingsAreTables(t *testing.T) {
	c := newCleanable(t, `CREATE TABLE t (n INT, s STRING); CREATE TABLE "=u" (d DATE)`)
	c.load("=a.csv", "n,s\n-1,x\n2,\n")
	c.run("DELETE FROM t WHERE n = 2")
	for sql, want := range map[string]string{
		"SELECT table, rows, version, last_load IS NULL AS never, waiting, rejected FROM _tables": "table,rows,version,never,waiting,rejected\n=u,0,0,true,0,0\nt,1,2,false,0,0\n",
		"SELECT * FROM _columns": "table,name,type,nulls,min,max,unit\n=u,d,DATE,0,,,\nt,n,INT,0,-1,-1,\nt,s,STRING,0,x,x,\n",
		"SELECT load, file, status, rows FROM _loads WHERE table = 't' AND started <= now() AND seconds < 60":       "load,file,status,rows\n1,=a.csv,loaded,2\n",
		"SELECT operation, rows_added - rows_removed AS change FROM _HISTORY ORDER BY time DESC":                    "operation,change\ndelete,-1\nload,2\n",
		"SELECT s.rows, l.bytes, t.n FROM _segments s JOIN _loads l USING (table, load) JOIN t ON t._load = l.load": "rows,bytes,n\n2,12,-1\n",
		"SELECT kind, user IS NULL AS nobody FROM _running":                                                         "kind,nobody\nquery,false\n",
		"SELECT count(*) AS n FROM _loads":                                                                          "n\n1\n",
	} {
		c.expect(sql, want)
	}
	c.refuses("DELETE FROM _loads", fault.Invalid, "listing")
	c.refuses("KILL QUERY 12345", fault.NotFound, "_running.csv")
}
