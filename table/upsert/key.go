package upsert

import (
	"encoding/binary"
	"fmt"
	"strings"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
)

// key is the columns of a primary key. A batch that is given to it starts with them.
type key types.Schema

// encode appends bytes that are equal exactly when two rows' keys are.
func (k key) encode(dst []byte, batch *vector.Batch, row int) []byte {
	for _, v := range batch.Columns[:len(k)] {
		if v.Type.IsText() {
			dst = append(binary.AppendUvarint(dst, uint64(v.Spans[row].Len())), v.Bytes(row)...)
			continue
		}
		value := v.Value(row)
		if v.Type.Kind == types.Double && value.Int == types.NegativeZeroKey {
			value.Int = 0
		}
		dst = binary.AppendVarint(binary.AppendVarint(dst, value.Int), value.High)
	}
	return dst
}

// describe spells a row's key for a message.
func (k key) describe(batch *vector.Batch, row int) string {
	parts := make([]string, len(k))
	for i, column := range k {
		parts[i] = fmt.Sprintf("%s=%.80q", column.Name, types.Text(column.Type, batch.Columns[i].Value(row)))
	}
	return strings.Join(parts, ", ")
}
