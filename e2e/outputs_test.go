package e2e

import (
	"fmt"
	"path/filepath"
	"testing"

	"example.com/tablefs/fs/mounttest"
)

func TestPandasAndPyarrowReadTheOtherOutputs(t *testing.T) {
	python := mounttest.DataPython(t)
	script, err := filepath.Abs("testdata/compare_outputs.py")
	if err != nil {
		t.Fatal(err)
	}
	startWithEveryType(t).Expect(python+" "+script+" mnt/t/query", fmt.Sprintln(typedRows))
}

func TestOutputsOfManyPartsAgreeWithCSV(t *testing.T) {
	mounttest.RequirePrograms(t, "jq", "zstd", "unzip")
	m := mounttest.Start(t, t.TempDir())
	m.Run(`set -eo pipefail; mkdir mnt/t mnt/back; (echo n,word; seq 300000 | sed 's/.*/&,w&/') > a.csv; cp a.csv mnt/t/incoming/
		q=mnt/t/query
		gzip -dc $q/out.csv.gz | cmp - a.csv
		zstd -dc $q/out.csv.zst | cmp - a.csv
		tr '\t' , < $q/out.tsv | cmp - a.csv
		awk '{print $1 "," $2}' $q/out.txt | cmp - a.csv
		jq -r '"n,word", (.[] | "\(.n),\(.word)")' $q/out.json | cmp - a.csv
		test "$(jq -c . $q/n.lt.2/out.json $q/n.lt.0/out.json)" = '[{"n":1,"word":"w1"}]'$'\n[]'
		unzip -tq $q/out.xlsx; cp $q/out.xlsx mnt/back/incoming/; cmp mnt/back/query/out.csv a.csv
		for name in out.{tsv,json,txt,xlsx,csv.gz,csv.zst} with:encoding=utf-16/out.csv; do
			` + mounttest.Binary(t) + ` cat store t/query/$name > whole
			cmp <(tail -c 70001 $q/$name) <(tail -c 70001 whole)
			test $(stat -c %s $q/$name) = $(stat -c %s whole)
		done`)
}
