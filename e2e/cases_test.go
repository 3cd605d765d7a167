package e2e

import (
	"fmt"
	"strings"
	"testing"

	"example.com/tablefs/fs/mounttest"
)

// Inputs that loaders and column stores are known to get wrong. Those that need more than
// a script are TestTheNextCommandSeesTheRows, TestDiskThatFillsInMidRowLoadsNothing
// and TestResultsReadLikeRealFiles.
func TestKnownPitfalls(t *testing.T) {
	const helpers = `n=0
		drop() { n=$((n + 1)); printf "$1" > $n.csv; cp $n.csv "$T/incoming/$2"; }
		refused() { if drop "$@" 2> /dev/null; then echo accepted; fi; }
		says() { for word; do grep -qF -- "$word" $T/rejected/$n.csv.* || echo "no $word"; done; }
		noted() { grep -qF -- "$1" $T/loads.csv || echo "no $1"; }
		rows() { tail -n +2 "$T/query/$1/out.csv" | paste -sd ' '; }
		types() { tail -n +2 $T/columns.csv | cut -d, -f1-3 | paste -sd ' '; }
		fours() { printf 'qty\\n'; printf '4\\n%.0s' $(seq 30000); }
		`
	m := start(t)
	for i, c := range []struct{ name, script, want string }{
		{"zip codes", `drop 'zip\n88210\n00731\n'; rows; rows zip=00731`, "88210 00731\n00731"},
		{"zip codes later", `drop 'zip\n88210\n'; drop 'zip\n00731\n'; rows; rows zip=00731; noted 'widened from BIGINT to STRING'`, "88210 00731\n00731"},
		{"a late fraction", `drop "$(fours)2.6\n"; rows 'qty<3'; rows 'qty>2' | wc -w`, "2.6\n30001"},
		{"a fraction later", `drop "$(fours)"; drop 'qty\n2.6\n'; rows 'qty<3'; rows 'qty>2' | wc -w`, "2.6\n30001"},
		{"long ids", `drop 'ref\n40000000000000000001\n40000000000000000002\n'; rows; rows ref=40000000000000000001; rows ref=40000000000000000002`,
			"40000000000000000001 40000000000000000002\n40000000000000000001\n40000000000000000002"},
		{"Namibia", `drop 'cc,n\nNA,1\nNO,NA\n,3\n'; rows cc=NA; types; noted 'null words'`, "NA,1\ncc,STRING,1 n,BIGINT,1"},
		{"days first", `drop 'd\n04/06/2021\n25/06/2021\n'; rows; noted dmy`, "2021-06-04 2021-06-25"},
		{"days or months first", `refused 'd\n04/06/2021\n05/06/2021\n'; says date_order; drop 'd\n04/06/2021\n05/06/2021\n' with:date_order=mdy/; rows`, "2021-04-06 2021-05-06"},
		{"days first as before", `drop 'd\n25/06/2021\n'; drop 'd\n04/06/2021\n05/06/2021\n'; rows`, "2021-06-25 2021-06-04 2021-06-05"},
		{"decimal points", `drop 'k;v\na;12.500\nb;0.250\n'; rows`, "a,12.500 b,0.250"},
		{"decimal commas", `drop 'k;v\na;12,5\nb;0,25\n'; rows; noted 'decimal comma'`, "a,12.50 b,0.25"},
		{"either mark", `refused 'k;v\na;1.250\n'; says decimal_mark; drop 'k;v\nb;0,5\n'; drop 'k;v\na;1.250\n'; rows`, "b,0.5 a,1250.0"},
		{"the mark of another column", `drop 'k;v;w\na;1.250;0,5\n'; rows`, "a,1250,0.5"},
		{"another currency", `drop 'p\n$5\n'; refused 'p\n€5\n'; says unit; rows`, "5"},
		{"a lost percent sign", `drop 'p\n66%%\n'; refused 'p\n0.66\n'; says unit; rows`, "66"},
		{"an open quote", `refused 'id,note\n1,"open\n2,b\n3,c\n'; says 'line 2'; rows`, ""},
		{"another order", `drop 'lo,hi\n1,9\n'; drop 'HI , Lo\n8,2\n'; rows`, "1,9 2,8"},
		{"a mark before a quote", `drop 'sku,n\nA,1\n'; drop '\xef\xbb\xbf"sku",n\nB,2\n'; types; rows`, "sku,STRING,0 n,BIGINT,0\nA,1 B,2"},
		{"Windows-1252", `drop 'town\nKöln\n'; refused 'town\nK\xf6ln\n'; says 'line 2' encoding; rows`, "Köln"},
		{"UTF-16", `drop '\xff\xfei\0d\0;\0k\0w\0\n\0\x31\0;\0\x32\0\x32\0\n\0'; types; rows`, "id,BIGINT,0 kw,BIGINT,0\n1,22"},
		{"NaN", `drop 'x\nNaN\n8.5\n8.5\n'; rows 'x!=8.5'; drop 'x\n8.5\n'; rows 'x!=8.5'; rows 'x+0!=8.5'`, "NaN\nNaN\nNaN"},
		{"nulls", `drop 'id,tag\n1,\n2,red\n3,\n'; rows 'tag is null'; rows 'tag is not null'`, "1, 3,\n2,red"},
		{"offsets", `drop 'at\n2022-03-01T00:30:00+02:00\n2022-02-28T23:00:00Z\n'; rows 'at<2022-02-28T22:45:00Z'
			for zone in Asia/Tokyo America/Los_Angeles; do TZ=$zone $tablefs cat store "${T#mnt/}/query/at<2022-02-28T22:45:00Z/out.csv" | tail -n +2; done`,
			"2022-02-28 22:30:00+00\n2022-02-28 22:30:00+00\n2022-02-28 22:30:00+00"},
		{"several writers", `{ echo n; /bin/echo 1; /bin/echo 2; } > $T/incoming/a.csv; rows; tail -n +2 $T/loads.csv | wc -l`, "1 2\n1"},
		{"a long row", `refused 'a,b\n1,2,3\n'; says 'line 2'; cmp 1.csv $T/rejected/1.csv
			printf 'a,b\n1,2,3\n' > $T/incoming/2.csv || true; rows; n=2; says 'line 2'; cmp 1.csv $T/rejected/2.csv`, ""},
		{"a resent file", `drop 'n\n10\n23' a.csv; drop 'n\n10\n2345\n' a.csv; rows`, "10 2345"},
		{"integers meet NaN", `drop 'n\n-7\n'; drop 'n\n2.5\n'; drop 'n\nNaN\n'; rows; rows 'n<0'; noted 'to DOUBLE'`, "-7.0 2.5 NaN\n-7.0"},
		{"integers meet floats", `drop 'n\n7\n'; drop 'n\n0.30000000000000004\n'; rows; rows n=7`, "7.0 0.30000000000000004\n7.0"},
		{"long integers meet NaN", `drop 'n\n9007199254740993\n'; refused 'n\nNaN\n'; rows`, "9007199254740993"},
		{"no bounds without values", `drop 'a,b\n1,\n'; tail -n 1 $T/columns.csv`, "b,NULL,1,,,"},
		{"first loads at once", `printf 'a,b\n1,\n' > a.csv; printf 'B,A\n2021-01-02,2.5\n' > b.csv; printf 'a,b\n3,2021-01-03 10:00\n' > c.csv
			for f in a b c; do cp $f.csv $T/incoming/ & done; wait
			tail -n +2 $T/columns.csv | wc -l; rows 'a>0' | grep -o '[0-9]\.[0-9]\|2021-01-0. ..' | sort | paste -sd ' '`,
			"2\n1.0 2.5 2021-01-02 00 2021-01-03 10 3.0"},
	} {
		got, err := m.Try(fmt.Sprintf("tablefs=%s; T=mnt/t%d; mkdir $T\n%s%s", mounttest.Binary(t), i, helpers, c.script))
		if err != nil || strings.TrimSpace(got) != c.want {
			t.Errorf("%s: got %q, %v; want %q", c.name, got, err, c.want)
		}
	}
}
