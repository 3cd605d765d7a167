package views_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/table/statements"
	"example.com/tablefs/views/vfs"
)

func (f *fixture) count(want int) {
	f.Helper()
	f.holds("t/query/select:count(*) as n/out.csv", fmt.Sprintf("n\n%d\n", want))
}

func gzipped(text string) string {
	var file bytes.Buffer
	w := gzip.NewWriter(&file)
	_, _ = w.Write([]byte(text)) // into memory
	_ = w.Close()
	return file.String()
}

func TestOnlyTheLatestLoadCanHaveGrown(t *testing.T) {
	for _, others := range []int{1, 5, 12, 40} {
		f := openFixture(t, t.TempDir())
		for number := range 1 + others {
			f.must(f.send("t.csv", export(number, 1, nil)))
		}
		f.must(f.send("t.csv", export(0, 3, nil)))
		f.count(1 + others + 3)
		f.close()
	}
}

func TestAdviceForAnOlderLoadKeepsTheLatest(t *testing.T) {
	f := newFixture(t)
	f.must(f.send("t.csv", export(0, 20, nil)))
	f.must(f.send("t.csv", export(1, 7, nil)))
	err := f.send("t.csv", export(0, 25, nil))
	f.fails(err, fault.BadData, "load 1;", "with:resend=append/")
	if strings.Contains(err.Error(), "resend=replace") {
		t.Errorf("%v: that would replace load 2", err)
	}
	f.must(statements.Execute(ctx, f.store, regexp.MustCompile("DELETE .*").FindString(err.Error())))
	f.must(f.rename("t/rejected/t.csv", "t/incoming/with:resend=append/t.csv"))
	f.count(25 + 7)
}

func TestSimilarNamesAreOneName(t *testing.T) {
	for _, name := range []string{"export (1).csv", "Export - Copy.CSV", "export.csv.gz", "export.1.csv", "export.2.csv.gz"} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			send := func(dir, content string) error {
				if strings.HasSuffix(name, ".gz") {
					content = gzipped(content)
				}
				return f.send(dir+name, content)
			}
			f.must(f.send("export.csv", export(0, 5, nil)))
			f.must(send("", export(0, 5, nil)))
			corrected := export(0, 5, func(row int) bool { return row == 2 })
			f.fails(send("", corrected), fault.BadData, "to replace load 1, drop it into incoming/with:resend=replace/")
			f.must(send("with:resend=replace/", corrected))
			f.must(f.send("export.csv", corrected+"9,9\n"))
			f.rows(corrected + "9,9\n")
			f.column("t/loads.csv", "status", "undone", "duplicate", "rejected", "undone", "loaded")
		})
	}
}

func TestRotatedFilesComeInAnyOrder(t *testing.T) {
	for _, order := range [][]int{{0, 1, 2}, {2, 1, 0}, {1, 0, 2}} {
		f := openFixture(t, t.TempDir())
		for day := range 5 {
			for _, age := range order {
				switch {
				case age == 0:
					f.must(f.send("app.csv", export(day, 3, nil)))
				case age <= day:
					f.must(f.send(fmt.Sprintf("app.%d.csv", age), export(day-age, 10, nil)))
				}
			}
			f.count(10*day + 3)
		}
		f.close()
	}
}

func TestReplaceSparesOtherRowsOfASimilarName(t *testing.T) {
	f := newFixture(t)
	for number, name := range []string{"x.csv", "x (1).csv", "x.1.csv", "x.csv"} {
		f.must(f.send("with:resend=replace/"+name, export(number, 3, nil)))
	}
	f.column("t/loads.csv", "status", "undone", "loaded", "loaded", "loaded")
}

func TestSameBytesUnderAnotherNameLoadWithANote(t *testing.T) {
	f := newFixture(t)
	for _, name := range []string{"part.1.csv", "part.2.csv", "other.csv", "part.2.csv"} {
		f.must(f.send(name, "n\n1\n"))
	}
	f.column("t/loads.csv", "note", "", "the same bytes as load 1 (part.1.csv), loaded again under this name",
		"the same bytes as load 2 (part.2.csv), loaded again under this name", "the same bytes as load 2")
	f.count(3)
}

func TestCopiesInOneDirectory(t *testing.T) {
	f := newFixture(t)
	_, err := f.lookup("t/incoming").(vfs.DirMaker).Mkdir(ctx, "d.part")
	f.must(err)
	f.must(f.send("d.part/x.csv", export(0, 5, nil)))
	f.must(f.send("d.part/x (1).csv", export(0, 6, nil)))
	f.fails(f.rename("t/incoming/d.part", "t/incoming/d"), fault.BadData, "leave one of them out")
	f.must(f.send("d.part/x.csv", export(0, 6, nil)))
	f.must(f.rename("t/incoming/d.part", "t/incoming/d"))
	f.count(6)
}

