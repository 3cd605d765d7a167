package loader_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

// days returns rows of a date and two numbers, the same as show writes them, and the sums of the numbers.
func days(n int, signed bool) (rows, shown string, sums [2]int) {
	for i := range n {
		a, b := 100+i*37%211, 1+i*7%13
		if signed {
			a, b = a-205, b-7
		}
		rows += fmt.Sprintf("%s,%d,%d\n", time.Date(2023, 1, 1+i, 0, 0, 0, 0, time.UTC).Format(time.DateOnly), a, b)
		sums[0], sums[1] = sums[0]+a, sums[1]+b
	}
	return rows, show(rows), sums
}

func show(rows string) string {
	return "/" + strings.NewReplacer(",", "|", "\n", "/").Replace(strings.TrimSuffix(rows, "\n"))
}

func TestSummaryRows(t *testing.T) {
	const clicks, campaigns = "A,10\nB,20\nC,5\n", "Campaign|Clicks/A|10/B|20/C|5"
	const large = "A,1204\nB,3377\nC,561\nD,78\n"
	runExamples(t, []example{
		{name: "a label among dates", drops: "Date,Action,Amount\n11/21/2023,Buy,-$10.00\n11/22/2023,Div,$4.00\n11/23/2023,Div,$1.00\nTransactions Total,,-$5.00",
			want: "Date|Action|Amount/2023-11-21|Buy|-10.00/2023-11-22|Div|4.00/2023-11-23|Div|1.00", note: `line 5, "Transactions Total,,-$5.00"`},
		{name: "a label among dates, with other sums", drops: "d,n\n2024-01-01,1\n2024-01-02,2\nYear total,70\n", want: "d|n/2024-01-01|1/2024-01-02|2"},
		{name: "two totals", drops: "Campaign,Clicks\n" + clicks + "Total: Campaigns,35\nTotal: Account,35", want: campaigns},
		{name: "first", drops: "Campaign,Clicks\nTotal,35\n" + clicks, want: campaigns, note: "line 2"},
		{name: "first, in a later file", drops: "d,n\n2024-01-01,1\n" + then + "d,n\nTotal,5\n2024-01-02,2\n2024-01-03,3\n", want: "d|n/2024-01-01|1/2024-01-02|2/2024-01-03|3"},
		{name: "first, with other sums", drops: "Campaign,Clicks\nTotal,36\n" + clicks, refusal: "line 2...header to 2"},
		{name: "first, left out", drops: "Campaign,Clicks\nTotal,36\n" + clicks, with: "header=2", want: campaigns},
		{name: "first, loaded", drops: "k,n\nTotal,36\n" + clicks, with: "header=1", want: "k|n/Total|36" + show(clicks), note: "line 2 as data"},
		{name: "before a late row", drops: "Campaign,Clicks\nA,10\nB,20\nTotal,30\nC,5\n", want: campaigns},
		{name: "subtotals", drops: "k,n\nA,10\nB,20\nNorth Total,30\nC,5\nSouth Total,5\nGrand Total,35\n", want: "k|n" + show(clicks), note: "3 rows of totals"},
		{name: "subtotals that are means", drops: "k,p,n\nEast,a,1.2\n,b,2.5\nEast Total,,1.7\nWest,a,1.4\n,b,2.6\nWest Total,,2.1\nGrand Total,,1.9\n",
			want: "k|p|n/East|a|1.2/|b|2.5/West|a|1.4/|b|2.6"},
		{name: "alone", drops: "k,n\nA,1\n" + then + "k,n\nTotal,1\n", refusal: "line 2...skip_footer to 1"},
		{name: "alone, loaded", drops: "k,n\nA,1\n" + then + "k,n\nTotal,1\n", with: "skip_footer=0", want: "k|n/A|1/Total|1"},
		{name: "subtotals above their rows", drops: "k,n\nTotal north,30\nA,10\nB,20\nTotal south,5\nC,5\n", want: "k|n" + show(clicks)},
		{name: "subtotals in a second column", drops: "y,sex,n\n2020,F,3\n2020,M,4\n2020,Total,7\n2021,F,5\n2021,M,1\n2021,Total,6\n",
			want: "y|sex|n/2020|F|3/2020|M|4/2021|F|5/2021|M|1"},
		{name: "subtotals with no label", drops: "k,n\nA,1204\nB,3377\n,4581\nC,561\nD,78\n,639\n", want: "k|n" + show(large)},
		{name: "subtotals in an unknown language", drops: "k,n\nA,1204\nB,3377\nIs-gyfanswm,4581\nC,561\nD,78\nIs-gyfanswm,639\nCyfanswm,5220\n", want: "k|n" + show(large)},
		{name: "subtotals, loaded", drops: "k,n\nA,1\nTotal,1\nB,2\nTotal,2\n", with: "skip_footer=0", want: "k|n/A|1/Total|1/B|2/Total|2"},
		{name: "above a trailer", drops: "Campaign,Clicks\n" + clicks + "Total,35\nEND\n", with: "skip_footer=1", want: campaigns, note: `"END"`},
		{name: "an unknown label among dates", drops: "d,n\n2024-01-01,10\n2024-01-02,20\n2024-01-03,5\nCyfanswm,35\n", want: "d|n/2024-01-01|10/2024-01-02|20/2024-01-03|5"},
		{name: "an unknown label and two sums", drops: "k,a,b\nA,104,7\nB,337,21\nC,56,13\nCyfanswm,497,41\n", want: "k|a|b/A|104|7/B|337|21/C|56|13"},
		{name: "an unknown label and one sum", drops: "k,n\n" + large + "Cyfanswm,5220\n", refusal: "line 6...skip_footer to 1"},
		{name: "a payment of all that was owed", drops: "d,n,m\n2024-01-01,1204,17\n2024-01-02,3377,4\n2024-01-03,561,70\n2024-01-04,5142,91\n", refusal: "skip_footer"},
		{name: "averages", drops: "Campaign,Clicks\n" + clicks + "Total,35\nAverage,11.67\nMax,20\n", want: campaigns},
		{name: "rounded rows", drops: "k,p\nA,33.3\nB,33.3\nC,33.3\nTotal,100.0\n", want: "k|p/A|33.3/B|33.3/C|33.3"},
		{name: "beside a film", drops: "k,n\nTotal Recall,7\nA,10\nB,20\nTotal,37\n", want: "k|n/Total Recall|7/A|10/B|20"},
	})
}

