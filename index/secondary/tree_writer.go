package secondary

import (
	"context"
	"encoding/binary"

	"example.com/tablefs/internal/wire"
)

// nodeBytes is the size at which a node is closed. A node is searched from its
// start, so it is kept well below a block.
const nodeBytes = 1024

// child locates a node, and counts the rows below it.
type child struct{ offset, size, rows int }

func (c child) appendTo(dst []byte) []byte {
	return wire.AppendCount(wire.AppendCount(wire.AppendCount(dst, c.offset), c.size), c.rows)
}

// treeWriter takes entries in order and writes each node as it fills, so it
// holds one node for each level.
type treeWriter struct {
	out    *blockWriter
	levels []*openNode // from the leaves up
}

type openNode struct {
	data        []byte
	first, last []byte // keys
	rows        int
	lastRow     int64
}

func buildTree(ctx context.Context, out *blockWriter, s *source) ([]byte, error) {
	w := &treeWriter{out: out, levels: []*openNode{{}}}
	err := s.sortEntries(ctx, func(sorted *entries) error {
		for i, row := range sorted.rows {
			leaf := w.addKey(0, sorted.keys[sorted.ends[i]:sorted.ends[i+1]])
			leaf.data = binary.AppendVarint(leaf.data, row-leaf.lastRow)
			leaf.rows, leaf.lastRow = leaf.rows+1, row
		}
		return out.err
	})
	if err != nil {
		return nil, err
	}
	return w.finish(), nil
}

// addKey starts an entry at a level, with what its key does not share with the one before.
func (w *treeWriter) addKey(level int, key []byte) *openNode {
	if level == len(w.levels) {
		w.levels = append(w.levels, new(openNode))
	}
	n := w.levels[level]
	if len(n.data) >= nodeBytes {
		w.close(level)
	}
	if len(n.data) == 0 {
		n.first = append(n.first[:0], key...)
	}
	shared := 0
	for shared < min(len(key), len(n.last)) && key[shared] == n.last[shared] {
		shared++
	}
	n.data = wire.AppendSized(wire.AppendCount(n.data, shared), key[shared:])
	n.last = append(n.last[:shared], key[shared:]...)
	return n
}

func (w *treeWriter) write(n *openNode) child {
	written := child{int(w.out.offset()), len(n.data), n.rows}
	w.out.write(n.data)
	*n = openNode{data: n.data[:0], first: n.first, last: n.last[:0]}
	return written
}

func (w *treeWriter) close(level int) {
	n := w.levels[level]
	written := w.write(n)
	parent := w.addKey(level+1, n.first)
	parent.data, parent.rows = written.appendTo(parent.data), parent.rows+written.rows
}

// finish returns the fields that parseTree reads.
func (w *treeWriter) finish() []byte {
	level := 0
	for ; level < len(w.levels)-1; level++ {
		w.close(level)
	}
	return w.write(w.levels[level]).appendTo(wire.AppendCount(nil, level))
}
