package loader_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"example.com/tablefs/format/types"
	"example.com/tablefs/loader"
)

// loadAside loads a file, and returns the rows that were set aside.
func (t *table) loadAside(name, text string) (string, error) {
	var aside bytes.Buffer
	request := t.request(sourceOf(text))
	request.Name, request.CreateBadRows = name, func() (io.Writer, error) { return &aside, nil }
	result, err := loader.Load(context.Background(), request)
	if err != nil {
		return "", err
	}
	if len(t.target.files) != len(result.Files) {
		return "", fmt.Errorf("%d files remain for a result of %d", len(t.target.files), len(result.Files))
	}
	t.accept(result)
	return aside.String(), nil
}

// modelRows are for the columns id (NOT NULL), n and s, with # for the id. Those
// that are dropped have numbers that would widen a column.
var modelRows = []struct {
	text, loaded string
	bad, forced  bool
}{
	{text: "#,5,é", loaded: "#|5|é"},
	{text: "#,,\"two\nlines, \"\"q\"\"\"", loaded: "#||two\nlines, \"q\""},
	{text: "#,-7,", loaded: "#|-7|"},
	{text: "#,lots,x", loaded: "#||x", bad: true, forced: true},
	{text: "#,1.5", bad: true},
	{text: "#,1.5,x,y", bad: true},
	{text: "#,1.5,\"x\"y", bad: true},
	{text: "#,1.5,\uFFFD", bad: true},
	{text: ",1.25,x", bad: true},
	{text: "word,007,\"a\nb\"", bad: true},
}

