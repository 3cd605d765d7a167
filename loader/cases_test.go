package loader_test

import (
	"errors"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/loader"
)

// example is a run of drops into one table. Only the last may fail.
type example struct {
	name    string
	drops   string // parted by then
	with    string // reading properties
	want    string // the table, as show writes it
	note    string // part of the last load's notes
	refusal string // the parts of the error, parted by ...
}

const then = "\x00then\x00"

func utf16(order unicode.Endianness, mark unicode.BOMPolicy, text string) string {
	encoded, _ := unicode.UTF16(order, mark).NewEncoder().String(text)
	return encoded
}

func runExamples(t *testing.T, examples []example) {
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) {
			e.run(t, loader.Options{})
			e.run(t, tiny)
		})
	}
}

func (e example) run(t *testing.T, options loader.Options) {
	tab := (&table{options: options}).set(t, e.with)
	var err error
	for drop := range strings.SplitSeq(e.drops, then) {
		must(t, err)
		err = tab.load(drop)
	}
	if e.refusal != "" {
		if err == nil {
			t.Fatalf("loaded as %q, want a refusal", tab.show(t))
		}
		for part := range strings.SplitSeq(e.refusal, "...") {
			if !strings.Contains(err.Error(), part) || !errors.Is(err, fault.BadData) {
				t.Fatalf("the error is %q, want bad data with %q", err, part)
			}
		}
		return
	}
	must(t, err)
	if got := tab.show(t); got != e.want {
		t.Fatalf("got %q, want %q", got, e.want)
	}
	if notes := strings.Join(tab.last.Notes, "; "); !strings.Contains(notes, e.note) {
		t.Fatalf("the notes are %q, want %q", notes, e.note)
	}
}

func TestSyntax(t *testing.T) {
	runExamples(t, []example{
		{name: "empty file", drops: "", want: ""},
		{name: "empty later file", drops: "a\n1\n" + then + "\n\n", want: "a/1"},
		{name: "header alone", drops: "a,b", want: "a|b"},
		{name: "mixed line ends", drops: "a,b\r1,2\r\n3,4\n5,6", want: "a|b/1|2/3|4/5|6"},
		{name: "quotes", drops: "a,b\n\"x,\r\n\"\"y\"\"\",\"1\"\n\"\",2\n", want: "a|b/x,\r\n\"y\"|1/|2"},
		{name: "stray quotes", drops: "a,b\n5\" disk,1\n\"x\n\",2\n3\"\",3\n", want: "a|b/5\" disk|1/x\n|2/3\"\"|3"},
		{name: "spaces after a closing quote", drops: "a,b\n\"x\"  ,1\n", want: "a|b/x|1"},
		{name: "text is kept as typed", drops: "a,b\n x , y\nz,w \n", want: "a|b/ x | y/z|w "},
		{name: "backslashes", drops: "a,b\n\"say \\\"hi\\\", C:\\tmp\",1\n", want: "a|b/say \"hi\", C:\\tmp|1", note: "backslash"},
		{name: "a path is no escape", drops: "a,b\n\"C:\\\",1\n", want: "a|b/C:\\|1"},
		{name: "no quote", drops: "a\tb\n\"Weird\" Al\t1\n", with: "quote=none", want: "a|b/\"Weird\" Al|1"},
		{name: "other quote", drops: "a,b\n'x,''y',1\n", with: "quote='", want: "a|b/x,'y|1"},
		{name: "end-of-file mark", drops: "a,b\r\n1,2\r\n\x1a", want: "a|b/1|2"},
		{name: "unclosed quote", drops: "id,note\n1,\"open\n2,b\n3,c\n", refusal: `a.csv line 2, column "note"...never closed`},
		{name: "unclosed until the next quote", drops: "id,note\n1,\"open\n2,b\n3,\"c\"\n", refusal: "line 2,...line 4"},
		{name: "unclosed in the header", drops: "id,\"note\n1,2\n", refusal: "line 1...never closed"},
		{name: "unclosed above a footer", drops: "id,note\n1,\"open\n2,b\nend\n", with: "skip_footer=1", refusal: "line 2...never closed"},
		{name: "text after a quote", drops: "a,b\n\"x\"y,1\n", refusal: `line 2, column "a"...closing quote`},
		{name: "too many fields", drops: "a,b\n1,2,3\n", refusal: "line 2...3 fields instead of 2"},
		{name: "too many in every row", drops: "a,b\nx,y,z\nu,v,w\np,q,r\n", refusal: "line 2"},
		{name: "too few fields", drops: "a,b\n\"1\n\",2\n3\n4,5\n", refusal: `line 4, column "b"...1 field instead of 2`},
		{name: "one row with an extra empty field", drops: "a,b\nx,\ny,\nSmith, John,\n", refusal: "line 4"},
	})
}

