// This program is built in a module of its own, where nothing under internal/ can be named.
package main

import (
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"slices"

	"example.com/tablefs/format"
	"example.com/tablefs/table"
)

type sale struct {
	City   string
	Amount float64
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func main() {
	ctx := context.Background()
	store := must(table.Open("store", table.Options{Create: true, Memory: 256 << 20}))
	check(store.Execute(ctx, "CREATE TABLE sales (city STRING, amount DECIMAL(9,2))"))
	sales := must(store.Table("sales"))
	check(table.Insert(ctx, sales, []sale{{"L'Aquila", 120.5}, {"Oslo", 8}}))
	options := table.LoadOptions{With: map[string]string{"delimiter": "|"}}
	fmt.Println(must(sales.Load(ctx, "more.csv.gz", compressed("city|amount\nLima|300\n"), options)).Rows)
	check(store.Execute(ctx, "UPDATE sales SET amount = amount + ? WHERE city = ?", 1, "Lima"))

	_, err := store.Table("missing")
	fmt.Println(errors.Is(err, table.ErrNotFound), errors.Is(table.Insert(ctx, sales, []sale{{"Bern", 0.001}}), table.ErrBadData))

	q := must(sales.Select(ctx, []string{"amount", "city"}, "amount > ?", 100))
	must(q.WriteCSV(ctx, os.Stdout))
	var large []sale
	for row, err := range table.Rows[sale](ctx, q) {
		large = append(large, must(row, err))
	}
	q.Close()
	check(store.Close())

	file := must(os.Create("large.tfs"))
	check(format.WriteRows(file, nil, slices.Values(large)))
	for row, err := range format.ReadRows[sale](must(format.OpenReader(file.Name(), file, must(file.Stat()).Size()))) {
		fmt.Println(must(row, err))
	}
	check(file.Close())
}

func compressed(text string) io.Reader {
	r, w := io.Pipe()
	go func() {
		z := gzip.NewWriter(w)
		_, err := io.WriteString(z, text)
		w.CloseWithError(errors.Join(err, z.Close()))
	}()
	return r
}