func TestACopyThatIsCutAnywhereAddsNothing(t *testing.T) {
	for _, c := range []struct{ properties, whole string }{
		{"auto_compact='false'", "a,b\n1,200\n3,400\n5,600\n"},
		{"auto_compact='false'", "a,b\nx,12.55\ny,10.05\nz,3.25\n"},
		{"sort_columns='a'", "a,b\n5,Oslo\n3,Paris\n1,Rome\n"},
	} {
		f := openFixture(t, t.TempDir())
		f.must(statements.Execute(ctx, f.store, "ALTER TABLE t SET TBLPROPERTIES ("+c.properties+")"))
		f.must(f.send("x.csv", c.whole))
		for length := len("a,b\n1,"); length < len(c.whole); length++ {
			if cut := c.whole[:length]; f.send("x.csv", cut) == nil {
				t.Errorf("%q was taken", cut)
			}
		}
		f.count(3)
		f.close()
	}
}

func TestAShortFileWithoutALastNewlineIsNoCopy(t *testing.T) {
	f := newFixture(t)
	for _, content := range []string{"a,b\n1,200\n3,400\n5,600\n", "a,b\n1,200\n7,800", "a,b\n9,12", "a,b\n9,1"} {
		f.must(f.send("x.csv", content))
	}
	f.count(7)
}

func TestHalfAValueDoesNotReplaceByKey(t *testing.T) {
	f := newFixture(t)
	const whole = "a,b\n1,200\n3,400\n5,600\n"
	f.must(f.send("x.csv", whole))
	f.must(statements.Execute(ctx, f.store, "ALTER TABLE t SET TBLPROPERTIES ('primary_key'='a')"))
	f.fails(f.send("x.csv", "a,b\n1,200\n3,40"), fault.BadData, "cut off", "resend=append")
	f.rows(whole)
	f.must(f.send("with:resend=append/x.csv", "a,b\n1,200\n3,40"))
	f.rows("a,b\n5,600\n1,200\n3,40\n")
}

func TestOnlyTheLastCellCanHaveBeenCut(t *testing.T) {
	for _, c := range []struct {
		properties, again string
		cut               bool
	}{
		{"", "id,qty,city\n1,10,Oslo\n2,50,Rome", false},
		{"", "id,qty,city\n1,100,Oslo\n2,5,Rome", false},
		{"", "id,qty,city\n1,100,Os\n2,50,Rome", false},
		{"", "id,city,qty\n1,Oslo,100\n2,Ro,50", false},
		{"", "id,city,qty\n1,Oslo,100\n2,Rome,5", true},
		{"", "id,qty,city\n1,100,Oslo\n2,50,Ro", true},
		{",'sort_columns'='qty'", "id,qty,city\n1,10,Oslo\n2,50,Rome", false},
		{",'sort_columns'='qty'", "id,qty,city\n1,100,Oslo\n2,50,Ro", true},
	} {
		t.Run(c.again, func(t *testing.T) {
			f := newFixture(t)
			f.must(f.send("x.csv", "id,qty,city\n1,100,Oslo\n2,50,Rome\n"))
			f.must(statements.Execute(ctx, f.store, "ALTER TABLE t SET TBLPROPERTIES ('primary_key'='id'"+c.properties+")"))
			if err := f.send("x.csv", c.again); c.cut {
				f.fails(err, fault.BadData, "cut off")
			} else {
				f.must(err)
			}
			f.count(2)
		})
	}
}

// events are rows with no time or id.
func events(random *rand.Rand, rows, doors int) []string {
	lines := make([]string, rows)
	for i := range lines {
		lines[i] = fmt.Sprintf("d%d,%s\n", random.IntN(doors), []string{"open", "close"}[random.IntN(2)])
	}
	return lines
}

func eventFile(lines []string) string { return "door,act\n" + strings.Join(lines, "") }

