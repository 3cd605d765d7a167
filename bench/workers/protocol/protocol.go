// Package protocol is what the benchmark's Go workers share.
package protocol

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"strings"
	"time"
)

// A statement is SQL, unless its first line is one of these and then a path.
const (
	Rows    = "-- tally the rows to " // the rest is a SELECT of every column of lineitem
	CSV     = "-- write CSV to "      // the rest is a SELECT
	Load    = "-- load "              // the rest names a new table
	Publish = "-- publish to "        // the rest names a table
)

// Meanwhile separates scripts that run at the same time, each on a connection of its own.
const Meanwhile = "\n-- meanwhile\n"

// Cut splits a statement that starts with the given directive.
func Cut(statement, directive string) (path, rest string, found bool) {
	statement, found = strings.CutPrefix(statement, directive)
	path, rest, _ = strings.Cut(statement, "\n")
	return path, rest, found
}

type reply struct {
	Seconds float64 `json:"seconds"`
	Error   string  `json:"error,omitempty"`
}

// Serve answers each line of standard input, a statement as a JSON string, with a line giving the time taken or the error.
func Serve(execute func(statement string) error) error {
	requests, replies := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	for {
		var statement string
		if err := requests.Decode(&statement); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		start := time.Now()
		err := execute(statement)
		r := reply{Seconds: time.Since(start).Seconds()}
		if err != nil {
			r.Error = err.Error()
		}
		if err := replies.Encode(r); err != nil {
			return err
		}
	}
}
