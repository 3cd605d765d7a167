package main

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"strconv"
	"time"
)

// A record is one row of a file, by column name.
type record map[string]string

// number is zero for a null.
func (r record) number(column string) float64 {
	value, _ := strconv.ParseFloat(r[column], 64)
	return value
}

// time is zero for a null.
func (r record) time(column, layout string) time.Time {
	value, _ := time.Parse(layout, r[column])
	return value
}

// A sampler chooses the constants of queries. A query built around a row of the data finds at least that row.
// One without a file gives empty rows, which is enough to learn the workloads' names.
type sampler struct {
	*rand.Rand
	file   *io.SectionReader
	header []string
	err    error // the first
}

// drawFrom returns the workloads that a data set asks about the rows of a CSV, none of whose values holds a line end.
func (d dataset) drawFrom(path string, random *rand.Rand) (_ []workload, err error) {
	size, err := fileBytes(path)
	if err != nil {
		return nil, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	s := &sampler{Rand: random, file: io.NewSectionReader(file, 0, size)}
	if s.header, err = csv.NewReader(s.file).Read(); err != nil {
		return nil, fmt.Errorf("cannot read the header of %s: %w", path, err)
	}
	workloads := d.draw(s)
	if s.err != nil {
		return nil, fmt.Errorf("cannot draw queries from %s: %w", path, s.err)
	}
	return workloads, nil
}

func (s *sampler) anyRow() record { return s.rowWhere(func(record) bool { return true }) }

// rowWith returns a row in which none of these columns is null.
func (s *sampler) rowWith(columns ...string) record {
	return s.rowWhere(func(r record) bool {
		for _, column := range columns {
			if r[column] == "" {
				return false
			}
		}
		return true
	})
}

func (s *sampler) rowWhere(suits func(record) bool) record {
	const attempts = 100_000
	if s.file == nil || s.err != nil {
		return nil
	}
	for range attempts {
		r, err := s.rowAfter(s.Int64N(s.file.Size()))
		if err == nil && suits(r) {
			return r
		} else if err != nil && !errors.Is(err, io.EOF) {
			s.err = err
			return nil
		}
	}
	s.err = fmt.Errorf("none of %d rows suits one of them", attempts)
	return nil
}

func (s *sampler) rowAfter(offset int64) (record, error) {
	text := bufio.NewReader(io.NewSectionReader(s.file, offset, s.file.Size()-offset))
	if _, err := text.ReadString('\n'); err != nil {
		return nil, err
	}
	rows := csv.NewReader(text)
	rows.FieldsPerRecord = len(s.header)
	values, err := rows.Read()
	if err != nil {
		return nil, err
	}
	r := record{}
	for i, value := range values {
		r[s.header[i]] = value
	}
	return r, nil
}

// window returns the ends of a run of so many integers, within lowest and highest, that holds value.
func (s *sampler) window(value, length, lowest, highest int) (from, to int) {
	from = max(lowest, min(value-s.IntN(length), highest-length+1))
	return from, from + length - 1
}
