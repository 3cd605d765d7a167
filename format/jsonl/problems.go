package jsonl

import (
	"bytes"
	"unicode/utf8"

	"example.com/tablefs/format/csv"
	"example.com/tablefs/internal/limits"
)

// problem is a way in which a line is not a JSON object.
type problem uint8

const (
	none problem = iota
	isArray
	notObject
	tooDeep
	afterObject
	wantKey
	wantColon
	wantValue
	wantComma
	control
	badEscape
	halfPair
)

var causes = [...]string{
	afterObject: "there is more after the object; put each object on a line of its own",
	wantKey:     "a key in double quotes should be here; fix the line",
	wantColon:   "a colon should follow the key; fix the line",
	wantValue:   "this is not a JSON value; write null for no value, and put text in double quotes",
	wantComma:   "a comma or a closing bracket should be here; fix the line",
	control:     `a string holds a control character; write it as an escape, such as \t`,
	badEscape:   `this is not a JSON escape; write a backslash as \\`,
	halfPair:    "this is half of a surrogate pair, and so no character; fix the string",
}

func (s *Scanner) explain(found problem, line int64, start int) *csv.Error {
	switch found {
	case isArray:
		return badLine(line, "this is a JSON array, but JSON Lines has one object on each line; for an array of objects, use jq -c '.[]'")
	case notObject:
		return badLine(line, "%.30q is not a JSON object; JSON Lines has one object on each line", bytes.TrimSpace(s.lineFrom(start)))
	case tooDeep:
		return tooLarge(line, "a value is nested deeper than the limit of %d; store it as a string", limits.JSONDepth)
	}
	rest := bytes.TrimRight(s.lineFrom(s.stopped), "\r\n")
	if len(rest) == 0 {
		return badLine(line, "the line ends before its object does; send the whole file, with each object on one line, as jq -c writes it")
	}
	return badLine(line, "at character %d, %.20q: %s", utf8.RuneCount(s.data[start:s.stopped])+1, rest, causes[found])
}
