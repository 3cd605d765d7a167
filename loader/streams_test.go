package loader_test

import (
	"archive/tar"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/loader"
)

// loadNamed returns the rows that were set aside.
func (t *table) loadNamed(name, content string) (badRows string, err error) {
	var bad strings.Builder
	request := t.request(sourceOf(content))
	request.Name, request.CreateBadRows = name, func() (io.Writer, error) { return &bad, nil }
	result, err := loader.Load(context.Background(), request)
	if err == nil {
		t.accept(result)
	}
	return bad.String(), err
}

func gzipped(text string) string {
	var file bytes.Buffer
	w := gzip.NewWriter(&file)
	_, _ = io.WriteString(w, text) // a buffer does not fail
	_ = w.Close()
	return file.String()
}

func zstandard(text string) string { return string(zstd.EncodeTo(nil, []byte(text))) }

var compressors = map[string]func(string) string{".gz": gzipped, ".ZST": zstandard}

func TestJSONLines(t *testing.T) {
	for _, c := range []struct{ files, want, types string }{
		{"\ufeff{\"a\":1,\"b\":\"x\"}\r\n\r\n{\"b\":\"\\u00e9\",\"a\":2.50}", "a|b/1.00|x/2.50|é", "DECIMAL(3,2) STRING"},
		{`{"a":1};{};{"a":2};{"a":3};{"late":true}`, "a|late/1|/|/2|/3|/|true", "BIGINT BOOLEAN"},
		{`{"a":"NA","b":"007","c":"12","d":"true","e":""};{"a":null,"c":"13"}`, "a|b|c|d|e/NA|007|12|true|/||13||", "STRING STRING STRING STRING STRING"},
		{`{"d":"2024-01-02","t":"2024-01-02T03:04:05"};{"d":null}`, "d|t/2024-01-02|2024-01-02 03:04:05/|", "DATE TIMESTAMP"},
		{`{"a":"2024-01-02","b":"2024-01-02"};{"a":"2024-01-03","b":"2024-01-03"};{"a":"","b":"NA"}`, "a|b/2024-01-02|2024-01-02/2024-01-03|2024-01-03/|NA", "STRING STRING"},
		{`{"a":1.50};{"a":2};{"a":3};{"a":"4"}`, "a/1.50/2/3/4", "STRING"},
		{`{"a":1.234,"b":12345678901234567890123,"c":1E-3}`, "a|b|c/1.234|12345678901234567890123|0.001", "DECIMAL(4,3) DECIMAL(23,0) DOUBLE"},
		{`{"a":[1, 2],"b":{"c":"\n"}}`, `a|b/[1,2]|{"c":"\n"}`, "BIGINT[] STRUCT(c STRING)"},
		{`{"a":1,"b":2} + {"a":3,"new":4};{"a":3,"new":4};{"B":"5"}`, "a|b|new/1|2|/3||4/3||4/|5|", "BIGINT BIGINT BIGINT"},
		{"\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n\n" + strings.Repeat(`{"a":1};`, 9), "a" + strings.Repeat("/1", 9), "BIGINT"},
	} {
		for _, options := range []loader.Options{{}, tiny} {
			tbl := &table{options: options}
			for file := range strings.SplitSeq(c.files, " + ") {
				_, err := tbl.loadNamed("a.jsonl", strings.ReplaceAll(file, ";", "\n"))
				must(t, err)
			}
			var names []string
			for _, column := range tbl.schema {
				names = append(names, column.Type.String())
			}
			if got := tbl.show(t); got != c.want || strings.Join(names, " ") != c.types {
				t.Errorf("%s:\ngot  %s %v\nwant %s %s", c.files, got, names, c.want, c.types)
			}
		}
	}
}

func TestEmptyJSONStringIsNotNull(t *testing.T) {
	tbl := &table{schema: types.Schema{{ID: 1, Name: "a", Type: types.Of(types.String), Declared: true, NotNull: true}}}
	_, err := tbl.loadNamed("a.ndjson", `{"a":""}`)
	must(t, err)
	if _, err := tbl.loadNamed("a.ndjson", `{"a":null}`); err == nil {
		t.Error("null was loaded into a NOT NULL column")
	}
}

