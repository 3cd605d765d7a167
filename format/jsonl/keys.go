package jsonl

import (
	"cmp"
	"errors"
	"fmt"

	"example.com/tablefs/format/csv"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/limits"
)

// keys are the columns of a file. They do not change once it is open.
type keys struct {
	names   []string
	columns map[string]int
}

// find returns a key's column, trying the likely one first.
func (k *keys) find(key []byte, likely int) (column int, found bool) {
	if likely < len(k.names) && k.names[likely] == string(key) {
		return likely, true
	}
	column, found = k.columns[string(key)]
	return column, found
}

// learn adds the keys of the line at which a scanner returned ErrNewKey, and takes it back to that line.
func (k *keys) learn(s *Scanner) error {
	line := s.line - 1
	for _, m := range s.members {
		key := s.data[m.key.Start:m.key.End]
		switch _, found := k.columns[string(key)]; {
		case found:
			continue
		case len(key) > limits.NameBytes:
			return tooLarge(line, "a key is longer than the limit of %d bytes; shorten it", limits.NameBytes)
		case len(k.names) == limits.Columns:
			return tooLarge(line, "the file has more than the limit of %d different keys; move those that vary into a nested object", limits.Columns)
		}
		k.columns[string(key)], k.names = len(k.names), append(k.names, string(key))
	}
	s.at, s.line = s.lineStart, line
	return nil
}

// findKeys reads the first block, or the whole file under AllKeys or if that block has no keys, and returns the last.
// A bad line gives no keys, and is left for the reading proper unless there would be none.
func (r *Reader) findKeys() (*Block, error) {
	const pageRows = 16
	var block Block
	var s Scanner
	var keyless error
	for !r.done && (r.options.AllKeys || len(r.keys.names) == 0 || block.Offset > 0) {
		if r.NextBytes() > 2*sampleBytes && r.options.LongRows != nil {
			if err := r.options.LongRows(); err != nil {
				return nil, err
			}
		}
		if err := r.Next(&block); err != nil {
			return nil, err
		}
		for s.Reset(&block); s.at < block.Length; {
			rows, err := s.NextPage(pageRows)
			if errors.Is(err, ErrNewKey) {
				if err := r.keys.learn(&s); err != nil {
					return nil, err
				}
			} else if err != nil {
				keyless = cmp.Or(keyless, err)
			} else if rows > 0 && keyless == nil {
				keyless = badLine(s.Line(0), "the objects have no keys, so there are no columns; check how the file was made")
			}
		}
		if keyless != nil && len(r.keys.names) == 0 && r.Text.Offset() >= sampleBytes/2 {
			break // this is not JSON Lines, and the rest need not be waited for
		}
	}
	if len(r.keys.names) == 0 {
		return &block, keyless
	}
	return &block, nil
}

func badLine(line int64, format string, args ...any) *csv.Error {
	return &csv.Error{Kind: fault.BadData, Line: line, Cause: fmt.Sprintf(format, args...)}
}

func tooLarge(line int64, format string, args ...any) *csv.Error {
	err := badLine(line, format, args...)
	err.Kind = fault.TooLarge
	return err
}