func TestSeparators(t *testing.T) {
	runExamples(t, []example{
		{name: "semicolon", drops: "k;v\na;12,5\nb;0,25\n", want: "k|v/a|12.50/b|0.25", note: "semicolon"},
		{name: "semicolon with points", drops: "k;v\na;12.500\nb;0.250\n", want: "k|v/a|12.500/b|0.250"},
		{name: "comma in a name", drops: "k;price, EUR\na;1,5\nb;2,5\n", want: "k|price, EUR/a|1.5/b|2.5"},
		{name: "tab", drops: "k\tv, w\na\tx, y\n", want: "k|v, w/a|x, y"},
		{name: "pipe", drops: "k|v\na,b|1\n", want: "k|v/a,b|1"},
		{name: "lists in a cell", drops: "id,tags\n1,a;b;c\n2,d;e;f\n3,g;h;i\n", want: "id|tags/1|a;b;c/2|d;e;f/3|g;h;i"},
		{name: "two fit", drops: "a,b;c\nx,y;z\n", refusal: "set delimiter"},
		{name: "two fit, settled", drops: "a,b;c\nx,y;z\n", with: "delimiter=semicolon", want: "a,b|c/x,y|z"},
		{name: "sep line", drops: "sep=;\r\na,b;c\r\nx,y;z\r\n", want: "a,b|c/x,y|z"},
		{name: "sep line counts", drops: "sep=;\r\na;b\r\n1;2;3\r\n", refusal: "line 3"},
		{name: "spaces", drops: "a, b, c\n1, \"x, y\", z\n2, , w\n", want: "a|b|c/1|x, y|z/2||w", note: "space"},
		{name: "trailing everywhere", drops: "a,b,\n1,2,\n3,4,\n", want: "a|b/1|2/3|4", note: "trailing"},
		{name: "trailing in rows", drops: "a,b\n1,2,\n3,,\n", want: "a|b/1|2/3|"},
		{name: "trailing in the header", drops: "a,b,\n1,2\n3,4\n", want: "a|b/1|2/3|4"},
		{name: "trailing and spaces", drops: "a, b, \n1, 2, \n", want: "a|b/1|2"},
		{name: "trailing, one column", drops: "a,\n1,\n2,\n", want: "a/1/2"},
		{name: "a value past the trailing separator", drops: "a,b\n1,2,\n3,4,\n5,6,7\n", refusal: "line 4"},
		{name: "a late value in a nameless column", drops: "a,\n" + strings.Repeat("1,\n", 200) + "2,x\n",
			want: "a|column2/" + strings.Repeat("1|/", 200) + "2|x"},
		{name: "blank rows", drops: "\n,\na,b\n\n1,2\n,\n\"\",\"\"\n  \n3,4\n,,,\n\n", want: "a|b/1|2/3|4", note: "6 blank rows"},
		{name: "one column with nulls", drops: "a\n\"\"\n1\n\n\"\"\n", want: "a//1/", note: "1 blank row"},
		{name: "one column with a list", drops: "tags\nx\na;b\ny\n", want: "tags/x/a;b/y"},
		{name: "one column or a title", drops: "name\nSmith, John\nDoe, Jane\n", refusal: "skip_rows"},
		{name: "one column of decimal commas", drops: "v\n1,5\n2,25\n", refusal: "delimiter"},
		{name: "one column, settled", drops: "v\n1,5\n2,25\n", with: "delimiter=;", want: "v/1.50/2.25"},
		{name: "one column that the table names", drops: "tags\nx\n" + then + "tags\na;b\nc;d\n", want: "tags/x/a;b/c;d"},
	})
}