func TestOrdinaryRowsStay(t *testing.T) {
	var examples []example
	for _, rows := range []string{
		"a,1\nb,2\nc,3\n", "1,10\n2,20\n3,30\n", "a,1\nb,1\nc,2\nd,4\ne,8\nf,16\n", "a,30\nb,10\nc,20\n", "a,10\nb,20\nc,5\nd,15\ne,50\n",
		"a,1250\nb,1250\nc,2500\n", "a,0\nb,0\nc,0\n", "Ann,5\nBob,3\nMax,5\n", "Good,5\nPoor,3\nAverage,4\n", "Shell,9\nTotal,7\nBP,4\n",
		"Total Recall,1990\nAlien,1979\nHeat,1995\n", "All Saints,4\nBlur,9\n", "a,1\nb,2\nc,3\nd,4\ne,5\nf,9\n", "a,1\n,2\nb,1\n,3\n",
	} {
		examples = append(examples, example{name: rows, drops: "k,n\n" + rows, want: "k|n" + show(rows)})
	}
	runExamples(t, examples)
}

func TestSummariesOfLongFiles(t *testing.T) {
	const header, names = "day,a,b\n", "day|a|b"
	rows, shown, sums := days(365, false)
	signed, _, signedSums := days(365, true)
	totals := fmt.Sprintf(",%d,%d\n", sums[0], sums[1])
	runExamples(t, []example{
		{name: "no label", drops: header + rows + totals, want: names + shown},
		{name: "no label, first", drops: header + totals + rows, want: names + shown},
		{name: "a date for a label", drops: header + rows + "2023-12-31" + totals, refusal: "line 367...skip_footer"},
		{name: "sums that cancel out", drops: header + signed + fmt.Sprintf(",%d,%d\n", signedSums[0], signedSums[1]), refusal: "line 367...skip_footer"},
		{name: "in the middle", drops: header + rows + "Total" + totals + rows, want: names + shown + shown},
		{name: "a title in the middle", drops: header + rows + "Pending Transactions,,\n" + rows, want: names + shown + shown},
		{name: "a legend", drops: header + rows + "\n" + strings.Repeat("a: an amount, in pieces\n", 20), want: names + shown},
	})
}

