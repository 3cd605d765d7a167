// Package table is the Go API of tablefs: open a store, create tables, load
// files and query them.
//
//	store, err := table.Open("store", table.Options{Create: true})
//	loads, err := store.LoadFiles(ctx, "sales", []string{"jan.csv"}, table.LoadOptions{})
//	sales, err := store.Table("sales")
//	q, err := sales.Query(ctx, "amount>5", "select:city")
//	defer q.Close()
//
// It only joins the packages below it. The life of a dropped file is in drop.
package table