func TestHeaders(t *testing.T) {
	const clean = "name|n/x|1/y|2"
	runExamples(t, []example{
		{name: "title", drops: "Report\nname,n\nx,1\ny,2\n", want: clean, note: "skipped 1 row above the header on line 2"},
		{name: "merged cells", drops: "Who,,What,\na,b,c,d\nx,y,1,2\n", want: "a|b|c|d/x|y|1|2", note: "above the header on line 2"},
		{name: "one unit", drops: "a,b,c\n,$,-\nx,1,2\n", want: "a|b|c/x|1|2", note: "units on line 2"},
		{name: "comments", drops: "# by Ann\n# north, south\nname,n\nx,1\ny,2\n", want: clean},
		{name: "no units", drops: "name,n\n,-\nx,1\ny,2\n", want: clean, note: "line 2"},
		{name: "no space before a quote", drops: "n, a, b\n1,\"x, y\", z\n", want: "n|a|b/1|x, y|z"},
		{name: "padded title", drops: "Report,\n,\nname,n\nx,1\ny,2\n", want: clean},
		{name: "padded title, no gap", drops: "Report,\nname,n\nx,1\ny,2\n", want: clean},
		{name: "title with commas", drops: "Sales, north, 2024\nname,n\nx,1\ny,2\n", want: clean},
		{name: "title with another separator", drops: "Sales, 2024\nname;n\nx;1\ny;2\n", want: clean},
		{name: "details as wide as the table", drops: "Account,123\nDate,2024-01-01\n\nname,n\nx,1\ny,2\n", want: clean},
		{name: "details", drops: "Bank;ACME\nAccount;123\nBalance;5,5\n\nday;who;n\n2024-01-01;x;1\n", want: "day|who|n/2024-01-01|x|1"},
		{name: "title above text", drops: "Customer export\nname,city\nBob,Paris\nAl,Rome\n", want: "name|city/Bob|Paris/Al|Rome"},
		{name: "details or a header", drops: "name,n\n\nx,unknown\ny,1\nz,2\n", refusal: "line 3...skip_rows"},
		{name: "a labelled detail", drops: "By:,Ann\n\nname,n\nx,1\ny,2\n", want: clean},
		{name: "double-spaced", drops: "name,n\n\nx,unknown\n\ny,1\n\nz,2\n", want: "name|n/x|unknown/y|1/z|2"},
		{name: "a gap in a wide table", drops: "a,b,c\nx,y,\n\np,q,unknown\nr,s,5\n", want: "a|b|c/x|y|/p|q|unknown/r|s|5"},
		{name: "title above one column", drops: "Report\n\nn\n1\n2\n", with: "skip_rows=1", want: "n/1/2"},
		{name: "long title above one column", drops: "Report for 2024\n\nn\n1\n2\n", want: "n/1/2"},
		{name: "title in a later drop", drops: "a,b\nx,y\n" + then + "Export\nB,A\nu,v\n", want: "a|b/x|y/v|u"},
		{name: "skip_rows", drops: "\"odd\r\n\r\nname,n\nx,1\ny,2\n", with: "skip_rows=2", want: clean},
		{name: "two tables", drops: "a,b\n1,2\n3,4\n\nx,y,z\n1,2,3\n4,5,6\n", refusal: "line 5"},
		{name: "odd names", drops: ", a ,A,a_2,_load,_FILE\n1,2,3,4,5,6\n", want: "column1|a|A_3|a_2|_load_2|_FILE_2/1|2|3|4|5|6"},
		{name: "empty last name", drops: "name,\nx,1\ny,2\n", want: "name|column2/x|1/y|2"},
		{name: "empty last names", drops: "name,,\nx,1,2\ny,3,4\n", want: "name|column2|column3/x|1|2/y|3|4"},
		{name: "no header", drops: "x,1\ny,2\n", want: "column1|column2/x|1/y|2", note: "no header"},
		{name: "no header, one row", drops: "1,2,3\n", want: "column1|column2|column3/1|2|3"},
		{name: "no header, short first row", drops: "x,,\ny,1,2\nz,3,4\n", with: "header=false", want: "column1|column2|column3/x||/y|1|2/z|3|4"},
		{name: "no header, later", drops: "name,n\nx,1\n" + then + "y,2\n", want: clean},
		{name: "no header, wrong width", drops: "name,n\nx,1\n" + then + "y,2,3\n", refusal: "no header"},
		{name: "no header, text", drops: "Bob,Paris\nAl,Paris\nEve,Paris\n", refusal: "set header"},
		{name: "no header, said so", drops: "Bob,Paris\n", with: "header=false", want: "column1|column2/Bob|Paris"},
		{name: "years as names", drops: "2020,2021\n5,6\n7,8\n", want: "2020|2021/5|6/7|8"},
		{name: "years as data", drops: "2020,2021\n2019,2022\n", want: "column1|column2/2020|2021/2019|2022"},
		{name: "one year", drops: "country,2020\nFR,5\n", refusal: "set header"},
		{name: "one year, settled", drops: "country,2020\nFR,5\n", with: "header=true", want: "country|2020/FR|5"},
		{name: "units", drops: "t,mass\ns,kg\n1,2\n3,4\n", want: "t|mass/1|2/3|4", note: "units on line 2"},
		{name: "one unit", drops: "name,n\n,[kg]\nx,1\ny,2\n", want: clean},
		{name: "second header", drops: "a,b\nfirst,second\n1,2\n3,4\n", refusal: "line 2...set header"},
		{name: "second header, skipped", drops: "a,b\nfirst,second\n1,2\n", with: "header=2", want: "a|b/1|2"},
		{name: "second header, loaded", drops: "a,b\nfirst,second\n1,2\n", with: "header=1", want: "a|b/first|second/1|2", note: "line 2"},
		{name: "repeated", drops: "name,n\nx,1\n\ufeff\"Name\",n\ny,2\n\nname,n\n", want: clean, note: "2 repeated headers"},
		{name: "repeated at once", drops: "name,n\nname,n\nx,1\ny,2\n", want: clean},
		{name: "repeated after a gap", drops: "name,n\nx,1\n\nname,n\ny,2\n", want: clean},
		{name: "repeated in another order", drops: "name,city\nx,y\ncity,name\nu,v\n", refusal: "line 3...another order"},
		{name: "a word that is its column's name", drops: "word\nhello\nword\n", want: "word/hello/word"},
	})
}