func TestRemarks(t *testing.T) {
	const rows, more, clean = "d,what,P\n2024-01-01,x,1\n", "2024-01-02,y,2\n", "d|what|P/2024-01-01|x|1/2024-01-02|y|2"
	runExamples(t, []example{
		{name: "a legend", drops: rows + more + "\nP: power in W\nd: the day, in UTC, of the reading\n\nPVGIS (c) 2001-2024\n", want: clean, note: `line 5, such as "P: power in W"`},
		{name: "a padded legend", drops: rows + more + ",,\nP: power in W,,\nd: day,,\n", want: clean},
		{name: "a disclaimer", drops: "a,b\nx,y\n\n\"Not advice.\nAsk a broker, or two.\"\n\"As is\" and without warranty\n", want: "a|b/x|y"},
		{name: "a title", drops: rows + "Pending Transactions\n" + more, want: clean, note: `line 3, "Pending Transactions"`},
		{name: "a title and a header", drops: rows + "\nSavings\nd,what,P\n" + more, want: clean},
		{name: "a title in a table of text", drops: "a,b\nx,y\n\nPending Transactions\nu,v\n", want: "a|b/x|y/u|v"},
		{name: "a broken value", drops: "d,note\n2024-01-01,12 Elm St\nNew York\n2024-01-02,y\n", refusal: "line 3"},
		{name: "a broken row", drops: rows + "broken row\n" + more, refusal: "line 3"},
		{name: "a name with no values", drops: "who,a,b\nAl,1,2\n\nJohn Smith,,\n", want: "who|a|b/Al|1|2/John Smith||"},
		{name: "a second table", drops: rows + more + "\nBy region: totals\nk,n\nx,1\n", refusal: "line 6"},
	})
}

func TestTrailers(t *testing.T) {
	const first = "k,n\nx,1\nTRL,5\n" + then
	runExamples(t, []example{
		{name: "as before", drops: first + "k,n\ny,2\nTRL,17\n", with: "skip_footer=1", want: "k|n/x|1/y|2", note: `"TRL,17"`},
		{name: "missing", drops: first + "k,n\ny,2\nz,3\n", with: "skip_footer=1", refusal: `line 3..."z,3"...skip_footer to 0`},
		{name: "missing from one row", drops: first + "k,n\ny,2\n", with: "skip_footer=1", refusal: "line 2...skip_footer to 0"},
		{name: "one of two missing", drops: "k,n\nx,1\nTRL,5\nEND\n" + then + "k,n\ny,2\nTRL,5\n", with: "skip_footer=2", refusal: "line 2...skip_footer to 1"},
		{name: "another", drops: first + "k,n\ny,2\nEND\n", with: "skip_footer=1", want: "k|n/x|1/y|2"},
		{name: "totals instead", drops: first + "k,n\ny,2\nz,3\nCyfanswm,5\n", with: "skip_footer=1", want: "k|n/x|1/y|2/z|3"},
		{name: "always the unfinished day", drops: "d,n\n2024-01-01,1\n2024-01-02,0\n" + then + "d,n\n2024-01-02,2\n2024-01-03,0\n", with: "skip_footer=1",
			want: "d|n/2024-01-01|1/2024-01-02|2"},
	})
}

func TestPivotTablesAndStatements(t *testing.T) {
	const fruit = "Apples,1234.10,12\nPears,2345.15,19\n"
	const more = "Apples,432.25,7\nPears,678.30,17\n"
	const paid = "2024-03-01,A,12.31\n2024-03-02,B,44.17\n2024-03-03,C,9.99\n2024-03-04,D,19.49\n"
	const ads = "Brand,On,1204\nGeneric,On,533\nVideo,Off,12\n"
	outline := func(label, last string) example {
		return example{name: label, want: "r|p|n/Nord|a|1234.10/|b|2345.15/Süd|a|432.25/|b|678.30",
			drops: "r,p,n\nNord,a,1234.10\n,b,2345.15\nNord " + label + ",,3579.25\nSüd,a,432.25\n,b,678.30\nSüd " + label + ",,1110.55\n" + last + ",,4689.80\n"}
	}
	runExamples(t, []example{
		{name: "compact", drops: "k,s,q\nEast,3579.25,31\n" + fruit + "West,1110.55,24\n" + more + "Grand Total,4689.80,55\n", want: "k|s|q" + show(fruit+more)},
		{name: "compact, with no total", drops: "k,s,q\nEast,3579.25,31\n" + fruit + "West,1110.55,24\n" + more, want: "k|s|q" + show(fruit+more)},
		{name: "nested", drops: "k,s,q\nEU,4689.80,55\nEast,3579.25,31\n" + fruit + "West,1110.55,24\n" + more + "US,7.05,2\nNY,7.05,2\nFigs,7.05,2\nGrand Total,4696.85,57\n",
			refusal: "line 12...subtotals"},
		outline("Ergebnis", "Gesamtergebnis"), outline("Totale", "Totale complessivo"), outline("Cyfanswm", "Cyfanswm mawr"),
		{name: "averages", drops: "r,p,n\nE,a,1.50\nE,b,1.92\nE Total,,1.71\nW,a,2.00\nW,b,2.24\nW Total,,2.12\n", want: "r|p|n/E|a|1.50/E|b|1.92/W|a|2.00/W|b|2.24"},
		{name: "parts of the total", drops: "c,s,n\n" + ads + "Total: Campaigns, --,1749\nTotal: Account, --,1800\nTotal: Search, --,1737\n", want: "c|s|n" + show(ads)},
		{name: "a cent off", drops: "d,p,n\n" + paid + ",,85.97\n", refusal: "line 6...skip_footer to 1"},
		{name: "a balance", drops: "d,p,n\n" + paid + ",Closing balance,1066.47\n", want: "d|p|n" + show(paid)},
		{name: "an invoice", drops: "d,p,n\n" + paid + "Total,,85.96\nVAT 20%,,17.19\nAmount due,,103.15\n", want: "d|p|n" + show(paid)},
	})
}

