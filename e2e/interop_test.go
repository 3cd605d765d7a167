//go:build interop

package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"example.com/tablefs/fs/mounttest"
)

func TestLibreOfficeShowsTheValuesOfCSV(t *testing.T) {
	const rows = "text,n,price,ratio,day,moment\n" +
		"=1+1,999999999999999,0.10,0.25,1900-03-01,2024-02-29 23:59:59\n" +
		"00731,9007199254740993,-1234567890123.45,NaN,1900-02-28,2024-02-29 12:00:00.123\n" +
		"_x0041_ _x41_ _x005F_,-5,12345678901234567.89,-inf,9999-12-31,2024-02-29 12:00:00.000001\n" +
		"a\x01b_x0041\x02,,,,,\n" +
		"\" <é😀> & \"\"q\"\", \",0,0.00,-1.5,0001-01-01,1899-12-31 00:00:00\n" +
		"\"two\nlines\",1,1.00,0.001,1970-01-01,9999-12-31 23:59:59\n"
	home := t.TempDir()
	if err := os.WriteFile(filepath.Join(home, "a.csv"), []byte(rows), 0o600); err != nil {
		t.Fatal(err)
	}
	m := mounttest.Start(t, home)
	m.Run(`set -e; echo 'CREATE TABLE t (text STRING, n BIGINT, price DECIMAL(20,2), ratio DOUBLE, day DATE, moment TIMESTAMP);' > mnt/_sql
		cp a.csv mnt/t/incoming/
		soffice --headless -env:UserInstallation=file://$PWD/profile \
			--convert-to 'csv:Text - txt - csv (StarCalc):44,34,76,1,,0,false,true,true' --outdir shown mnt/t/query/out.xlsx`)
	m.Expect("cat mnt/t/query/out.csv", rows)
	m.Expect("cat shown/out.csv", rows)
}
