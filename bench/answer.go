package main

import (
	"bufio"
	"encoding/binary"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"
)

// An answer sums up a CSV result. Two are equal when they have the same header
// and the same rows, in any order, however values are quoted and decimals padded.
type answer struct {
	Header string `json:"header"`
	Rows   int64  `json:"rows"`
	Digest uint64 `json:"digest,string"`
	// TrimmedDigest also ignores the spaces around each value.
	TrimmedDigest uint64 `json:"trimmed_digest,string"`
}

func (a answer) equals(b answer, ignoreSpaces bool) bool {
	if ignoreSpaces {
		b.Digest = a.Digest
	}
	return a == b
}

func (a answer) String() string {
	return fmt.Sprintf("%d rows of %s with digest %016x", a.Rows, a.Header, a.Digest)
}

func digestFile(path string, inexact bool) (answer, error) {
	file, err := os.Open(path)
	if err != nil {
		return answer{}, err
	}
	a, err := digest(bufio.NewReaderSize(file, 1<<20), inexact)
	return a, errors.Join(err, file.Close())
}

func digest(text io.Reader, inexact bool) (answer, error) {
	records := csv.NewReader(text)
	records.ReuseRecord = true
	header, err := records.Read()
	if err != nil {
		return answer{}, fmt.Errorf("cannot read the answer's header: %w", err)
	}
	a := answer{Header: strings.Join(header, ",")}
	var row, trimmed []byte
	for {
		record, err := records.Read()
		if errors.Is(err, io.EOF) {
			return a, nil
		} else if err != nil {
			return a, fmt.Errorf("cannot read the answer: %w", err)
		}
		row, trimmed = row[:0], trimmed[:0]
		for _, field := range record {
			value := normalise(field)
			if number, err := strconv.ParseFloat(value, 64); inexact && err == nil {
				value = strconv.FormatFloat(number, 'g', 10, 64)
			}
			row = appendField(row, value)
			trimmed = appendField(trimmed, strings.Trim(value, " "))
		}
		// A sum ignores order but, unlike xor, notices repeated rows.
		a.Digest += xxh3.Hash(row)
		a.TrimmedDigest += xxh3.Hash(trimmed)
		a.Rows++
	}
}

func appendField(row []byte, value string) []byte {
	return append(binary.AppendUvarint(row, uint64(len(value))), value...)
}

// normalise drops the zeros that pad a decimal, since engines print 17.00, 17.0 or 17.
func normalise(value string) string {
	if !strings.HasSuffix(value, "0") {
		return value
	}
	whole, fraction, _ := strings.Cut(strings.TrimPrefix(value, "-"), ".")
	if !isDigits(whole) || !isDigits(fraction) {
		return value
	}
	return strings.TrimSuffix(strings.TrimRight(value, "0"), ".")
}

func isDigits(s string) bool {
	return s != "" && !strings.ContainsFunc(s, func(r rune) bool { return r < '0' || r > '9' })
}
