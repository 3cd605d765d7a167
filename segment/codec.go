package segment

import (
	"encoding/binary"
	"time"

	"example.com/tablefs/segment/journal"
)

// coder writes or reads a record. Each stored type lists its fields once, in a
// code method that serves both directions. Numbers are varints, and text and
// lists start with their length. Unlike JSON, this keeps a file name that is not
// UTF-8.
type coder struct {
	data    []byte
	reading bool
	failed  bool
}

func encode(code func(*coder)) []byte {
	var c coder
	code(&c)
	return c.data
}

// decode reads data that came from the file at path.
func decode(path string, data []byte, code func(*coder)) error {
	c := coder{data: data, reading: true}
	code(&c)
	if c.failed || len(c.data) > 0 {
		return journal.Damaged(path, "a record cannot be decoded")
	}
	return nil
}

func (c *coder) fail() { c.failed, c.data = true, nil }

func number[T ~int | ~int64 | ~uint8 | ~uint32 | ~uint64](c *coder, v *T) {
	if !c.reading {
		c.data = binary.AppendUvarint(c.data, uint64(*v))
		return
	}
	value, n := binary.Uvarint(c.data)
	if n <= 0 {
		c.fail()
		return
	}
	*v, c.data = T(value), c.data[n:]
}

// length codes the size of something that takes at least a byte per element.
func (c *coder) length(n int) int {
	number(c, &n)
	if c.reading && (n < 0 || n > len(c.data)) {
		c.fail()
		return 0
	}
	return n
}

func text[T ~string](c *coder, v *T) {
	n := c.length(len(*v))
	if c.reading {
		*v, c.data = T(c.data[:n]), c.data[n:]
	} else {
		c.data = append(c.data, *v...)
	}
}

func list[T any](c *coder, v *[]T, code func(*T, *coder)) {
	if n := c.length(len(*v)); c.reading {
		*v = make([]T, n)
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
	switch {
	case !c.reading:
		c.data = append(c.data, v[:]...)
	case len(c.data) < len(v):
		c.fail()
	default:
		c.data = c.data[copy(v[:], c.data):]
	}
}
