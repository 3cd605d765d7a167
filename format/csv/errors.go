package csv

import (
	"errors"
	"fmt"

	"example.com/tablefs/internal/fault"
)

// Error is a fault in a file's content. Its text reads on from the file's name.
type Error struct {
	Kind   fault.Kind // BadData or TooLarge
	Line   int64
	Column int    // from 1; 0 if the fault is not in one field
	Name   string // of the column, if it has one
	Cause  string // what is wrong, and what to do about it
	// Record is set if the fault is confined to one record, which can be left out.
	Record Span
}

// BadRecord returns the error if it is confined to one record, or else nil.
func BadRecord(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok && e.Record != (Span{}) {
		return e
	}
	return nil
}

func (e *Error) Error() string {
	switch {
	case e.Name != "":
		return fmt.Sprintf("line %d, column %q: %s", e.Line, e.Name, e.Cause)
	case e.Column > 0:
		return fmt.Sprintf("line %d, column %d: %s", e.Line, e.Column, e.Cause)
	}
	return fmt.Sprintf("line %d: %s", e.Line, e.Cause)
}

func (e *Error) Unwrap() error { return e.Kind }

func badLine(line int64, format string, args ...any) *Error {
	return &Error{Kind: fault.BadData, Line: line, Cause: fmt.Sprintf(format, args...)}
}

func (e *Error) tooLarge() *Error {
	e.Kind = fault.TooLarge
	return e
}

// ErrUnnamedColumn says that what was taken for a trailing separator is a column
// with no name and few values. Read the file again with Hints.KeepUnnamed.
var ErrUnnamedColumn = errors.New("a column without a name holds a value")

// ErrChanged says that a second reading of a file did not find what the first did.
var ErrChanged = fault.BadData.Errorf("the file changed while it was being read; load it again")

// count writes a number with its noun.
func count[N int | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
