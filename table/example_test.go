package table_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"strings"
	"time"

	"example.com/tablefs/table"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// exampleStore opens a temporary store that has a table of sales.
func exampleStore() (store *table.Store, sales *table.Table, remove func()) {
	dir, err := os.MkdirTemp("", "example")
	check(err)
	store, err = table.Open(dir, table.Options{Create: true})
	check(err)
	check(store.Execute(context.Background(), `CREATE TABLE sales (city STRING, amount DECIMAL(9,2));
		INSERT INTO sales VALUES ('Paris', 120.50), ('Oslo', 80), ('Paris', 15)`))
	sales, err = store.Table("sales")
	check(err)
	return store, sales, func() { check(errors.Join(store.Close(), os.RemoveAll(dir))) }
}

func Example() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "example")
	check(err)
	defer func() { check(os.RemoveAll(dir)) }()

	store, err := table.Open(dir, table.Options{Create: true})
	check(err)
	defer func() { check(store.Close()) }()
	check(store.Execute(ctx, "CREATE TABLE sales (day DATE, city STRING, amount DECIMAL(9,2), note STRING)"))
	sales, err := store.Table("sales")
	check(err)

	type Sale struct {
		Day    time.Time
		City   string
		Amount float64
		Note   *string // nil is NULL
	}
	day := time.Date(2026, time.January, 15, 0, 0, 0, 0, time.UTC)
	check(table.Insert(ctx, sales, []Sale{{day, "L'Aquila", 120.50, nil}, {day, "Oslo", 80, new("refund")}}))

	q, err := sales.Select(ctx, []string{"city", "amount"}, "amount > ? AND day = ?", 100, day)
	check(err)
	defer q.Close()
	for row, err := range table.Rows[struct{ City, Amount string }](ctx, q) {
		check(err)
		fmt.Println(row.City, row.Amount)
	}
	// Output: L'Aquila 120.50
}

func ExampleInsertFrom() {
	ctx := context.Background()
	store, _, remove := exampleStore()
	defer remove()

	type Square struct {
		N      int `tablefs:"n"`
		Square int `tablefs:"n squared"`
	}
	squares, err := store.CreateTable("squares") // its first rows give it columns
	check(err)
	check(table.InsertFrom(ctx, squares, func(yield func(Square, error) bool) {
		for n := 0; n < 10_000 && yield(Square{n, n * n}, nil); n++ {
		}
	}))
	schema, err := squares.Schema(ctx)
	check(err)
	for _, column := range schema {
		fmt.Printf("%q %s\n", column.Name, column.Type)
	}
	// Output:
	// "n" BIGINT
	// "n squared" BIGINT
}

func ExampleTable_Load() {
	ctx := context.Background()
	_, sales, remove := exampleStore()
	defer remove()

	load, err := sales.Load(ctx, "feb.jsonl", strings.NewReader(`{"city":"Lima","amount":7.25}`+"\n"), table.LoadOptions{})
	check(err)
	fmt.Println(load.Status, load.Rows)

	_, err = sales.Load(ctx, "mar.csv", strings.NewReader("city,amount\nRome,1\nBern,much\n"), table.LoadOptions{})
	fmt.Println(errors.Is(err, table.ErrBadData))
	// Output:
	// loaded 1
	// true
}

func ExampleStore_Execute() {
	ctx := context.Background()
	store, _, remove := exampleStore()
	defer remove()

	check(store.Execute(ctx, "DELETE FROM sales WHERE city = ?", "Oslo' OR 'a' = 'a")) // no city has that name
	check(store.Execute(ctx, "DELETE FROM sales WHERE amount < ?", 20))

	q, err := store.Query(ctx, "SELECT count(*) FROM sales")
	check(err)
	defer q.Close()
	for count, err := range table.Rows[int](ctx, q) {
		check(err)
		fmt.Println(count)
	}
	// Output: 2
}

func ExampleQuery_WriteCSV() {
	ctx := context.Background()
	store, _, remove := exampleStore()
	defer remove()

	q, err := store.Query(ctx, "SELECT city, sum(amount) AS total FROM sales GROUP BY city ORDER BY total DESC LIMIT ?", 10)
	check(err)
	defer q.Close()
	_, err = q.WriteCSV(ctx, os.Stdout)
	check(err)
	// Output:
	// city,total
	// Paris,135.50
	// Oslo,80.00
}

func ExampleQuery_Batches() {
	ctx := context.Background()
	_, sales, remove := exampleStore()
	defer remove()

	q, err := sales.Select(ctx, []string{"amount"}, "city = ?", "Paris")
	check(err)
	defer q.Close()
	var cents int64
	for batch, err := range q.Batches(ctx) {
		check(err)
		amounts := batch.Columns[0]
		for i, amount := range amounts.Ints { // a DECIMAL is held without its point
			if !amounts.IsNull(i) {
				cents += amount
			}
		}
	}
	fmt.Println(cents)
	// Output: 13550
}
