package loader

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/tablefs/format/csv"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/loader/infer"
)

// BadRecords says what becomes of a record that is malformed or does not fit the table.
type BadRecords uint8

const (
	Fail     BadRecords = iota // refuse the file
	Redirect                   // set the row aside
	Ignore                     // leave the row out
	Force                      // make a bad cell null, and set aside a row which that does not mend
)

var badRecordsNames = []string{Fail: "fail", Redirect: "redirect", Ignore: "ignore", Force: "force"}

func (b *BadRecords) set(value string) error {
	chosen := slices.Index(badRecordsNames, strings.ToLower(value))
	if chosen < 0 {
		return fault.Invalid.Errorf("bad_records cannot be %q; give fail, redirect, ignore or force", value)
	}
	*b = BadRecords(chosen)
	return nil
}

// maxSieves bounds the readings of a file. A second sieve is needed only when
// the rows that the first took out had widened a column for other rows.
const maxSieves = 8

// lessons is what earlier attempts at a file have taught the next.
type lessons struct {
	thorough bool // see errMoreColumns
	review   bool // see csv.ErrNeedsReview
	// sieves holds the readings under which some cell was bad. Such cells are kept
	// from the next attempt's evidence, so that their rows bear on no type.
	sieves [][]infer.Reading
	keys   *keySieve // nil unless some rows have bad keys
}

// learn reports whether another attempt can get past the error that ended one.
func (ls *lessons) learn(err error, policy BadRecords) bool {
	if errors.Is(err, errMoreColumns) && !ls.thorough {
		ls.thorough = true
		return true
	}
	if errors.Is(err, csv.ErrNeedsReview) && !ls.review {
		ls.review = true
		return true
	}
	if found, is := errors.AsType[*keyMisfit](err); is {
		ls.keys = &found.keySieve
		return true
	}
	cell, is := errors.AsType[*misfit](err)
	if !is || policy == Fail || len(ls.sieves) == maxSieves {
		return false
	}
	ls.sieves = append(ls.sieves, cell.readings)
	return true
}

// misfit is a cell that its column's final reading does not take.
type misfit struct {
	error
	readings []infer.Reading
	remedy   string // how the table could take the cell, if it is right
}

func (m *misfit) Unwrap() error { return m.error }

// withAdvice names the property that would have let the rest of a file load.
func withAdvice(err error, options *Options) error {
	cell, isMisfit := errors.AsType[*misfit](err)
	switch {
	case options.BadRecords != Fail, options.Layout.Bare != nil: // a stream ignores the property
	case isMisfit:
		return fmt.Errorf("%w; fix the row or set bad_records%s", err, cell.remedy)
	case csv.BadRecord(err) != nil:
		return fmt.Errorf("%w; to load the other rows, set bad_records", err)
	}
	return err
}
