package fault

import (
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"unicode/utf8"
)

// Kind is a class of error. Test for one with errors.Is(err, fault.Invalid).
type Kind string

const (
	Invalid   Kind = "invalid request" // a step, statement, name or option
	BadData   Kind = "bad data"        // the content of a user's file
	NotFound  Kind = "not found"
	Exists    Kind = "already exists"
	NotEmpty  Kind = "not empty"
	Denied    Kind = "not permitted"
	ReadOnly  Kind = "read-only"
	TooLarge  Kind = "past a limit"
	Busy      Kind = "busy"
	OverQuota Kind = "over quota" // a table's, or that of scratch space
	Killed    Kind = "killed"
	TimedOut  Kind = "timed out"
	Damaged   Kind = "damaged" // stored bytes are not what was written
	Internal  Kind = "internal error"
)

func (k Kind) Error() string { return string(k) }

// Errorf formats like fmt.Errorf and gives the error this kind.
func (k Kind) Errorf(format string, args ...any) error {
	return k.Wrap(fmt.Errorf(format, args...))
}

// Wrap gives err this kind and keeps its text. It returns nil for nil.
func (k Kind) Wrap(err error) error {
	if err == nil {
		return nil
	}
	return &kinded{k, err}
}

// KindOf returns the outermost kind of err, or "" if it has none.
func KindOf(err error) Kind {
	var kind Kind
	errors.As(err, &kind)
	return kind
}

type kinded struct {
	kind Kind
	err  error
}

func (e *kinded) Error() string   { return e.err.Error() }
func (e *kinded) Unwrap() []error { return []error{e.kind, e.err} }

// Recover, when deferred, turns a panic into an Internal error in *err, so that
// a bug fails one operation instead of the mount.
func Recover(err *error) {
	if cause := recover(); cause != nil {
		slog.Error("recovered from a panic", "cause", cause, "stack", string(debug.Stack()))
		*err = Internal.Errorf("internal error, please report it: %v", cause)
	}
}

// kinds is in the order of Codes.
var kinds = [...]Kind{Invalid, BadData, NotFound, Exists, NotEmpty, Denied, ReadOnly, TooLarge, Busy, OverQuota, Killed, TimedOut, Damaged, Internal}

// Codes lists every result of Code.
var Codes = [...]string{
	"invalid", "bad_data", "not_found", "exists", "not_empty", "denied", "read_only", "too_large", "busy",
	"over_quota", "killed", "timed_out", "damaged", "internal", "no_space", "other",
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

// OneLine escapes every unprintable character of a message, so that users' text
// inside it can neither forge a line of a log nor steer a terminal.
func OneLine(message string) string {
	var line strings.Builder
	for len(message) > 0 {
		r, size := utf8.DecodeRuneInString(message)
		character := message[:size]
		if !strconv.IsGraphic(r) || r == utf8.RuneError && size == 1 {
			character = strings.Trim(strconv.Quote(character), `"`)
		}
		line.WriteString(character)
		message = message[size:]
	}
	return line.String()
}