func TestFooters(t *testing.T) {
	const rows, clean = "name,n\nx,1\ny,2\n", "name|n/x|1/y|2"
	runExamples(t, []example{
		{name: "totals", drops: rows + "Total,3\n\n,\n", want: clean, note: "totals on line 4"},
		{name: "totals and a footnote", drops: rows + "\nGrand total:,3\nSource: the ledger\n", want: clean},
		{name: "totals in a number column", drops: "id;v\n1;1,5\n2;1.000,25\nSumme;1.001,75\n", want: "id|v/1|1.50/2|1000.25"},
		{name: "totals that do not add up", drops: rows + "Total,7\n", refusal: "line 4...skip_footer"},
		{name: "a company called Total", drops: rows + "Total,7\n", with: "skip_footer=0", want: clean + "/Total|7"},
		{name: "a film", drops: rows + "Total Recall,1990\n", want: clean + "/Total Recall|1990"},
		{name: "a category", drops: "sex,n\nF,1\nTotal,1\nF,2\nTotal,4\n", want: "sex|n/F|1/Total|1/F|2/Total|4", note: "line 5"},
		{name: "sums with no label", drops: rows + ",3\n", refusal: "skip_footer"},
		{name: "a null that is no total", drops: rows + ",4\n", want: clean + "/|4"},
		{name: "a footnote alone", drops: rows + "\nSource: the ledger,\n", want: clean, note: "footnotes from line 5"},
		{name: "a footnote or a row", drops: rows + "\nthe ledger,\n", want: clean + "/the ledger|", note: "line 5 as data"},
		{name: "psql", drops: " name | n \n------+---\n x | 1\n y | 2\n(2 rows)\n\n", want: "name|n/ x |1/ y |2", note: "count of rows on line 5"},
		{name: "sqlcmd", drops: "name,n\n----,-\nx,1\ny,2\n\n(2 rows affected)\n", want: clean, note: "dashes under the header on line 2"},
		{name: "skip_footer", drops: rows + "end of report\n\n2 rows\n", with: "skip_footer=2", want: clean},
		{name: "a closing line", drops: rows + "2 rows\n", refusal: "line 4...skip_footer"},
		{name: "a bad row comes first", drops: "name,n\nx,1\ny\nz,1\nTotal,7\n", refusal: "line 3"},
	})
}

func TestEncodings(t *testing.T) {
	runExamples(t, []example{
		{name: "UTF-8 mark", drops: "sku,n\nA,1\n" + then + "\ufeff\"sku\",n\nB,2\n", want: "sku|n/A|1/B|2"},
		{name: "UTF-16LE", drops: utf16(unicode.LittleEndian, unicode.UseBOM, "id;kw\n1;22\n"), want: "id|kw/1|22"},
		{name: "UTF-16BE", drops: utf16(unicode.BigEndian, unicode.UseBOM, "a\n1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n𝄞\n"), want: "a/1/2/3/4/5/6/7/8/9/10/𝄞"},
		{name: "UTF-16 with no mark", drops: utf16(unicode.LittleEndian, unicode.IgnoreBOM, "a,b\n1,2\n"), refusal: "line 1...encoding"},
		{name: "UTF-16 cut short", drops: utf16(unicode.LittleEndian, unicode.UseBOM, "a\nx\ny") + "z", refusal: "line 3...encoding"},
		{name: "Windows-1252", drops: "town\nKöln\n" + then + "town\nK\xf6ln\n", refusal: `line 2, column "town"...encoding`},
		{name: "Windows-1252 in the header", drops: "K\xf6ln,n\nx,1\n", refusal: "line 1...encoding"},
		{name: "Windows-1252, said so", drops: "town\nK\xf6ln\n", with: "encoding=windows-1252", want: "town/Köln"},
		{name: "the mark wins", drops: "\ufefftown\nKöln\n", with: "encoding=windows-1252", want: "town/Köln"},
		{name: "a replacement character is valid UTF-8", drops: "a\n\ufffd\n", want: "a/\ufffd"},
	})
}

