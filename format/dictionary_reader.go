package format

import (
	"bytes"
	"weak"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/wire"
)

// storedDictionary is the sorted text that a chunk's codes refer to. The chunk's lock guards its entries.
type storedDictionary struct {
	extent extent
	length int

	kept *vector.Vector // nil until the cache is charged for it
	// lent lets the read buffers that are on one chunk share its entries, without keeping them alive.
	lent    weak.Pointer[vector.Vector]
	ordered bool // the order was checked, and the checksum vouches for it from then on
}

// smallDictionary is the most bytes that are kept with a directory whether or not any page is.
const smallDictionary = 4 << 10

func (d *storedDictionary) bytes() int { return int(d.extent.plain) + 8*d.length }

// WholeDictionary returns the dictionary if it has every value of the chunk, or else nil.
func (c *ChunkReader) WholeDictionary() (*vector.Vector, error) {
	if c.codedPages < len(c.pages) {
		return nil, nil
	}
	s := spareScratch.Get()
	defer spareScratch.Put(s)
	return c.lendDictionary(s)
}

func (c *ChunkReader) lendDictionary(s *Scratch) (entries *vector.Vector, err error) {
	c.loading.Lock()
	defer c.loading.Unlock()
	d := &c.dictionary
	if d.kept != nil || d.bytes() <= smallDictionary {
		err = c.keepDictionary(s)
		return d.kept, err
	}
	if entries, err = c.readDictionary(s); err == nil {
		d.lent = weak.Make(entries)
	}
	return entries, err
}

// keepDictionary needs the chunk's lock.
func (c *ChunkReader) keepDictionary(s *Scratch) (err error) {
	if d := &c.dictionary; d.kept == nil && d.length > 0 {
		if d.kept, err = c.readDictionary(s); err == nil {
			c.grow(d.bytes())
		}
	}
	return err
}

func (c *ChunkReader) readDictionary(s *Scratch) (*vector.Vector, error) {
	d := &c.dictionary
	if entries := d.lent.Value(); entries != nil {
		return entries, nil
	}
	stored := new([]byte)
	if d.extent.codec != Uncompressed {
		stored = readBuffers.Get()
		defer readBuffers.Put(stored)
	}
	*stored = resizePadded(*stored, int(d.extent.end-d.extent.start))
	if err := c.file.read(*stored, c.offset+int64(d.extent.start)); err != nil {
		return nil, err
	}
	plain, err := c.unpack(d.extent, *stored, new([]byte))
	if err != nil {
		return nil, err
	}
	r, entries := wire.NewReader(plain), new(vector.Vector)
	text := parseText(&r, d.length, nil, nil, s)
	if !r.Done() {
		return nil, c.damaged(d.extent, "is a malformed dictionary")
	}
	entries.Reset(types.Of(types.String), d.length)
	text.read(entries, nil, s)
	entries.Seal()
	for i := 1; i < d.length && !d.ordered; i++ {
		if bytes.Compare(entries.Bytes(i-1), entries.Bytes(i)) >= 0 {
			return nil, c.damaged(d.extent, "is a dictionary out of order")
		}
	}
	d.ordered = true
	return entries, nil
}
