package main

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// numbers says how the numbers in two answers are compared.
type numbers int

const (
	decimalNumbers numbers = iota // digit by digit, but for the zeros that pad a fraction
	doubleNumbers                 // as the doubles that they spell
	summedNumbers                 // to ten digits, since engines add doubles in different orders
)

// An answer sums up a CSV result. Two are equal when they have the same header
// and the same rows, in any order, however values are quoted.
type answer struct {
	Header string `json:"header"`
	rowSums
	summed *[][]string // the sorted rows themselves, in place of digests, if numbers need only be close
}

// rowSums can be added up over the parts of an answer.
type rowSums struct {
	Rows   int64  `json:"rows"`
	Digest uint64 `json:"digest,string"`
	// TrimmedDigest also ignores the spaces around each value.
	TrimmedDigest uint64 `json:"trimmed_digest,string"`
	// Copies is the sum of the numbers of the copies that the rows came from; see large.go.
	Copies int64 `json:"copies,omitempty"`
}

func (s *rowSums) add(part rowSums) {
	s.Rows += part.Rows
	s.Digest += part.Digest
	s.TrimmedDigest += part.TrimmedDigest
	s.Copies += part.Copies
}

func (a answer) equals(b answer, ignoreSpaces bool) bool {
	if a.summed != nil && b.summed != nil {
		return a.Header == b.Header && slices.EqualFunc(*a.summed, *b.summed, func(x, y []string) bool { return compareRows(x, y) == 0 })
	}
	if ignoreSpaces {
		b.Digest = a.Digest
	}
	return a == b
}

func (a answer) String() string {
	if a.summed != nil {
		return fmt.Sprintf("%d rows of %s, starting %v", a.Rows, a.Header, (*a.summed)[:min(a.Rows, 4)])
	}
	return fmt.Sprintf("%d rows of %s with digest %016x", a.Rows, a.Header, a.Digest)
}

// A comparison says how to sum up answers.
type comparison struct {
	numbers numbers
	key     string // the column whose values were shifted in each copy of the rows, if there are copies
}

func (c comparison) digestFile(path string) (answer, error) {
	file, err := os.Open(path)
	if err != nil {
		return answer{}, err
	}
	a, err := c.digest(file)
	return a, errors.Join(err, file.Close())
}

func (c comparison) digest(text io.Reader) (answer, error) {
	buffered := bufio.NewReader(text)
	records := csv.NewReader(buffered) // which reads no further than it must
	header, err := records.Read()
	if err != nil {
		return answer{}, fmt.Errorf("cannot read the answer's header: %w", err)
	}
	a := answer{Header: strings.Join(header, ",")}
	if c.numbers == summedNumbers {
		var rows [][]string
		rows, err = records.ReadAll()
		slices.SortFunc(rows, compareRows)
		a.Rows, a.summed = int64(len(rows)), &rows
	} else {
		a.rowSums, err = hashInParallel(buffered, rowHasher{columns: len(header), doubles: c.numbers == doubleNumbers, keyed: header[0] == c.key})
	}
	if err != nil {
		return a, fmt.Errorf("cannot read the answer: %w", err)
	}
	return a, nil
}

func compareRows(a, b []string) int {
	return slices.CompareFunc(a, b, func(a, b string) int {
		x, xErr := strconv.ParseFloat(a, 64)
		y, yErr := strconv.ParseFloat(b, 64)
		switch {
		case xErr != nil || yErr != nil:
			return strings.Compare(a, b)
		case math.Abs(x-y) <= 1e-10*math.Abs(x):
			return 0
		case x < y:
			return -1
		default:
			return 1
		}
	})
}

// hashInParallel has each core take the next megabyte of whole rows in turn.
func hashInParallel(text *bufio.Reader, template rowHasher) (total rowSums, err error) {
	var turn sync.Mutex
	cores := runtime.NumCPU()
	err = inParallel(cores, cores, func(int, int) error {
		hasher, buffer := template, make([]byte, 1<<20, 2<<20)
		for {
			turn.Lock()
			total.add(hasher.sums)
			rows, err := readRows(text, buffer)
			turn.Unlock()
			if hasher.sums = (rowSums{}); err != nil || len(rows) == 0 {
				return err
			}
			if err := hasher.addRows(rows); err != nil {
				return err
			}
		}
	})
	return total, err
}

// readRows fills the buffer, and goes on to the end of that row.
func readRows(text *bufio.Reader, buffer []byte) ([]byte, error) {
	n, err := io.ReadFull(text, buffer)
	rows := buffer[:n]
	for inRow := true; err == nil && inRow; inRow = bytes.Count(rows, []byte{'"'})%2 == 1 {
		var rest []byte
		rest, err = text.ReadBytes('\n')
		rows = append(rows, rest...)
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = nil
	}
	return rows, err
}
