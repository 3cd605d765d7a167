package segment

import (
	"encoding/binary"
	"time"

	"example.com/tablefs/internal/wire"
	"example.com/tablefs/segment/journal"
)

// coder writes or reads a record. Each stored type lists its fields once, in a
// code method that serves both directions. Numbers are varints, and text and
// lists start with their length. Unlike JSON, this keeps a file name that is not
// UTF-8.
type coder struct {
	reading bool
	in      wire.Reader
	out     []byte
}

func encode(code func(*coder)) []byte {
	var c coder
	code(&c)
	return c.out
}

// decode reads data that came from the file at path.
func decode(path string, data []byte, code func(*coder)) error {
	c := coder{reading: true, in: wire.NewReader(data)}
	code(&c)
	if !c.in.Done() {
		return journal.Damaged(path, "a record cannot be decoded")
	}
	return nil
}

func number[T ~int | ~int64 | ~uint8 | ~uint32 | ~uint64](c *coder, v *T) {
	if c.reading {
		*v = T(c.in.Uvarint())
	} else {
		c.out = binary.AppendUvarint(c.out, uint64(*v))
	}
}

func text[T ~string](c *coder, v *T) {
	if c.reading {
		*v = T(c.in.Sized())
	} else {
		c.out = wire.AppendSized(c.out, string(*v))
	}
}

func list[T any](c *coder, v *[]T, code func(*T, *coder)) {
	if c.reading {
		*v = make([]T, c.in.Count(c.in.Len())) // each element takes at least a byte
	} else {
		c.out = wire.AppendCount(c.out, len(*v))
	}
	for i := range *v {
		code(&(*v)[i], c)
	}
}

// pointers codes a list of values that are shared, and so held by pointer.
func pointers[T any](c *coder, v *[]*T, code func(*T, *coder)) {
	list(c, v, func(p **T, c *coder) {
		if c.reading {
			*p = new(T)
		}
		code(*p, c)
	})
}

func optional[T any](c *coder, v **T, code func(*T, *coder)) {
	present := *v != nil
	if c.flag(&present); !present {
		return
	}
	if c.reading {
		*v = new(T)
	}
	code(*v, c)
}

func (c *coder) flag(v *bool) {
	var n uint8
	if *v {
		n = 1
	}
	if number(c, &n); c.reading {
		*v = n != 0
	}
}

func (c *coder) time(v *time.Time) {
	var nanoseconds int64
	if !v.IsZero() {
		nanoseconds = v.UnixNano()
	}
	if number(c, &nanoseconds); c.reading && nanoseconds != 0 {
		*v = time.Unix(0, nanoseconds).UTC()
	}
}

func (c *coder) hash(v *[16]byte) {
	if c.reading {
		copy(v[:], c.in.Bytes(len(v)))
	} else {
		c.out = append(c.out, v[:]...)
	}
}
