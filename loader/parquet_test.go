package loader_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"example.com/tablefs/format"
	"example.com/tablefs/format/types"
	"example.com/tablefs/fs/mounttest"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/loader"
)

func (t *table) loadBinary(name string, content []byte) error {
	request := t.request(loader.Complete(bytes.NewReader(content), int64(len(content))))
	request.Name = name
	result, err := loader.Load(context.Background(), request)
	if err == nil {
		t.accept(result)
	}
	return err
}

func (t *table) countNulls(tb failer, column types.ColumnID) (nulls int) {
	for _, written := range t.files {
		file, err := format.Open("test", written.File, written.Footer, nil)
		must(tb, err)
		for blocklet := range file.Blocklets() {
			info, err := file.Info(blocklet, column)
			must(tb, err)
			nulls += int(info.Nulls)
		}
	}
	return nulls
}

// summary writes the table as "INT STRING: a|b/1|x".
func (t *table) summary(tb failer) string {
	var names []string
	for _, column := range t.schema {
		names = append(names, column.Type.String())
	}
	return strings.Join(names, " ") + ": " + t.show(tb)
}

type expectedColumn struct {
	Type   string
	Values []*string
}

func TestParquetFromOtherWriters(t *testing.T) { checkWriters(t, "testdata/write_parquet.py") }

// checkWriters loads each file that a script writes, and compares it with the script's expected.json.
func checkWriters(t *testing.T, script string) {
	dir := t.TempDir()
	if out, err := exec.Command(mounttest.DataPython(t), script, dir).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	var expected map[string]expectedColumn
	encoded, err := os.ReadFile(filepath.Join(dir, "expected.json"))
	must(t, err)
	must(t, json.Unmarshal(encoded, &expected))
	names, err := filepath.Glob(filepath.Join(dir, "*.parquet"))
	must(t, err)
	for _, name := range names {
		t.Run(filepath.Base(name), func(t *testing.T) {
			content, err := os.ReadFile(name)
			must(t, err)
			for _, options := range []loader.Options{{}, {BlockBytes: 50_000, Format: format.Options{PageRows: 61}}} {
				loaded := &table{options: options}
				must(t, loaded.loadBinary("a.parquet", content))
				checkColumns(t, loaded, expected)
			}
			checkDamage(t, "a.parquet", content, 15)
		})
	}
}

func checkColumns(t *testing.T, loaded *table, expected map[string]expectedColumn) {
	rows := loaded.rows(t)
	for i, column := range loaded.schema {
		want, nulls := expected[column.Name], 0
		if column.Type.String() != want.Type || len(rows) != len(want.Values) {
			t.Fatalf("%s is %d of %s, want %d of %s", column.Name, len(rows), column.Type, len(want.Values), want.Type)
		}
		for row, text := range want.Values {
			value := types.NullValue
			if text == nil {
				nulls++
			} else {
				var err error
				value, err = types.Convert(types.Value{Text: *text}, types.Of(types.String), column.Type)
				must(t, err)
			}
			if want := types.Text(column.Type, value); rows[row][i] != want {
				t.Fatalf("%s, row %d: got %q, want %q", column.Name, row, rows[row][i], want)
			}
		}
		if got := loaded.countNulls(t, column.ID); got != nulls {
			t.Fatalf("%s has %d nulls, want %d", column.Name, got, nulls)
		}
	}
}

// checkDamage changes a byte at a time. The file may still load, since not every byte has a checksum.
func checkDamage(t *testing.T, name string, content []byte, tries int) {
	random := rand.New(rand.NewPCG(1, 2))
	for range tries {
		damaged, at := bytes.Clone(content), random.IntN(len(content))
		damaged[at] ^= byte(1 + random.IntN(255))
		if err := new(table).loadBinary(name, damaged); err != nil && !errors.Is(err, fault.BadData) && !errors.Is(err, fault.TooLarge) {
			t.Fatalf("damage at %d: %v", at, err)
		}
		if err := new(table).loadBinary(name, content[:at]); !errors.Is(err, fault.BadData) {
			t.Fatalf("cut at %d: %v", at, err)
		}
	}
}

// parquetOf writes a file of one column, v.
func parquetOf(tb failer, node parquet.Node, values ...any) []byte {
	var file bytes.Buffer
	w := parquet.NewWriter(&file, parquet.NewSchema("t", parquet.Group{"v": parquet.Optional(node)}))
	for _, value := range values {
		level := 1
		if value == nil {
			level = 0
		}
		_, err := w.WriteRows([]parquet.Row{{parquet.ValueOf(value).Level(0, level, 0)}})
		must(tb, err)
	}
	must(tb, w.Close())
	return file.Bytes()
}