func TestBadJSONLinesAreRedirected(t *testing.T) {
	const bad = "{\"n\":\"x\"}\r\n{\"n\":,\"other\":1}\n"
	tbl := new(table).set(t, "bad_records=redirect")
	_, err := tbl.loadNamed("a.jsonl", `{"n":1}`)
	must(t, err)
	rows, err := tbl.loadNamed("b.jsonl.gz", gzipped(`{"n":2,"s":"7"}`+"\n"+bad+`{"n":3}`))
	must(t, err)
	if got := tbl.show(t); rows != bad || got != "n|s/1|/2|7/3|" || tbl.last.Redirected.Name != "b.jsonl" || !tbl.schema[1].Type.IsText() {
		t.Errorf("got %s, with %q in %s", got, rows, tbl.last.Redirected.Name)
	}
}

func TestCompressedLoadsAsPlain(t *testing.T) {
	// The last row makes the column text, which takes a second pass.
	for name, line := range map[string]string{"a.tsv": "%v\tb\n", "a.jsonl": "{\"a\":%v}\n"} {
		var text strings.Builder
		for i := range 60_000 {
			fmt.Fprintf(&text, line, i)
		}
		fmt.Fprintf(&text, line, `"x"`)
		plain := &table{options: loader.Options{BlockBytes: 100_000}}
		_, err := plain.loadNamed(name, text.String())
		must(t, err)
		for extension, compress := range compressors {
			packed := &table{options: plain.options}
			_, err := packed.loadNamed(name+extension, compress(text.String()[:1001])+compress("")+compress(text.String()[1001:]))
			must(t, err)
			if packed.show(t) != plain.show(t) || packed.last.Hash != plain.last.Hash || packed.last.ContentBytes != plain.last.Bytes {
				t.Errorf("%s%s differs from the plain file", name, extension)
			}
		}
	}
}

func TestDamagedStreamsAreRefused(t *testing.T) {
	for extension, compress := range compressors {
		whole := compress("a,b\n" + strings.Repeat("1,2\n3,4\n", 50))
		damaged := []string{whole + "junk at the end", whole + whole[:3], whole[:len(whole)-2] + "??"}
		for size := range len(whole) {
			damaged = append(damaged, whole[:size])
		}
		for _, file := range damaged {
			if _, err := new(table).loadNamed("a.csv"+extension, file); !errors.Is(err, fault.BadData) {
				t.Errorf("%s %q: got %v", extension, file, err)
			}
		}
	}
}

func TestExpansionIsLimited(t *testing.T) {
	file := zstandard("{\"a\":1}\n") + strings.Repeat(zstandard(strings.Repeat(" ", 1<<20)+"\n"), 4000)
	if _, err := new(table).loadNamed("a.jsonl.zst", file); !errors.Is(err, fault.TooLarge) {
		t.Errorf("got %v", err)
	}
}

func TestContentMustFitTheName(t *testing.T) {
	var archive strings.Builder
	must(t, tar.NewWriter(&archive).WriteHeader(&tar.Header{Name: "a.csv"}))
	for _, c := range [][3]string{
		{"a.csv", gzipped("a\n1\n"), "it is gzip; end its name with .gz"},
		{"a.jsonl", zstandard("{}"), "it is zstd"},
		{"a.csv.gz", zstandard("a\n1\n"), "it is gzip, but it is zstd"},
		{"a.csv.gz", "a,b\n1,2\n", "take .gz off its name"},
		{"a.csv.gz", gzipped(gzipped("a\n1\n")), "gzip inside gzip"},
		{"a.csv.gz", gzipped(archive.String()), "a tar archive inside gzip"},
		{"a.csv", "PK\x03\x04rest", ".xlsx"},
		{"a.txt", `{"a": 1}`, "it is JSON"},
	} {
		if _, err := new(table).loadNamed(c[0], c[1]); !errors.Is(err, fault.BadData) || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s: got %v, want %s", c[0], err, c[2])
		}
	}
}
