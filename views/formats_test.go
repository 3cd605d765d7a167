package views_test

import (
	"strings"
	"testing"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/views/vfs"
)

const mixedRows = "n,price,day,note\n1,1.50,2024-01-31,é;x\n-20,,,it's\n"

func TestOutputSettings(t *testing.T) {
	f := newFixture(t)
	f.must(f.send("a.csv", mixedRows))
	for path, want := range map[string]string{
		"out.tsv":                            strings.ReplaceAll(mixedRows, ",", "\t"),
		"select:n/out.json":                  "[\n{\"n\":1},\n{\"n\":-20}\n]\n",
		"n>5/out.json":                       "[\n\n]\n",
		"out.txt":                            "  n price day        note\n  1  1.50 2024-01-31 é;x \n-20                  it's\n",
		"with:null=1/select:n,price/out.csv": "n,price\n\"1\",1.50\n-20,1\n",
		"with:null=it's/select:price,note/out.csv":                                "price,note\n1.50,é;x\nit's,\"it's\"\n",
		"with:header=false/select:price/out.tsv":                                  "1.50\n\"\"\n",
		"with:header=false,delimiter=-/select:n,day/out.csv":                      "1-\"2024-01-31\"\n\"-20\"-\n",
		"with:decimal_mark=,/select:n,price/out.csv":                              "n,price\n1,\"1,50\"\n-20,\n",
		"with:encoding=latin1/select:note/out.csv":                                "note\n\xe9;x\nit's\n",
		"with:encoding=utf-16/select:n/limit:1/out.csv":                           "\xff\xfen\x00\n\x001\x00\n\x00",
		"with:date_format=dd.MM.yyyy/select:n,day/out.csv":                        "n,day\n1,31.01.2024\n-20,\n",
		"with:widths=4,5,null=?/select:n,price/out.txt":                           "   nprice\n   1 1.50\n -20    ?\n",
		"with:header=false/with:header=true/select:n/out.csv":                     "n\n1\n-20\n",
		"with:delimiter=;,quote=',line_end=crlf,date_format=%d%2F%m%2F%Y/out.csv": "n;price;day;note\r\n1;1.50;31/01/2024;'é;x'\r\n-20;;;'it''s'\r\n",
	} {
		f.holds("t/query/"+path, want)
	}
}

func TestWhatAFormatCannotHoldIsAnError(t *testing.T) {
	f := newFixture(t)
	f.must(f.send("a.csv", mixedRows+"3,,,\"a\n"+strings.Repeat("b", 32766)+"\"\n"))
	for path, cause := range map[string]string{
		"with:colour=red/out.csv":             "not an output setting",
		"with:header=maybe/out.csv":           "true or false",
		"with:encoding=klingon/out.csv":       "encoding cannot",
		"with:date_format=%Q/out.csv":         "%Q is not supported",
		"with:widths=0/out.txt":               "widths cannot",
		"with:widths=3/out.txt":               "4 columns",
		"with:widths=2/select:n/out.txt":      "2 wide",
		"with:widths=4/select:price/out.txt":  "header=false",
		"with:null=1/select:n/out.txt":        "read as null",
		"select:note/out.txt":                 "line break",
		"with:encoding=ascii/out.csv":         "U+00E9",
		"with:encoding=shift_jis/out.csv.gz":  "U+00E9",
		"with:quote=none,delimiter=;/out.csv": "needs quotes",
		"with:null=a,b/out.csv":               "holds the delimiter",
		"with:null=x/out.json":                "does not apply",
	} {
		f.fails(vfs.Cat(ctx, f.lookup("t/query").(vfs.Dir), path, new(strings.Builder)), fault.Invalid, cause)
	}
	f.fails(vfs.Cat(ctx, f.lookup("t/query").(vfs.Dir), "out.xlsx", new(strings.Builder)), fault.TooLarge, "32767")
}

func TestASheetIsNeverCut(t *testing.T) {
	f := newFixture(t)
	f.must(f.send("a.csv", "n\n"+strings.Repeat("1\n", 1<<20)))
	query := f.lookup("t/query").(vfs.Dir)
	f.must(vfs.Cat(ctx, query, "with:header=false/out.xlsx", new(strings.Builder)))
	f.fails(vfs.Cat(ctx, query, "out.xlsx", new(strings.Builder)), fault.TooLarge, "1048576 rows")
}
