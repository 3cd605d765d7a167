package parquet

import (
	"encoding/binary"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	meta "github.com/parquet-go/parquet-go/format"
)

// outFooter is the file's metadata. Row groups are encoded as they come, since
// their structures take several times the memory and a large file has thousands.
type outFooter struct {
	footerHead
	footerTail
	groups     []byte
	groupCount int
}

// footerHead is the fields of meta.FileMetaData before the row groups, which are field 4.
type footerHead struct {
	Version int32                            `thrift:"1,required"`
	Schema  thrift.Slice[meta.SchemaElement] `thrift:"2,required"`
	NumRows int64                            `thrift:"3,required"`
}

// footerTail is fields 6 and 7. The encoding holds each field's distance from the last, so they count from 4.
type footerTail struct {
	CreatedBy    string                         `thrift:"2,required"`
	ColumnOrders thrift.Slice[meta.ColumnOrder] `thrift:"3,optional"`
}

func appendThrift[T footerHead | footerTail | meta.RowGroup | meta.PageHeader](dst []byte, value *T) ([]byte, error) {
	encoded, err := thrift.Marshal(new(thrift.CompactProtocol), value)
	return append(dst, encoded...), err
}

func (f *outFooter) add(group *meta.RowGroup) (err error) {
	group.Ordinal = int16(f.groupCount) // only encryption relies on it
	f.groups, err = appendThrift(f.groups, group)
	f.groupCount, f.NumRows = f.groupCount+1, f.NumRows+group.NumRows
	return err
}

func (f *outFooter) encode() ([]byte, error) {
	const nextFieldIsList, countedStructs = 0x19, 0xFC
	footer, err := appendThrift(nil, &f.footerHead)
	if err != nil {
		return nil, err
	}
	footer = append(footer[:len(footer)-1], nextFieldIsList, countedStructs) // over the mark that ends a struct
	footer = append(binary.AppendUvarint(footer, uint64(f.groupCount)), f.groups...)
	return appendThrift(footer, &f.footerTail)
}