var modelEncodings = []func(string) string{
	func(text string) string { return strings.ReplaceAll(text, "\uFFFD", "\xff") },
	func(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\uFFFD", "\xff") },
	func(text string) string {
		encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		return strings.ReplaceAll(encoded, "\xfd\xff", "\x00\xdc") // half of a surrogate pair
	},
}

func TestBadRecordsAgainstAModel(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		policy := rapid.SampledFrom([]string{"redirect", "ignore", "force"}).Draw(rt, "policy")
		encode := modelEncodings[rapid.IntRange(0, len(modelEncodings)-1).Draw(rt, "encoding")]
		end := rapid.SampledFrom([]string{"\n", "\r\n", "\r"}).Draw(rt, "line end")
		got := &table{options: rapid.SampledFrom([]loader.Options{tiny, {}, {BlockBytes: 150, Format: tiny.Format}}).Draw(rt, "options")}
		must(rt, got.set(t, "bad_records="+policy).load("id,n,s\n0,0,zero\n"))
		got.schema[0].NotNull = true
		before := slices.Clone(got.schema)

		text, aside, want := "id,n,s"+end, "id,n,s"+end, "id|n|s/0|0|zero"
		var lines []string
		var bad, good int64
		for i, kind := range rapid.SliceOfN(rapid.IntRange(0, len(modelRows)-1), 1, 40).Draw(rt, "rows") {
			row, id := modelRows[kind], strings.NewReplacer("#", fmt.Sprint(i+1))
			if !row.bad || row.forced && policy == "force" {
				want += "/" + id.Replace(row.loaded)
			} else if policy != "ignore" {
				aside += id.Replace(row.text) + end
				lines = append(lines, fmt.Sprintf("line %d,", 1+strings.Count(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n")))
			}
			if text += id.Replace(row.text) + end; row.bad {
				bad++
			} else {
				good++
			}
		}
		gotAside, err := got.loadAside("a.csv", encode(text))
		if good == 0 && err != nil {
			return
		}
		if aside = encode(aside); len(lines) == 0 {
			aside = ""
		}
		if err != nil || good == 0 || got.show(rt) != want || gotAside != aside || got.last.BadRows != bad || !slices.Equal(got.schema, before) {
			rt.Fatalf("%q: %v\nrows %q\nwant %q\naside %q\nwant  %q\nschema %v", text, err, got.show(rt), want, gotAside, aside, got.schema)
		}
		for i, line := range lines {
			if cause := got.last.Redirected.Causes[i]; !strings.HasPrefix(cause, line) {
				rt.Fatalf("%q: bad row %d is at %s but has the cause %s", text, i, line, cause)
			}
		}
	})
}

func TestBadRecordsThatStillRefuse(t *testing.T) {
	for text, want := range map[string]string{
		"s,n\na,1\n\"b,2\nc,3\n":              "line 3, column \"s\": the quote that opens here is never closed",
		"s,n\na,1\n\"b,2\n\"c\",3\nd,4\n":     "line 3, column \"s\": the quote that opens here is not closed",
		"s,n\na,1 kg\nb,2 kg\n":               "has the unit kg",
		"s,n\na,x\nb,y\n":                     "every row is bad",
		"s,n,d\na,x,\nb,1,\nc,2,01/02/2024\n": "line 4, column \"d\": \"01/02/2024\" leaves it unclear",
		"s,n\na,1\nb,2,\"\"x\nc,4\nTotal,7\n": "line 5: the closing row may hold totals",
		// Only the bad row shows that the day comes first.
		"s,n,d\na,x,13/02/2024\nb,1,\nc,2,01/02/2024\n": "line 4, column \"d\": \"01/02/2024\" leaves it unclear",
	} {
		for _, options := range []loader.Options{tiny, {}} {
			got := (&table{options: options}).set(t, "bad_records=redirect")
			must(t, got.load("s,n\nz,0\n"))
			if _, err := got.loadAside("a.csv", text); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%q: got %v, want %s", text, err, want)
			}
		}
	}
}

func TestRedirectedRowsKeepWhatSurroundsThem(t *testing.T) {
	for _, c := range []struct{ properties, text, aside string }{
		{"", "sep=;\ns;n\na;1\nb;2\nc;3;4", "sep=;\ns;n\nc;3;4"},
		{"skip_rows=1 skip_footer=1", "Sales\ns,n\na,1\nb\nc,3\nthe end\n", "Sales\ns,n\nb\nthe end\n"},
		{"encoding=shift_jis", "s,n\n\x93\x8c,1\n\x8b\x9e\xff,2\n\x93\x8c,3\n", "s,n\n\x8b\x9e\xff,2\n"},
		{"header=false delimiter=comma", "\xff\xfe1\x00,\x002\x00\n\x003\x00\n\x004\x00,\x005\x00", "\xff\xfe3\x00\n\x00"},
	} {
		got := (&table{options: tiny}).set(t, "bad_records=redirect "+c.properties)
		if aside, err := got.loadAside("a.csv", c.text); err != nil || aside != c.aside || got.last.Rows != 2 {
			t.Errorf("%q: set aside %q, %v", c.text, aside, err)
		}
	}
}

func TestManyBadRowsHaveFewCauses(t *testing.T) {
	const many = 50_000
	got := new(table).set(t, "bad_records=redirect")
	must(t, got.load("s,n\nz,0\n"))
	aside, err := got.loadAside("a.csv", "s,n\n"+strings.Repeat("a,1\nb,x\nc,2.5,3\n", many))
	must(t, err)
	if r := got.last.Redirected; aside != "s,n\n"+strings.Repeat("b,x\nc,2.5,3\n", many) || r.Rows != 2*many || len(r.Causes) != 100 ||
		got.last.Rows != many || got.schema[1].Type.Kind != types.BigInt {
		t.Errorf("%d rows, %d set aside, %d causes, schema %v", got.last.Rows, r.Rows, len(r.Causes), got.schema)
	}
}

func TestFailNamesTheProperty(t *testing.T) {
	for _, row := range []string{"b,x", "b", "b,1,2", "\"b\"c,1", "\xff,1"} {
		got := new(table)
		must(t, got.load("s,n\nz,0\n"))
		if err := got.load("s,n\na,1\n" + row + "\nc,3\n"); err == nil || !strings.Contains(err.Error(), "set bad_records") {
			t.Errorf("%q: %v", row, err)
		}
	}
}

func TestBadLinesOfJSON(t *testing.T) {
	const bad = "{\"n\":\"x\",\"m\":\"1\"}\n{\"n\":2.5,\n"
	for _, options := range []loader.Options{tiny, {}} {
		got := (&table{options: options}).set(t, "bad_records=redirect")
		must(t, got.load("n\n0\n"))
		aside, err := got.loadAside("a.jsonl", "{\"n\":1,\"m\":5,\"code\":\"7\"}\n"+bad+"{\"n\":3,\"m\":6}\n")
		must(t, err)
		if rows := got.show(t); aside != bad || rows != "n|m|code/0||/1|5|7/3|6|" ||
			got.schema[0].Type.Kind != types.BigInt || got.schema[1].Type.Kind != types.BigInt || !got.schema[2].Type.IsText() {
			t.Errorf("set aside %q, and loaded %s as %v", aside, rows, got.schema)
		}
	}
}