func TestRowsThatRepeatByChanceAreNoEvidence(t *testing.T) {
	for _, c := range []struct {
		least, most, doors int
		sorted             bool
	}{{200, 200, 5, false}, {200, 200, 5, true}, {20, 20, 5, false}, {30, 30, 5, true}, {50, 50, 1, false}, {10, 300, 5, false}, {100, 2000, 500, false}} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			f, random, total := newFixture(t), rand.New(rand.NewPCG(1, 2)), 0
			for range 30 {
				lines := events(random, c.least+random.IntN(c.most-c.least+1), c.doors)
				if c.sorted {
					slices.Sort(lines)
				}
				f.must(f.send("doors.csv", eventFile(lines)))
				total += len(lines)
			}
			f.count(total)
		})
	}
}

func TestResentEventsAreStillRefused(t *testing.T) {
	f, random := newFixture(t), rand.New(rand.NewPCG(3, 4))
	lines := events(random, 200, 5)
	f.must(f.send("doors.csv", eventFile(lines)))
	f.must(f.send("doors.csv", eventFile(events(random, 200, 5))))
	corrected := slices.Clone(lines)
	for i := 0; i < len(lines); i += 20 {
		corrected[i] = "d0,open\n"
	}
	for _, again := range [][]string{corrected, lines[:60], lines[1:], slices.Sorted(slices.Values(lines))} {
		f.fails(f.send("doors.csv", eventFile(again)), fault.BadData, "load 1;")
	}
}

func TestSmallPartOfALargeLoadIsRefused(t *testing.T) {
	f := newFixture(t)
	f.must(f.send("x.csv", export(0, 300_000, nil)))
	f.fails(f.send("x.csv", export(0, 3, nil)), fault.BadData, "is a part of load 1")
}

func TestHeartbeat(t *testing.T) {
	f := newFixture(t)
	for _, dir := range []string{"", "", "with:resend=always/", "with:resend=always/", ""} {
		f.must(f.send(dir+"beat.csv", "state\nok\n"))
	}
	f.must(statements.Execute(ctx, f.store, "ALTER TABLE t SET TBLPROPERTIES ('resend'='always')"))
	f.must(f.send("beat.csv", "state\nok\n"))
	f.column("t/loads.csv", "status", "loaded", "duplicate", "loaded", "loaded", "duplicate", "loaded")
}

func TestADuplicateWithOtherPropertiesSaysHowToReadItAnew(t *testing.T) {
	const start, file = "k,n\na,1\nb,2\n", "k,n\na,1\nb,2\nc,4\n"
	for name, c := range map[string]struct {
		before          []string
		alter, with, is string
	}{
		"the drop's":   {[]string{file}, "", "with:null_values=a/", file},
		"the table's":  {[]string{file}, "ALTER TABLE t SET TBLPROPERTIES ('null_values'='a')", "", file},
		"it had grown": {[]string{start, file}, "", "with:null_values=a/", file},
		"it has grown": {[]string{start, file}, "", "with:null_values=a/", start},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			for _, content := range c.before {
				f.must(f.send("x.csv", content))
			}
			undo := regexp.MustCompile(`UNDO LOAD \d+ ON ""t""`)
			f.must(f.send("with:resend=append/x.csv", c.is))
			if loads := f.read("t/loads.csv"); undo.MatchString(loads) {
				t.Errorf("no reading property has changed:\n%s", loads)
			}
			if c.alter != "" {
				f.must(statements.Execute(ctx, f.store, c.alter))
			}
			f.must(f.send(c.with+"x.csv", c.is))
			f.rows(file)
			f.must(statements.Execute(ctx, f.store, strings.ReplaceAll(undo.FindString(f.read("t/loads.csv")), `""`, `"`)))
			f.must(f.send(c.with+"x.csv", file))
			f.rows("k,n\n,1\nb,2\nc,4\n")
		})
	}
}

func TestAnOverlapIsCounted(t *testing.T) {
	days := func(from, to int) string {
		var file strings.Builder
		for day := from; day <= to; day++ {
			fmt.Fprintf(&file, "d%d\n", day)
		}
		return "day\n" + file.String()
	}
	f := newFixture(t)
	for _, content := range []string{days(1, 10), days(8, 20), days(17, 30), days(31, 40)} {
		f.must(f.send("a.csv", content))
	}
	f.column("t/loads.csv", "note", "", "shares 3 of its 13 rows with load 1, and both copies are kept",
		"shares 4 of its 14 rows with load 2, and both copies are kept", "")

	f.must(f.send("b.csv", days(1, 100_000)))
	f.must(f.send("b.csv", days(74_501, 200_000)))
	if loads := f.read("t/loads.csv"); !regexp.MustCompile(`shares about 2[456]\d{3} of its 125500 rows with load 5`).MatchString(loads) {
		t.Error(loads)
	}
}
