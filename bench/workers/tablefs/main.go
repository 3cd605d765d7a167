// Tablefs is the benchmark's user of the Go API. It opens the store named by
// its argument, and runs statements as package protocol describes.
package main

import (
	"context"
	"errors"
	"log"
	"os"
	"path/filepath"

	"example.com/tablefs/bench/workers/protocol"
	"example.com/tablefs/table"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: tablefs STORE")
	}
	store, err := table.Open(os.Args[1], table.Options{Create: true})
	if err != nil {
		log.Fatal(err)
	}
	err = protocol.Serve(func(statement string) error { return execute(context.Background(), store, statement) })
	if err := errors.Join(err, store.Close()); err != nil {
		log.Fatal(err)
	}
}

func execute(ctx context.Context, store *table.Store, statement string) error {
	if path, name, found := protocol.Cut(statement, protocol.Load); found {
		return load(ctx, store, name, path)
	}
	if path, name, found := protocol.Cut(statement, protocol.Publish); found {
		return publish(ctx, store, name, path)
	}
	for directive, write := range map[string]func(context.Context, *table.Query, string) error{protocol.Rows: tally, protocol.CSV: writeCSV} {
		if path, sql, found := protocol.Cut(statement, directive); found {
			q, err := store.Query(ctx, sql)
			if err != nil {
				return err
			}
			defer q.Close()
			return write(ctx, q, path)
		}
	}
	return store.Execute(ctx, statement)
}

func load(ctx context.Context, store *table.Store, name, path string) error {
	t, err := store.CreateTable(name)
	if err != nil {
		return err
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	_, err = t.Load(ctx, filepath.Base(path), file, table.LoadOptions{})
	return errors.Join(err, file.Close())
}

func publish(ctx context.Context, store *table.Store, name, path string) error {
	t, err := store.Table(name)
	if err != nil {
		return err
	}
	_, err = t.Publish(ctx, path, table.PublishOptions{})
	return err
}

func tally(ctx context.Context, q *table.Query, path string) error {
	var total protocol.Tally
	for row, err := range table.Rows[protocol.Lineitem](ctx, q) {
		if err != nil {
			return err
		}
		total.Add(&row)
	}
	return total.Save(path)
}

func writeCSV(ctx context.Context, q *table.Query, path string) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	_, err = q.WriteCSV(ctx, file)
	return errors.Join(err, file.Close())
}
