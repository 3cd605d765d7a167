// Duckdb is the benchmark's DuckDB worker. It opens the database file named by
// its argument, or one in memory if that is empty, and answers each line of its
// input, SQL as a JSON string, with a line giving the time taken or the error.
package main

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"sync"
	"time"

	_ "github.com/duckdb/duckdb-go/v2"
)

type reply struct {
	Seconds float64 `json:"seconds"`
	Error   string  `json:"error,omitempty"`
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: duckdb DATABASE")
	}
	db, err := sql.Open("duckdb", os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	if err := errors.Join(serve(db), db.Close()); err != nil {
		log.Fatal(err)
	}
}

func serve(db *sql.DB) error {
	requests, replies := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	for {
		var statement string
		if err := requests.Decode(&statement); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		start := time.Now()
		err := execute(db, statement)
		r := reply{Seconds: time.Since(start).Seconds()}
		if err != nil {
			r.Error = err.Error()
		}
		if err := replies.Encode(r); err != nil {
			return err
		}
	}
}

// execute runs a statement once or, if it starts with "-- 8 writers, 800 times", that often on so many connections.
func execute(db *sql.DB, statement string) error {
	writers, times := 1, 1
	_, _ = fmt.Sscanf(statement, "-- %d writers, %d times", &writers, &times)
	db.SetMaxIdleConns(writers)
	failures := make([]error, writers)
	var all sync.WaitGroup
	for writer := range writers {
		all.Go(func() {
			for i := writer; i < times && failures[writer] == nil; i += writers {
				_, failures[writer] = db.Exec(statement)
			}
		})
	}
	all.Wait()
	return errors.Join(failures...)
}
