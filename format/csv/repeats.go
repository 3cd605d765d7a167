package csv

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const byteOrderMark = '\uFEFF'

// trim also drops the byte-order mark that joining two files leaves in the middle.
func trim(cell []byte) []byte {
	return bytes.TrimFunc(cell, func(r rune) bool { return unicode.IsSpace(r) || r == byteOrderMark })
}

func fold(cell []byte) string { return strings.ToLower(string(trim(cell))) }

// repeatedHeaders recognises the header rows when they come again, as they do
// in a paged report or in files that were joined.
type repeatedHeaders struct {
	rows [][]string // folded; the names come first
	// lengths has, for each first byte, a bit for each length (modulo 64) of a name that starts so.
	lengths [256]uint64
}

// newRepeatedHeaders returns a recogniser that knows no row yet. A cell that
// starts with padding always gets a closer look, which also finds blank rows.
func newRepeatedHeaders() (h repeatedHeaders) {
	for _, c := range []byte{' ', '\t', string(byteOrderMark)[0], endOfFile[0]} {
		h.lengths[c] = ^uint64(0)
	}
	return h
}

func (h *repeatedHeaders) add(cells [][]byte) {
	row := make([]string, len(cells))
	for i, cell := range cells {
		row[i] = fold(cell)
		for _, spelling := range []string{string(cell), row[i], strings.ToUpper(row[i])} {
			if spelling != "" {
				h.lengths[spelling[0]] |= 1 << (len(spelling) % 64)
			}
		}
	}
	h.rows = append(h.rows, row)
}

func (h *repeatedHeaders) mayBeName(cell []byte) bool {
	return h.lengths[cell[0]]>>(uint(len(cell))%64)&1 != 0
}

type repetition uint8

const (
	notRepeated repetition = iota
	sameOrder
	otherOrder
)

func (h *repeatedHeaders) match(r *records, rec *record) repetition {
	if len(h.rows) == 0 || rec.fields < len(h.rows[0]) {
		return notRepeated
	}
	for field := range rec.fields {
		if start, end, _ := r.content(rec, field); start < end && !h.mayBeName(r.block.text[start:end]) {
			return notRepeated
		}
	}
	cells := make([]string, rec.fields)
	for field := range cells {
		cells[field] = foldJoined(r.value(rec, field), r.Quote)
	}
	for len(cells) > len(h.rows[0]) && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return h.compare(cells)
}

// foldJoined is fold for a cell whose quotes a byte-order mark may have turned into text.
func foldJoined(cell []byte, quote byte) string {
	if first, size := utf8.DecodeRune(cell); first == byteOrderMark {
		cell = bytes.Trim(cell[size:], string(quote))
	}
	return fold(cell)
}

func (h *repeatedHeaders) compare(cells []string) repetition {
	for _, row := range h.rows {
		if slices.Equal(row, cells) {
			return sameOrder
		}
	}
	// Single letters and blanks are as likely to be values that happen to equal the names.
	slices.Sort(cells)
	if cells[0] != "" && slices.ContainsFunc(cells, func(cell string) bool { return len(cell) > 1 }) &&
		slices.Equal(cells, slices.Sorted(slices.Values(h.rows[0]))) {
		return otherOrder
	}
	return notRepeated
}
