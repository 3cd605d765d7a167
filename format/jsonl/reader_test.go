package jsonl

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"example.com/tablefs/format/csv"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/limits"
)

// row holds the values that are not null.
type row map[string]string

func readAll(text string, options Options) (rows []row, err error) {
	r, err := Open(func() io.Reader { return strings.NewReader(text) }, options)
	var block Block
	var s Scanner
	for err == nil && !r.Done() {
		if err = r.Next(&block); err != nil {
			break
		}
		s.Reset(&block)
		for n := 5; n == 5 && err == nil; {
			n, err = s.NextPage(5)
			rows = append(rows, pageRows(&s, r.Keys(), n)...)
		}
	}
	if errors.Is(err, ErrNewKey) && !options.AllKeys {
		options.AllKeys = true
		return readAll(text, options)
	}
	return rows, err
}

func pageRows(s *Scanner, keys []string, n int) (rows []row) {
	var cells vector.Vector
	for i := range n {
		rows = append(rows, row{})
		for column, key := range keys {
			if s.Column(column, &cells); !cells.IsNull(i) {
				rows[i][key] = string(cells.Bytes(i))
			}
		}
	}
	return rows
}

var (
	escape    = regexp.MustCompile(`(?i)\\ud[89ab]..\\ud[c-f]..|\\u....|\\.`)
	surrogate = regexp.MustCompile(`(?i)^\\ud[89a-f]..$`)
)

// modelLine reads a line with encoding/json, which is laxer only about text and repeated keys.
func modelLine(line string) (values row, keys int, ok bool) {
	if !json.Valid([]byte(line)) || !utf8.ValidString(line) || strings.TrimSpace(line)[0] != '{' {
		return nil, 0, false
	}
	for _, one := range escape.FindAllString(line, -1) {
		if surrogate.MatchString(one) {
			return nil, 0, false
		}
	}
	decoder := json.NewDecoder(strings.NewReader(line))
	values, seen := row{}, map[json.Token]bool{}
	for _, _ = decoder.Token(); decoder.More(); {
		key, _ := decoder.Token()
		var raw json.RawMessage
		if _ = decoder.Decode(&raw); seen[key] {
			return nil, 0, false
		}
		seen[key] = true
		value := string(raw)
		if _ = json.Unmarshal(raw, &value); !bytes.Equal(raw, []byte("null")) {
			values[key.(string)] = value
		}
	}
	return values, len(seen), true
}

func model(text string) (rows []row, keys int, badLine int64) {
	for i, line := range strings.Split(strings.TrimPrefix(text, "\ufeff"), "\n") {
		if strings.Trim(line, " \t\r") == "" {
			continue
		}
		values, n, ok := modelLine(line)
		if !ok {
			return rows, keys, int64(i + 1)
		}
		rows, keys = append(rows, values), keys+n
	}
	return rows, keys, 0
}

// agree checks both kernels against the model.
func agree(t interface{ Fatalf(string, ...any) }, text string, blockBytes int) {
	want, keys, badLine := model(text)
	if keys == 0 && len(want) > 0 || text != "" && text[0] >= 0xFE || strings.Count(text, "[")+strings.Count(text, "{") > limits.JSONDepth {
		return
	}
	fastest := match
	defer func() { match = fastest }()
	for _, match = range []func(*page, []step, []byte, int, int, int) (int, int){fastest, matchPlain} {
		got, err := readAll(text, Options{BlockBytes: blockBytes})
		var line int64
		if bad, ok := errors.AsType[*csv.Error](err); ok {
			line = bad.Line
		} else if err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		if line != badLine || !reflect.DeepEqual(got, want) {
			t.Fatalf("%q:\ngot  %q, %v\nwant %q, bad line %d", text, got, err, want, badLine)
		}
	}
}

var (
	goodValues = []string{"0", "-0", "12", "-1.50", "0.001", "1e5", "2.5E-3", strings.Repeat("9", 32), "1." + strings.Repeat("3", 30),
		"null", "true", "false", `""`, `"NA"`, `"é"`, `"` + strings.Repeat("long ", 20) + `"`, `"a\"b\\\n\u00e9"`, `"\ud83d\ude00"`, "[]", `{"x": [1, "}"]}`}
	badValues = []string{"", "01", "-", "1.", ".5", "-.5", "1.2.3", "1e", "+1", "NaN", "nul", "falsy", "truex", "1 2", `"a`, "\"\t\"", `"\x"`,
		`"\ud83d"`, `"\ude00\ud83d"`, "\"\xff\"", "[1,]", "[1}", `{"x"}`, `1,"a":2,"a":3`, "1}{"}
)

func TestAgreesWithEncodingJSON(t *testing.T) {
	names := []string{"a", "b", `\u0063`, strings.Repeat("key", 25)}
	rapid.Check(t, func(t *rapid.T) {
		space := rapid.SampledFrom([]string{"", " "}).Draw(t, "space")
		end := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "end")
		text, keys := "", names[:2]
		for range rapid.IntRange(0, 40).Draw(t, "lines") {
			switch rapid.IntRange(0, 15).Draw(t, "change") {
			case 7:
				keys = rapid.Permutation(names).Draw(t, "keys")[:rapid.IntRange(0, 4).Draw(t, "count")]
			case 8:
				text += space + end
			}
			var members []string
			for _, key := range keys {
				members = append(members, fmt.Sprintf(`"%s":%s%s`, key, space, rapid.SampledFrom(goodValues).Draw(t, "value")))
			}
			text += "{" + strings.Join(members, ","+space) + "}" + end
		}
		if rapid.Bool().Draw(t, "unended") {
			text = strings.TrimSuffix(text, end)
		}
		agree(t, text, rapid.SampledFrom([]int{1, 100, 1 << 20}).Draw(t, "block"))
	})
}

func FuzzReader(f *testing.F) {
	for _, value := range append(goodValues, badValues...) {
		f.Add("\ufeff{\"a\":1,\"b\":2}\n{\"a\":"+value+",\"b\":2}\n{\"a\":3,\"b\":"+value+"}", uint8(255))
	}
	f.Fuzz(func(t *testing.T, text string, blockBytes uint8) { agree(t, text, int(blockBytes)) })
}

func TestMessages(t *testing.T) {
	for text, want := range map[string]string{
		"[\n{\"a\":1}\n]": "line 1: this is a JSON array",
		"[" + strings.Repeat(" ", limits.RowBytes+9): "line 1: this is a JSON array",
		"{" + strings.Repeat(" ", limits.RowBytes+9): "line 1: the line is longer than the limit",
		"{\n\"a\": 1\n}":                          "line 1: the line ends before its object does",
		"{\"a\":1}\n{\"a\":\"cut":                 "line 2: the line ends before its object does",
		"a,b\n1,2\n":                              `line 1: "a,b" is not a JSON object`,
		"\n{\"é\":NaN}":                           `line 2: at character 6, "NaN}": this is not a JSON value`,
		`{"a":1,"\u0061":2}`:                      `line 1: the key "a" appears twice`,
		"{}\n{}":                                  "line 1: the objects have no keys",
		`{"a":` + strings.Repeat("[", 5000):       "nested deeper than the limit",
		`{"` + strings.Repeat("k", 5000) + `":1}`: "a key is longer than the limit",
	} {
		if _, err := readAll(text, Options{BlockBytes: 1 << 20}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %s", text, err, want)
		}
	}
}
