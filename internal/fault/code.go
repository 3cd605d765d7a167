package fault

import (
	"errors"
	"slices"
	"syscall"
)

// kinds is in the order of Codes.
var kinds = [...]Kind{Invalid, BadData, NotFound, Exists, NotEmpty, Denied, ReadOnly, TooLarge, Busy, Damaged, Internal}

// Codes lists every result of Code.
var Codes = [...]string{
	"invalid", "bad_data", "not_found", "exists", "not_empty", "denied", "read_only", "too_large", "busy", "damaged", "internal",
	"no_space", "other",
}

// Code is one word for the kind of an error, for logs and metrics.
func Code(err error) string {
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		return "no_space"
	}
	if i := slices.Index(kinds[:], KindOf(err)); i >= 0 {
		return Codes[i]
	}
	return "other"
}

// InRequest reports whether the fault lies in what a user asked or sent. Its text may then quote rows.
func InRequest(err error) bool {
	kind := KindOf(err)
	return kind != "" && kind != Damaged && kind != Internal
}