func TestRowsThatOnlyResembleTotalsOrLegends(t *testing.T) {
	var examples []example
	for _, file := range []string{
		"d,payee,kind,n\n2024-03-02,Aldi,Food,45.20\n2024-03-14,Shell,Fuel,21.00\n2024-03-18,EDF,Power,80.10\n2024-03-25,Total,,62.35\n",
		"sku,name,n\n1001,Pen,2\n1002,Ink,7\nALL-200,Allen key,4\n1004,Cap,3\n", "level,n\n1,10\n2,25\n3,70\nMax,500\n",
		"entry,account,n\nJ1,Cash,1234.56\n,Revenue,1234.56\nJ2,Rent,812.25\n,Cash,812.25\nJ3,Fee,10.00\n",
		"k,n\na,1234.56\nb,1234.56\nc,812.25\nd,812.25\ne,77.31\nf,77.31\n", "brand,n\nShell,1.79\nTotal,1.79\nEsso,1.82\nBP,1.85\n",
		"id,n,s\n1,5,a\n2,5,b\n3,5,c\nx4,15,d\n", "task,owner\nBuy milk,Ann\nCall bank,Bo\n\nBook the summer holiday,\nPay rent,\n",
	} {
		examples = append(examples, example{name: file, drops: file, want: show(strings.ReplaceAll(file, "\n\n", "\n"))[1:]})
	}
	runExamples(t, append(examples,
		example{name: "a name", drops: "first,last,age,email\nSuma,Rao,29,\nAnna,Lee,31,a@x.org\nBen,Ray,44,b@x.org\nCy,Fox,22,c@x.org\n", refusal: "header to 2"},
		example{name: "short rows", drops: "a,b,c\nx,y,z\nu,v,w\np,q,r\n\nDan Smith,Paris\nEve Jones,Lyon\n", refusal: "line 6"},
		example{name: "a title, kept", drops: "id,s,n\n1,a,2\n2,b,3\nUnknown Customer,,\n4,c,5\n", with: "skip_footer=0", want: "id|s|n/1|a|2/2|b|3/Unknown Customer||/4|c|5"},
	))
}

func TestAGroupsTotalInTheMiddleOfALongFile(t *testing.T) {
	var north, south string
	var sum int
	for i := range 90 {
		north, south = north+fmt.Sprintf("North,%d\n", 1000+i*i*7), south+fmt.Sprintf("South,%d\n", 2000+i*i*3)
		sum += 1000 + i*i*7
	}
	var examples []example
	for _, label := range []string{"North Total", "Total North", "North Ergebnis"} {
		examples = append(examples, example{name: label, drops: fmt.Sprintf("k,n\n%s%s,%d\n%s", north, label, sum, south), want: "k|n" + show(north+south), note: "line 92"})
	}
	runExamples(t, examples)
}

func TestChanceSumsInAWideTable(t *testing.T) {
	var examples []example
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 0))
		columns, below := []int{300, 2000, 6000}[seed%3], []int{10, 100, 1000, 100_000}[seed%4]
		var header, rows []byte
		for column := range columns {
			header = fmt.Appendf(header, "c%d,", column)
		}
		for range 5 + random.IntN(12) {
			for range columns {
				rows = fmt.Appendf(rows, "%d,", random.IntN(below))
			}
			rows[len(rows)-1] = '\n'
		}
		header[len(header)-1] = '\n'
		examples = append(examples, example{name: fmt.Sprint(seed), drops: string(header) + string(rows), want: show(string(header) + string(rows))[1:]})
	}
	runExamples(t, examples)
}
