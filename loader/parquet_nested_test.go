package loader_test

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	meta "github.com/parquet-go/parquet-go/format"
)

func TestNestedParquetFromOtherWriters(t *testing.T) { checkWriters(t, "testdata/write_nested.py") }

// entry is a repetition level, a definition level and, unless it is 0, a value.
type entry [3]byte

// handMade writes a file of one INT32 leaf, whose levels take a byte or less, in a page for each entry.
// The schema is a path such as "optional v LIST/repeated element".
func handMade(tb failer, path string, rows int64, entries ...entry) string {
	schema := []meta.SchemaElement{{Name: "root"}}
	for step := range strings.SplitSeq(path, "/") {
		words := strings.Fields(step)
		schema[len(schema)-1].NumChildren = thrift.New[int32](1)
		e := meta.SchemaElement{Name: words[1]}
		e.RepetitionType = thrift.New(meta.FieldRepetitionType(slices.Index([]string{"required", "optional", "repeated"}, words[0])))
		if len(words) > 2 {
			e.ConvertedType = thrift.New(map[string]deprecated.ConvertedType{"LIST": deprecated.List, "MAP": deprecated.Map}[words[2]])
		}
		schema = append(schema, e)
	}
	schema[len(schema)-1].Type = thrift.New(meta.Int32)
	file := bytes.NewBufferString("PAR1")
	for _, e := range entries {
		body := []byte{2, 0, 0, 0, 2, e[0], 2, 0, 0, 0, 2, e[1], e[2], 0, 0, 0}
		header, err := thrift.Marshal(new(thrift.CompactProtocol), &meta.PageHeader{
			Type: meta.DataPage, CompressedPageSize: int32(len(body)), UncompressedPageSize: int32(len(body)),
			DataPageHeader: thrift.New(meta.DataPageHeader{NumValues: 1, DefinitionLevelEncoding: meta.RLE, RepetitionLevelEncoding: meta.RLE}),
		})
		must(tb, err)
		file.Write(append(header, body...))
	}
	chunk := meta.ColumnMetaData{Type: meta.Int32, NumValues: int64(len(entries)), DataPageOffset: 4, TotalCompressedSize: int64(file.Len() - 4)}
	footer, err := thrift.Marshal(new(thrift.CompactProtocol), &meta.FileMetaData{
		Schema: schema, NumRows: rows, RowGroups: []meta.RowGroup{{NumRows: rows, Columns: []meta.ColumnChunk{{MetaData: chunk}}}},
	})
	must(tb, err)
	file.Write(binary.LittleEndian.AppendUint32(footer, uint32(len(footer))))
	return file.String() + "PAR1"
}

func TestOlderListLayouts(t *testing.T) {
	entries := []entry{{0, 1, 1}, {1, 1, 2}, {0, 0}, {0, 1, 3}, {1, 1, 4}}
	for path, want := range map[string]string{
		"repeated v":                                     "INT[]: v/[1,2]/[]/[3,4]",
		"required v LIST/repeated element":               "INT[]: v/[1,2]/[]/[3,4]",
		"required v LIST/repeated bag/required x":        "INT[]: v/[1,2]/[]/[3,4]",
		"required v MAP/repeated key_value/required key": "INT[]: v/[1,2]/[]/[3,4]",
		"required v LIST/repeated array/required x":      `STRUCT(x INT)[]: v/[{"x":1},{"x":2}]/[]/[{"x":3},{"x":4}]`,
		"required v LIST/repeated v_tuple/required x":    `STRUCT(x INT)[]: v/[{"x":1},{"x":2}]/[]/[{"x":3},{"x":4}]`,
		"required v/repeated x":                          `STRUCT(x INT[]): v/{"x":[1,2]}/{"x":[]}/{"x":[3,4]}`,
	} {
		checkLoads(t, nil, "", "a.parquet", []string{handMade(t, path, 3, entries...)}, want)
	}
	twice := handMade(t, "optional v LIST/repeated array LIST/repeated array", 2, entry{0, 3, 1}, entry{2, 3, 2}, entry{1, 2}, entry{0, 0})
	checkLoads(t, nil, "", "a.parquet", []string{twice}, "INT[][]: v/[[1,2],[]]/")
	checkDamage(t, "a.parquet", []byte(twice), 1000)
}

func TestLevelsMustAddUp(t *testing.T) {
	for _, entries := range [][]entry{
		{{0, 1, 1}, {1, 1, 2}},            // too few rows
		{{0, 1, 1}, {0, 1, 2}, {0, 1, 3}}, // too many
		{{1, 1, 1}, {0, 1, 2}, {0, 1, 3}}, // a start in the middle of one
		{{0, 1, 1}, {0, 0}, {1, 1, 3}},    // a member of an empty list
	} {
		checkLoads(t, nil, "", "a.parquet", []string{handMade(t, "repeated v", 2, entries...)}, "do not add up")
	}
}

func TestNestedParquetWidensATable(t *testing.T) {
	files := []string{handMade(t, "repeated v/required a", 1, entry{0, 1, 1}), handMade(t, "repeated v/required b", 1, entry{0, 1, 2})}
	want := `STRUCT(a INT, b INT)[]: v/[{"a":1,"b":null}]/[{"a":null,"b":2}]`
	checkLoads(t, nil, "", "a.parquet", files, want)
	files = append(files, handMade(t, "repeated v", 2, entry{0, 1, 3}, entry{0, 0}))
	checkLoads(t, nil, "", "a.parquet", files, `line 1, column "v": "[3]" does not fit`)
	checkLoads(t, nil, "bad_records=force", "a.parquet", files, want+"//[]")
}
