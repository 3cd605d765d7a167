package loader_test

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	meta "github.com/parquet-go/parquet-go/format"

	"example.com/tablefs/loader"
)

// withFooter returns a Parquet file whose footer has been edited.
func withFooter(tb failer, file []byte, edit func(*meta.FileMetaData)) []byte {
	end := len(file) - 8
	start := end - int(binary.LittleEndian.Uint32(file[end:]))
	var footer meta.FileMetaData
	must(tb, thrift.Unmarshal(new(thrift.CompactProtocol), file[start:end], &footer))
	edit(&footer)
	edited, err := thrift.Marshal(new(thrift.CompactProtocol), &footer)
	must(tb, err)
	return append(binary.LittleEndian.AppendUint32(slices.Concat(file[:start], edited), uint32(len(edited))), "PAR1"...)
}

func TestFootersOfOldWriters(t *testing.T) {
	file := parquetOf(t, parquet.Encoded(parquet.String(), &parquet.RLEDictionary), "a", nil, "b", "a")
	const whole = "STRING: v/a//b/a"
	// As in parquet-mr 1.2.8 and before.
	withoutDictionaryHeader := func(m *meta.FileMetaData) {
		chunk := &m.RowGroups[0].Columns[0].MetaData
		reader := new(thrift.CompactProtocol).NewReaderFromBytes(file[chunk.DictionaryPageOffset:])
		must(t, thrift.NewDecoder(reader).Decode(new(meta.PageHeader)))
		chunk.TotalCompressedSize -= int64(reader.BytesRead())
		chunk.TotalUncompressedSize -= int64(reader.BytesRead())
		chunk.DataPageOffset, chunk.DictionaryPageOffset = chunk.DictionaryPageOffset, 0
	}
	for name, c := range map[string]struct {
		edit func(*meta.FileMetaData)
		want string
	}{
		"no count of rows":     {func(m *meta.FileMetaData) { m.NumRows = 0 }, whole},
		"a short chunk":        {withoutDictionaryHeader, whole},
		"a wrong count":        {func(m *meta.FileMetaData) { m.NumRows = 5 }, "damaged"},
		"no count at all":      {func(m *meta.FileMetaData) { m.NumRows, m.RowGroups[0].NumRows = 0, 0 }, "damaged"},
		"a much shorter chunk": {func(m *meta.FileMetaData) { m.RowGroups[0].Columns[0].MetaData.TotalCompressedSize /= 3 }, "damaged"},
	} {
		loaded := new(table)
		err := loaded.loadBinary("a.parquet", withFooter(t, file, c.edit))
		if got := loaded.summary(t); err == nil && got != c.want || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %s, %v", name, got, err)
		}
	}
}

func TestAColumnOfNullsLeavesItsTypeOpen(t *testing.T) {
	double, text := parquet.Leaf(parquet.DoubleType), parquet.String()
	nulls := func(node parquet.Node) []byte { return parquetOf(t, node, nil, nil, nil) }
	late := withFooter(t, parquetOf(t, double, nil, nil, nil, nil, nil, 0.5), func(m *meta.FileMetaData) {
		m.RowGroups[0].Columns[0].MetaData.Statistics = meta.Statistics{}
	})
	for _, c := range []struct {
		files [][]byte
		want  string
	}{
		{[][]byte{nulls(double), parquetOf(t, text, "x")}, "STRING: v////x"},
		{[][]byte{nulls(double), []byte("v\nx\n")}, "STRING: v////x"},
		{[][]byte{nulls(text), parquetOf(t, double, 0.5)}, "DOUBLE: v////0.5"},
		{[][]byte{nulls(parquet.Int(32)), parquetOf(t, parquet.Date(), int32(1))}, "DATE: v////1970-01-02"},
		{[][]byte{parquetOf(t, parquet.Date(), int32(1)), nulls(double)}, "DATE: v/1970-01-02///"},
		{[][]byte{late}, "DOUBLE: v//////0.5"},
	} {
		for _, options := range []loader.Options{{}, tiny} {
			loaded := &table{options: options}
			for _, file := range c.files {
				if bytes.HasPrefix(file, []byte("PAR1")) {
					must(t, loaded.loadBinary("a.parquet", file))
				} else {
					must(t, loaded.load(string(file)))
				}
			}
			if got := loaded.summary(t); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		}
	}
}

func TestNanosecondsAreRoundedOnRequest(t *testing.T) {
	int96 := func(nanos uint64) deprecated.Int96 {
		return deprecated.Int96{uint32(nanos), uint32(nanos >> 32), 2_440_588}
	}
	for want, file := range map[string][]byte{
		"TIMESTAMP: v/1970-01-01 00:00:00.000001/1970-01-01 00:00:00.000002//1970-01-01 00:00:00/1969-12-31 23:59:59.999999": parquetOf(t,
			parquet.TimestampAdjusted(parquet.Nanosecond, false), int64(1499), int64(1500), nil, int64(-500), int64(-501)),
		"TIMESTAMP: v/1970-01-01 00:00:00.000001/1970-01-02 00:00:00": parquetOf(t, parquet.Leaf(parquet.Int96Type), int96(1499), int96(86_400e9-1)),
	} {
		if err := new(table).loadBinary("a.parquet", file); err == nil || !strings.Contains(err.Error(), "set round_timestamps to true") {
			t.Errorf("got %v, want the property's name", err)
		}
		loaded := new(table).set(t, "round_timestamps=true")
		must(t, loaded.loadBinary("a.parquet", file))
		if got := loaded.summary(t); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
