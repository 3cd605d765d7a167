// Package codec turns the store's records into bytes and back.
package codec

import (
	"encoding/binary"
	"time"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"example.com/tablefs/internal/wire"
	"example.com/tablefs/segment/journal"
)

// Coder writes or reads a record. Each stored type lists its fields once, in a
// code method that serves both directions. Numbers are varints, and text and
// lists start with their length. Unlike JSON, this keeps a file name that is not
// UTF-8.
type Coder struct {
	Reading bool
	In      wire.Reader
	out     []byte
}

func Encode(code func(*Coder)) []byte {
	var c Coder
	code(&c)
	return c.out
}

// Decode reads data that came from the file at path.
func Decode(path string, data []byte, code func(*Coder)) error {
	c := Coder{Reading: true, In: wire.NewReader(data)}
	code(&c)
	if !c.In.Done() {
		return journal.Damaged(path, "a record cannot be decoded")
	}
	return nil
}

func Number[T ~int | ~int64 | ~uint8 | ~uint32 | ~uint64](c *Coder, v *T) {
	if c.Reading {
		*v = T(c.In.Uvarint())
	} else {
		c.out = binary.AppendUvarint(c.out, uint64(*v))
	}
}

func Text[T ~string | ~[]byte](c *Coder, v *T) {
	if c.Reading {
		*v = T(string(c.In.Sized()))
	} else {
		c.out = wire.AppendSized(c.out, string(*v))
	}
}

func List[T any](c *Coder, v *[]T, code func(*T, *Coder)) {
	if c.Reading {
		*v = make([]T, c.In.Count(c.In.Len())) // each element takes at least a byte
	} else {
		c.out = wire.AppendCount(c.out, len(*v))
	}
	for i := range *v {
		code(&(*v)[i], c)
	}
}

// Pointers codes a list of values that are shared, and so held by pointer.
func Pointers[T any](c *Coder, v *[]*T, code func(*T, *Coder)) {
	List(c, v, func(p **T, c *Coder) {
		if c.Reading {
			*p = new(T)
		}
		code(*p, c)
	})
}

func Optional[T any](c *Coder, v **T, code func(*T, *Coder)) {
	present := *v != nil
	if c.Flag(&present); !present {
		return
	}
	if c.Reading {
		*v = new(T)
	}
	code(*v, c)
}

func (c *Coder) Flag(v *bool) {
	var n uint8
	if *v {
		n = 1
	}
	if Number(c, &n); c.Reading {
		*v = n != 0
	}
}

func (c *Coder) Time(v *time.Time) {
	var nanoseconds int64
	if !v.IsZero() {
		nanoseconds = v.UnixNano()
	}
	if Number(c, &nanoseconds); c.Reading && nanoseconds != 0 {
		*v = time.Unix(0, nanoseconds).UTC()
	}
}

func (c *Coder) Hash(v *[16]byte) {
	if c.Reading {
		copy(v[:], c.In.Bytes(len(v)))
	} else {
		c.out = append(c.out, v[:]...)
	}
}

func (c *Coder) Set(v **roaring64.Bitmap) {
	if *v == nil {
		*v = new(roaring64.Bitmap)
	}
	var stored string
	if !c.Reading && !(*v).IsEmpty() {
		bytes, _ := (*v).ToBytes() // writing to memory cannot fail
		stored = string(bytes)
	}
	if Text(c, &stored); c.Reading && stored != "" {
		c.In.Require((*v).UnmarshalBinary([]byte(stored)) == nil)
	}
}