func TestLaterDrops(t *testing.T) {
	fours := strings.Repeat("4\n", 3000)
	runExamples(t, []example{
		{name: "any order and case", drops: "lo,hi\n1,9\n" + then + "HI , Lo\n8,2\n", want: "lo|hi/1|9/2|8"},
		{name: "adds", drops: "a\n1\n" + then + "b,a\nx,2\n", want: "a|b/1|/2|x", note: `added column "b"`},
		{name: "lacks", drops: "a,b\n1,x\n" + then + "b\ny\n", want: "a|b/1|x/|y", note: `missing column "a"`},
		{name: "adds and lacks", drops: "a,b\n1,2\n" + then + "a,c\n1,2\n", refusal: `line 1...adds column "c"...lacks column "b"`},
		{name: "codes", drops: "zip\n88210\n00731\n", want: "zip/88210/00731"},
		{name: "codes later", drops: "zip\n88210\n" + then + "zip\n00731\n", want: "zip/88210/00731"},
		{name: "a late decimal", drops: "qty\n" + fours + "2.6\n", want: "qty/" + strings.Repeat("4.0/", 3000) + "2.6"},
		{name: "a decimal later", drops: "qty\n4\n" + then + "qty\n2.6\n", want: "qty/4.0/2.6"},
		{name: "long ids", drops: "ref\n40000000000000000001\n40000000000000000002\n", want: "ref/40000000000000000001/40000000000000000002"},
		{name: "NA", drops: "cc,n\nNA,1\nNO,NA\n,3\n", want: "cc|n/NA|1/NO|/|3"},
		{name: "day first", drops: "d\n04/06/2021\n25/06/2021\n" + then + "d\n05/06/2021\n", want: "d/2021-06-04/2021-06-25/2021-06-05"},
		{name: "day or month", drops: "d\n\n04/06/2021\n05/06/2021\n", refusal: `line 3, column "d"...date_order`},
		{name: "point or group", drops: "k;v\na;1.250\n", refusal: "line 2...decimal_mark"},
		{name: "changed unit", drops: "p\n$5\n" + then + "p\n€5\n", refusal: `line 2, column "p"`},
		{name: "a stray word", drops: "a,b\n1,2\n" + then + "a,b\n1,2\n1,2\n1,2\n1,oops\nbad,2\n", refusal: `line 5, column "b": "oops"`},
		{name: "a stray word before a short row", drops: "a,b\n1,2\n" + then + "a,b\n1,2\n1,oops\n1,2\n3\n", refusal: `line 3, column "b"`},
	})
}

func TestDeclaredSchema(t *testing.T) {
	schema := types.Schema{
		{ID: 4, Name: "id", Type: types.Of(types.Int), Declared: true, NotNull: true},
		{ID: 7, Name: "city", Type: types.Of(types.String), Declared: true},
	}
	for input, want := range map[string]string{
		"id,city,more\n1,x,y\n": "declared schema",
		"city\nx\n":             "NOT NULL",
		"id,city\n1,x\n,y\n":    `line 3, column "id"`,
		"id,city\n1.5,x\n":      `line 2, column "id"`,
	} {
		if err := (&table{schema: schema}).load(input); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", input, err, want)
		}
	}
}

func TestBadProperties(t *testing.T) {
	for _, property := range []string{"delimiter=ab", "delimiter=x", "delimiter=none", "quote=space", "header=maybe", "skip_rows=-1", "encoding=klingon"} {
		name, value, _ := strings.Cut(property, "=")
		if known, err := new(loader.Options).Set(name, value); !known || !errors.Is(err, fault.Invalid) {
			t.Errorf("%s gave %v, %v", property, known, err)
		}
	}
	if known, _ := new(loader.Options).Set("colour", "red"); known {
		t.Error("an unknown property was accepted")
	}
}
