package loader_test

import (
	"strings"
	"testing"
)

func TestDumps(t *testing.T) {
	const dump, decoded = "1\ta\\tb\n2\tC:\\\\x\n", "column1|column2/1|a\tb/2|C:\\x"
	late := "n\ts\n" + strings.Repeat("1\tsome text\n", 7000) + "2\t\\N\n"
	runExamples(t, []example{
		{name: "with a null", drops: dump + "3\t\\N\n4\t\"Weird\" Al\n\\.\n", want: decoded + "/3|/4|\"Weird\" Al", note: "dump"},
		{name: "without one", drops: dump, refusal: "line 1...escape to backslash"},
		{name: "decoded", drops: dump, with: "escape=backslash", want: decoded},
		{name: "kept", drops: dump, with: "escape=none", want: `column1|column2/1|a\tb/2|C:\\x`},
		{name: "MySQL's line breaks", drops: "1\ta\\\nb\\\tc\n2\t\\N\n", want: "column1|column2/1|a\nb\tc/2|"},
		{name: "lines after them", drops: "1\ta\\\nb\n2\t\\N\n3\tc\n4\n", refusal: "line 5"},
		{name: "quoted", drops: "n\ts\n1\t\"Ann, B\"\n2\t\\N\n", refusal: "line 3...escape"},
		{name: "no header", drops: "Ann\tOslo\t\\N\nBob\tRome\tx\n", refusal: "set header"},
		{name: "a path beside a null", drops: "n\ts\n\\N\tC:\\temp\n", want: `n|s/|C:\temp`},
		{name: "paths", drops: "n\ts\n1\tC:\\temp\\new\n", want: `n|s/1|C:\temp\new`},
		{name: "other backslashes", drops: "n\ts\n1\ta\\tb\n2\t\\alpha\n", want: `n|s/1|a\tb/2|\alpha`},
		{name: "between commas", drops: "n,s\n1,a\\tb\n", want: `n|s/1|a\tb`},
	})
	if err := new(table).load(late); err == nil || !strings.Contains(err.Error(), "line 7002") {
		t.Errorf("a late null gave %v", err)
	}
}

func TestOldProgramsFiles(t *testing.T) {
	const records = "0000001ALICE     0001250\n0000002BOB       0000099"
	runExamples(t, []example{
		{name: "fixed widths", drops: records, refusal: "line 1...header to false"},
		{name: "fixed widths, as lines", drops: records, with: "header=false", want: "column1" + show(records)},
		{name: "0x01", drops: "a\x01b, c\nx, y\x011\n", want: "a|b, c/x, y|1", note: "0x01"},
		{name: "0x1F", drops: "a\x1fb\nx\x1f1\n", want: "a|b/x|1"},
		{name: "0x1E", drops: "a\x1fb\x1ex\x1fy\x1e", refusal: "0x1E"},
		{name: "codes as formulas", drops: "a,b,c\n=\"00123\",\"=\"\"0042\"\"\",=\"x\"&A1\n=\"45678\",=\"\",y\n", want: `a|b|c/00123|0042|="x"&A1/45678||y`},
	})
}

func TestFirstRowsThatAreNoHeader(t *testing.T) {
	const india = "India,15000854676378676765378,22.435\n"
	runExamples(t, []example{
		{name: "a long number", drops: india + "1,2,3.125\n", want: "column1|column2|column3" + show(india+"1,2,3.125\n")},
		{name: "a long number and a word", drops: "India,15000854676378676765378\n1,2\n", want: "column1|column2/India|15000854676378676765378/1|2"},
		{name: "a fraction", drops: "India,22.435\n1,2\n", refusal: "set header"},
	})
}

func TestAHeaderThatLacksASeparator(t *testing.T) {
	names := []string{"DATE", "TIME", "Qty", "PRODUCTID", "Price", "ProductType", `"ProductDescription"`, `"URL"`, "Comments"}
	const rows = "28/01/2018,00:00,2,MG-8769,$74.69,Boots,\"Warm, dry\",https://example.com/1,\n29/01/2018,00:15,0,RI-3895,$29.81,Hat,Red,https://example.com/2,\n"
	examples := []example{
		{name: "with a trailing one", drops: "id,namecity,age,\n1,Ann,Oslo,30\n", refusal: `line 1..."age"`},
		{name: "said to be whole", drops: "id,name,age\n1,Ann,x,\n", with: "header=true", want: "id|name|age/1|Ann|x"},
		{name: "a later file", drops: "a,b,c,d\nx,y,z,\n" + then + "a,bc,d\nx,y,z,\n", refusal: `"bc"`},
	}
	for i := 1; i < len(names); i++ {
		header := strings.Join(names[:i], ",") + strings.Join(names[i:], ",")
		examples = append(examples, example{name: header, drops: header + "\n" + rows, refusal: "line 1"})
	}
	runExamples(t, examples)
}

func TestLaterFilesOfOtherCustoms(t *testing.T) {
	runExamples(t, []example{
		{name: "a thousand", drops: "Tag;Betrag\n18.03.24;-21,8\n19.03.24;1.488,69" + then + "Tag,Betrag\n18.04.24,\"-1.000\"", refusal: "line 2...decimal_mark"},
		{name: "dotted dates", drops: "day\n3/25/2024" + then + "day\n01.04.2024", want: "day/2024-03-25/2024-04-01"},
		{name: "lists", drops: "cc,units,codes\nAA,2,EUR\nBB,\"2,2\",\"INR,BTN\"\nCC,0,JPY\nDD,2,USD", want: "cc|units|codes/AA|2|EUR/BB|2,2|INR,BTN/CC|0|JPY/DD|2|USD"},
		{name: "digits in a format", drops: "d\n20240305_1\n", with: "date_format=%Y%m%d_1", want: "d/2024-03-05"},
		{name: "births", drops: "born\n16/07/57\n23/11/85", refusal: "line 2...century_start"},
		{name: "maturities", drops: "maturity\n25/03/70\n26/03/72", refusal: "line 2...century_start"},
		{name: "births, settled", drops: "born\n16/07/57\n23/11/85", with: "century_start=1928", want: "born/1957-07-16/1985-11-23"},
		{name: "a rounded code", drops: "ean\n4006381333931" + then + "ean\n4.00638E+12", refusal: "line 2...spreadsheet"},
		{name: "versions", drops: "version\n1.1\n1.9" + then + "version\n1.10", want: "version/1.1/1.9/1.10"},
		{name: "a letter in an id", drops: "id\n1001" + then + "id\nA1003", refusal: "ALTER TABLE t ALTER COLUMN id TYPE STRING"},
		{name: "ticks", drops: "at\n2024-03-16T10:00:00Z" + then + "at\n2024-03-16T10:00:00.1234567Z", refusal: "round_timestamps"},
	})
}
