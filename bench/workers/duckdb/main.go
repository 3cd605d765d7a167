// Duckdb is the benchmark's DuckDB worker. It opens the database file named by
// its argument, or one in memory if that is empty, and runs statements as
// package protocol describes.
package main

import (
	"database/sql"
	"errors"
	"fmt"
	"log"
	"os"
	"strings"
	"sync"

	_ "github.com/duckdb/duckdb-go/v2"

	"example.com/tablefs/bench/workers/protocol"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: duckdb DATABASE")
	}
	db, err := sql.Open("duckdb", os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	err = protocol.Serve(func(statement string) error { return execute(db, statement) })
	if err := errors.Join(err, db.Close()); err != nil {
		log.Fatal(err)
	}
}

// execute runs a statement once or, if it starts with "-- 8 writers, 800 times", that often on so many connections.
func execute(db *sql.DB, statement string) error {
	if path, query, found := protocol.Cut(statement, protocol.Rows); found {
		return tally(db, query, path)
	}
	scripts := strings.Split(statement, protocol.Meanwhile)
	writers, times := len(scripts), len(scripts)
	_, _ = fmt.Sscanf(statement, "-- %d writers, %d times", &writers, &times)
	db.SetMaxIdleConns(writers)
	failures := make([]error, writers)
	var all sync.WaitGroup
	for writer := range writers {
		all.Go(func() {
			for i := writer; i < times && failures[writer] == nil; i += writers {
				_, failures[writer] = db.Exec(scripts[i%len(scripts)])
			}
		})
	}
	all.Wait()
	return errors.Join(failures...)
}

func tally(db *sql.DB, query, path string) (err error) {
	rows, err := db.Query(query)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, rows.Close()) }()
	var total protocol.Tally
	var l protocol.Lineitem
	for rows.Next() {
		if err := rows.Scan(&l.LOrderKey, &l.LPartKey, &l.LSuppKey, &l.LLineNumber, &l.LQuantity, &l.LExtendedPrice, &l.LDiscount, &l.LTax,
			&l.LReturnFlag, &l.LLineStatus, &l.LShipDate, &l.LCommitDate, &l.LReceiptDate, &l.LShipInstruct, &l.LShipMode, &l.LComment); err != nil {
			return err
		}
		total.Add(&l)
	}
	return errors.Join(rows.Err(), total.Save(path))
}
