package main

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/zeebo/xxh3"
)

// A rowHasher sums the hashes of rows of CSV. A sum ignores order but, unlike xor, notices repeated rows.
// It splits them itself, since answers run to gigabytes and encoding/csv would take most of the benchmark's time.
type rowHasher struct {
	columns int
	doubles bool // numbers are hashed by value
	keyed   bool // the first column is a shifted key
	sums    rowSums
	values  [][]byte
	row     []byte
}

func (h *rowHasher) addRows(text []byte) (err error) {
	for len(text) > 0 {
		if text, err = h.split(text); err != nil {
			return err
		}
		if len(h.values) != h.columns {
			return fmt.Errorf("a row has %d values, and the header %d", len(h.values), h.columns)
		}
		if h.keyed {
			key, err := strconv.ParseInt(string(h.values[0]), 10, 64)
			if err != nil {
				return err
			}
			h.values[0] = strconv.AppendInt(h.values[0][:0], key%keyShift, 10)
			h.sums.Copies += key / keyShift
		}
		hash, padded := h.hash()
		h.sums.Digest += hash
		if padded {
			for i, value := range h.values {
				h.values[i] = bytes.Trim(value, " ")
			}
			hash, _ = h.hash()
		}
		h.sums.TrimmedDigest += hash
		h.sums.Rows++
	}
	return nil
}

// split takes one row's values. Quotes inside them stay doubled, as every engine must write them.
func (h *rowHasher) split(text []byte) (rest []byte, err error) {
	h.values = h.values[:0]
	for at := 0; ; at++ {
		start := at
		if at < len(text) && text[at] == '"' {
			for at < len(text) && text[at] == '"' {
				length := bytes.IndexByte(text[at+1:], '"')
				if length < 0 {
					return nil, errors.New("a quote is not closed")
				}
				at += length + 2
			}
			h.values = append(h.values, text[start+1:at-1])
		} else {
			for at < len(text) && text[at] != ',' && text[at] != '\n' {
				at++
			}
			h.values = append(h.values, text[start:at])
		}
		switch {
		case at == len(text):
			return nil, nil
		case text[at] == '\n':
			return text[at+1:], nil
		case text[at] != ',':
			return nil, errors.New("text follows a closing quote")
		}
	}
}

// hash also says whether any value has spaces around it.
func (h *rowHasher) hash() (hash uint64, padded bool) {
	const endOfValue = 0xff // which is not in UTF-8
	row := h.row[:0]
	for _, value := range h.values {
		if len(value) > 0 {
			padded = padded || value[0] == ' ' || value[len(value)-1] == ' '
			row = h.appendValue(row, value)
		}
		row = append(row, endOfValue)
	}
	h.row = row
	return xxh3.Hash(row), padded
}

func (h *rowHasher) appendValue(row, value []byte) []byte {
	if h.doubles {
		if number, err := strconv.ParseFloat(string(value), 64); err == nil {
			return binary.LittleEndian.AppendUint64(row, math.Float64bits(number))
		}
	}
	if len(value) > 2 && value[len(value)-1] == '0' {
		value = withoutPadding(value)
	}
	return append(row, value...)
}

// withoutPadding drops the zeros that pad a decimal, since engines print 17.00, 17.0 or 17.
func withoutPadding(value []byte) []byte {
	whole, fraction, _ := bytes.Cut(bytes.TrimPrefix(value, []byte("-")), []byte("."))
	if !isDigits(fraction) || !isDigits(whole) {
		return value
	}
	return bytes.TrimSuffix(bytes.TrimRight(value, "0"), []byte("."))
}

func isDigits[T string | []byte](text T) bool {
	for i := range len(text) {
		if text[i] < '0' || text[i] > '9' {
			return false
		}
	}
	return len(text) > 0
}
