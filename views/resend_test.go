package views_test

import (
	"fmt"
	"testing"

	"example.com/tablefs/internal/fault"
)

// export is a file of a feed, in which the rows that changed says have another amount.
func export(number, rows int, changed func(row int) bool) string {
	text := []byte("id,amount\n")
	for row := range rows {
		amount := row
		if changed != nil && changed(row) {
			amount = -1
		}
		text = fmt.Appendf(text, "%d,%d\n", number*1_000_000+row, amount)
	}
	return string(text)
}

func TestCorrectionOfAnyEarlierLoadIsRefused(t *testing.T) {
	f := newFixture(t)
	sizes := []int{100_000, 3, 40, 500}
	for number := range 40 {
		f.must(f.send("x.csv", export(number, append(sizes, 5)[min(number, len(sizes))], nil)))
	}
	refusesAll := func() {
		t.Helper()
		for number, rows := range sizes {
			corrected := export(number, rows, func(row int) bool { return row%3 == 0 })
			f.fails(f.send("x.csv", corrected), fault.BadData, fmt.Sprintf("load %d;", number+1), "resend")
		}
	}
	refusesAll()
	f.must(f.send("x.csv", "id,amount,note\n-1,0.5,wider\n"))
	refusesAll()
	f.close()
	f.open()
	refusesAll()
	f.must(f.send("x.csv", export(3, 500, func(row int) bool { return row%3 != 1 })))
}

// BenchmarkFeed shows whether a drop gets dearer with earlier loads of its name.
func BenchmarkFeed(b *testing.B) {
	for _, earlier := range []int{20, 5000} {
		b.Run(fmt.Sprint(earlier), func(b *testing.B) {
			f := openFixture(b, b.TempDir())
			defer f.close()
			for number := range earlier {
				f.must(f.send("x.csv", export(number, 20, nil)))
			}
			for number := earlier; b.Loop(); number++ {
				f.must(f.send("x.csv", export(number, 20, nil)))
			}
		})
	}
}
