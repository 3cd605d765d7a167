package exec

import (
	"encoding/binary"

	"github.com/parquet-go/bitpack/unsafecast"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
)

// pack appends the arrays of vectors as they lie in memory, each after its length.
// Only the process that packed them reads them.
func pack(dst []byte, vectors []vector.Vector) []byte {
	for i := range vectors {
		v := &vectors[i]
		dst = packArray(packArray(packArray(packArray(packArray(dst, v.Nulls), v.Ints), v.High), v.Spans), v.Data)
	}
	return dst
}

func packArray[T any](dst []byte, array []T) []byte {
	return append(binary.LittleEndian.AppendUint32(dst, uint32(len(array))), unsafecast.Slice[byte](array)...)
}

// unpack fills a vector, which borrows its text from data, and returns the rest of data.
func unpack(v *vector.Vector, t types.Type, data []byte) []byte {
	v.Reset(t, 0)
	data = unpackArray(&v.Spans, unpackArray(&v.High, unpackArray(&v.Ints, unpackArray(&v.Nulls, data))))
	end := 4 + binary.LittleEndian.Uint32(data)
	v.Data = data[4:end:end]
	return data[end:]
}

func unpackArray[T any](array *[]T, data []byte) []byte {
	*array = vector.Resize(*array, int(binary.LittleEndian.Uint32(data)))
	return data[4+copy(unsafecast.Slice[byte](*array), data[4:]):]
}