func TestParquetMeetsATable(t *testing.T) {
	double, money := parquet.Leaf(parquet.DoubleType), parquet.Decimal(3, 18, parquet.Int64Type)
	for _, c := range []struct {
		first, properties string
		file              []byte
		want              string
	}{
		{"", "", parquetOf(t, parquet.Int(32)), "INT: v"},
		{"", "", parquetOf(t, parquet.JSON(), `{"a":1}`), `STRING: v/{"a":1}`},
		{"", "", parquetOf(t, parquet.Enum(), "on"), "STRING: v/on"},
		{"", "", parquetOf(t, parquet.Decimal(1, 5, parquet.ByteArrayType), []byte{0xff}, []byte{1, 0}), "DECIMAL(5,1): v/-0.1/25.6"},
		{"", "", parquetOf(t, parquet.Time(parquet.Nanosecond), int64(1)), "STRING: v/00:00:00.000000001"},
		{"V\n1\n", "", parquetOf(t, parquet.Int(32), int32(2), nil), "BIGINT: V/1/2/"},
		{"v\n1\n", "", parquetOf(t, money, int64(1234)), "DECIMAL(22,3): v/1.000/1.234"},
		{"v\n1.5\n", "decimal_mark=comma", parquetOf(t, money, int64(1234)), "DECIMAL(4,3): v/1.500/1.234"},
		{"v\n1234567.5\n", "", parquetOf(t, parquet.Int(16), int32(2)), "DECIMAL(8,1): v/1234567.5/2.0"},
		{"v\n1.5\n", "", parquetOf(t, double, 2.25), "DECIMAL(3,2): v/1.50/2.25"},
		{"v\nx\n", "", parquetOf(t, parquet.Int(64), int64(2)), "STRING: v/x/2"},
		{"v\n2024-01-02\n", "", parquetOf(t, parquet.TimestampAdjusted(parquet.Millisecond, false), int64(1000)), "TIMESTAMP: v/2024-01-02 00:00:00/1970-01-01 00:00:01"},
		{"v\n2024-01-02 03:04:05\n", "", parquetOf(t, parquet.Date(), int32(1)), "TIMESTAMP: v/2024-01-02 03:04:05/1970-01-02 00:00:00"},
		{"v\n1\n", "bad_records=ignore", parquetOf(t, parquet.String(), "2", "x", "3"), "BIGINT: v/1/2/3"},
		{"v\n1\n", "", parquetOf(t, parquet.String(), "2", "x"), `line 2, column "v": "x" is not a BIGINT`},
		{"v\n2024-01-02 03:04:05\n", "", parquetOf(t, parquet.Timestamp(parquet.Microsecond), int64(1)), "has an offset from UTC"},
		{"", "", parquetOf(t, parquet.Timestamp(parquet.Nanosecond), int64(1000), nil, int64(1)), `line 3, column "v": the timestamp is finer`},
		{"", "", parquetOf(t, parquet.Timestamp(parquet.Millisecond), int64(1<<62)), `column "v": the date is outside`},
		{"", "", parquetOf(t, parquet.Date(), int32(1<<30)), `column "v": the date is outside`},
		{"", "", parquetOf(t, parquet.String(), "a\xc3", strings.Repeat("a", 0xa9)), `line 1, column "v": the text is not valid UTF-8`},
		{"", "", parquetOf(t, parquet.Leaf(parquet.ByteArrayType), []byte{0, 'a'}), `BINARY: v/\x00a`},
		{"", "", parquetOf(t, parquet.List(parquet.String())), "STRING[]: v"},
	} {
		for _, options := range []loader.Options{{}, tiny} {
			loaded := &table{options: options}
			if c.first != "" {
				must(t, loaded.load(c.first))
			}
			err := loaded.set(t, c.properties).loadBinary("a.parquet", c.file)
			if got := loaded.summary(t); err == nil && got != c.want || err != nil && !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %s, %v; want %s", got, err, c.want)
			}
		}
	}
}

func TestDamagedParquet(t *testing.T) {
	type row struct {
		Plain  *int64
		Delta  int32  `parquet:",delta"`
		Prefix string `parquet:",delta"`
		Coded  string `parquet:",dict"`
		Flag   bool
	}
	var rows []row
	for i := range 40 {
		rows = append(rows, row{[]*int64{nil, new(int64(i))}[i%2], int32(i * i), fmt.Sprint("row ", i), fmt.Sprint(i % 3), i%3 == 0})
	}
	var file bytes.Buffer
	must(t, parquet.Write(&file, rows))
	must(t, new(table).loadBinary("a.parquet", file.Bytes()))
	checkDamage(t, "a.parquet", file.Bytes(), 3000)
}

// BenchmarkParquet loads the file that TABLEFS_BENCH_PARQUET names.
func BenchmarkParquet(b *testing.B) {
	content, err := os.ReadFile(os.Getenv("TABLEFS_BENCH_PARQUET"))
	if err != nil {
		b.Skip(err)
	}
	for b.Loop() {
		must(b, new(table).loadBinary("a.parquet", content))
	}
}
