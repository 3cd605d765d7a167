package loader_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"
)

type columnKind uint8

const (
	nameColumn columnKind = iota
	codeColumn
	idColumn
	amountColumn
	dayColumn
	birthColumn
	momentColumn
	flagColumn
)

type feedColumn struct {
	name   string
	kind   columnKind
	scale  int // of an amount
	digits int // at most
	signed bool
}

var feedColumns = []feedColumn{
	{name: "customer"}, {name: "city"}, {name: "zip", kind: codeColumn}, {name: "id", kind: idColumn},
	{name: "qty", kind: amountColumn, digits: 2}, {name: "visits", kind: amountColumn, digits: 5},
	{name: "amount", kind: amountColumn, scale: 2, digits: 7, signed: true}, {name: "price", kind: amountColumn, scale: 2, digits: 5},
	{name: "weight", kind: amountColumn, scale: 3, digits: 5}, {name: "day", kind: dayColumn}, {name: "due", kind: dayColumn},
	{name: "born", kind: birthColumn}, {name: "at", kind: momentColumn}, {name: "paid", kind: flagColumn},
}

var feedNames = []string{
	"Ann", "Bob", "Max", "Zoë", "Oslo", "New York", "Smith, John", `5" disk`, "a;b", "x|y", "two\nlines", "Total Recall", "All Saints",
	"Summer", "NA", "北京", "O'Neil", "Köln", "Lima", "Rome", "Eve", "Ida", "Kai", "Leo", "Mia", "Noor", "Pia", "Raj", "Sam", "Uma",
}

// feedValue is a known value. A time is in seconds.
type feedValue struct {
	null   bool
	text   string
	number int64
}

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

func (c feedColumn) draw(r *rand.Rand, id int64, mayBeNull bool) feedValue {
	const day = 24 * 60 * 60
	if mayBeNull && c.kind != idColumn && r.IntN(12) == 0 {
		return feedValue{null: true}
	}
	switch c.kind {
	case nameColumn:
		return feedValue{text: pick(r, feedNames...)}
	case codeColumn:
		return feedValue{text: fmt.Sprintf("%05d", r.IntN(30_000))}
	case idColumn:
		return feedValue{number: id}
	case dayColumn:
		return feedValue{number: (18_000 + r.Int64N(2000)) * day}
	case birthColumn:
		return feedValue{number: (r.Int64N(22_000) - 10_000) * day}
	case momentColumn:
		return feedValue{number: 18_000*day + r.Int64N(2000*day)}
	case flagColumn:
		return feedValue{text: pick(r, "true", "false")}
	case amountColumn:
	}
	n := r.Int64N(power(c.digits - r.IntN(2)))
	if c.signed && r.IntN(3) == 0 {
		n = -n
	}
	return feedValue{number: n}
}

func power(digits int) int64 {
	n, _ := strconv.ParseInt("1"+strings.Repeat("0", digits), 10, 64)
	return n
}

// dialect is one way to write a file.
type dialect struct {
	separator, lineEnd string
	mark, thousands    string
	trimsZeros         bool
	dates, clock       string // layouts of package time
	null               string
	quotesAll, pads    bool
	titles, legend     []string
	totals             totalsStyle
	label              string
	order              []int
}

type totalsStyle uint8

const (
	noTotals totalsStyle = iota
	closingTotals
	openingTotals
	subtotals
)

const unknownLabel = "Cyfanswm"

var plain = dialect{mark: ".", trimsZeros: true, dates: time.DateOnly, clock: " 15:04:05"}

func drawDialect(r *rand.Rand, columns int) dialect {
	d := dialect{
		separator: pick(r, ",", ",", ";", "\t", "|"), lineEnd: pick(r, "\n", "\r\n"), mark: pick(r, ".", ".", ","),
		dates: pick(r, time.DateOnly, time.DateOnly, "02/01/2006", "1/2/2006", "01/02/06", "02/01/06", "02.01.2006", "2.1.2006", "02.01.06",
			"02-01-2006", "2006/01/02", "2006.01.02.", "2-Jan-06", "January 2, 2006", "2. January 2006", "2006年1月2日"),
		clock: pick(r, " 15:04:05", " 3:04:05 PM"), null: pick(r, "", "", "NA", "NULL", "N/A", "-", "#N/A"),
		quotesAll: r.IntN(5) == 0, pads: r.IntN(3) == 0, order: r.Perm(columns),
		totals: pick(r, noTotals, noTotals, noTotals, closingTotals, closingTotals, openingTotals, subtotals),
		label:  pick(r, "Total", "Total", "Grand total:", "Summe", "合計", "Итого", "Total: Account", "Transactions Total", unknownLabel, ""),
		titles: pick(r, nil, nil, nil, []string{"Sales report 2024"}, []string{"Customer export", ""}, []string{"Account: 4711", "Printed on 3 May", ""}),
		legend: pick(r, nil, nil, nil, nil, []string{"", "Source: the ledger"}, []string{"", "qty: pieces sold", "All figures are subject to revision"}),
	}
	d.thousands = pick(r, "", "", map[string]string{".": ",", ",": "."}[d.mark], "\u00a0")
	// A few quoted commas among whole numbers are read as lists, on purpose.
	d.trimsZeros = r.IntN(3) == 0 && d.separator+d.mark != ",,"
	return d
}

var german = strings.NewReplacer("January", "Januar", "March", "März", "May", "Mai", "October", "Oktober", "December", "Dezember")

func (d *dialect) spell(c feedColumn, v feedValue) string {
	switch moment := time.Unix(v.number, 0).UTC(); {
	case v.null && c.kind > codeColumn:
		return d.null
	case v.null || v.text != "":
		return v.text
	case c.kind == idColumn:
		return strconv.FormatInt(v.number, 10)
	case c.kind == momentColumn:
		return moment.Format(d.dates + d.clock)
	case c.kind != amountColumn && strings.HasPrefix(d.dates, "2. "):
		return german.Replace(moment.Format(d.dates))
	case c.kind != amountColumn:
		return moment.Format(d.dates)
	}
	digits := fmt.Sprintf("%0*d", c.scale+1, max(v.number, -v.number))
	whole, fraction := digits[:len(digits)-c.scale], digits[len(digits)-c.scale:]
	for at := len(whole) - 3; at > 0; at -= 3 {
		whole = whole[:at] + d.thousands + whole[at:]
	}
	if d.trimsZeros {
		fraction = strings.TrimRight(fraction, "0")
	}
	return "-"[:min(1, max(0, -v.number))] + strings.TrimSuffix(whole+d.mark+fraction, d.mark)
}

func (d *dialect) line(cells []string) string {
	cells = slices.Clone(cells)
	for i, cell := range cells {
		if d.quotesAll || strings.ContainsAny(cell, d.separator+"\"\n") {
			cells[i] = `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
		}
	}
	return strings.Join(cells, d.separator) + d.lineEnd
}

func (d *dialect) prose(lines []string) (text string) {
	for _, line := range lines {
		if d.pads {
			line += strings.Repeat(d.separator, len(d.order)-1)
		}
		text += line + d.lineEnd
	}
	return text
}

// totalsOf returns the row that sums up some rows, and whether its numbers are unlikely enough to show that without a label.
func (d *dialect) totalsOf(columns []feedColumn, rows [][]feedValue, label string) (cells []string, telling bool) {
	cells = make([]string, len(columns))
	for at, i := range d.order[1:] {
		if c := columns[i]; c.kind == amountColumn {
			var sum, addends int64
			for _, row := range rows {
				sum, addends = sum+row[i].number, addends+min(1, max(row[i].number, -row[i].number))
			}
			cells[at+1], telling = d.spell(c, feedValue{number: sum}), telling || addends > 3 && max(sum, -sum) >= 10_000 && sum%10 != 0
		}
	}
	cells[0] = label
	return cells, telling
}

// write returns the file, and the cells of its rows. It leaves out totals that nobody could tell from data.
func (d *dialect) write(columns []feedColumn, rows [][]feedValue) (text string, cells [][]string) {
	var header, lines []string
	for _, i := range d.order {
		header = append(header, columns[i].name)
	}
	for _, row := range rows {
		var spelled []string
		for _, i := range d.order {
			spelled = append(spelled, d.spell(columns[i], row[i]))
		}
		cells, lines = append(cells, spelled), append(lines, d.line(spelled))
	}
	total, telling := d.totalsOf(columns, rows, d.label)
	hasSums := slices.ContainsFunc(total[1:], func(cell string) bool { return strings.ContainsAny(cell, "123456789") })
	plainlyLabelled := d.label != "" && d.label != unknownLabel && !strings.Contains(d.label, "Account") && !strings.Contains(d.label, "Transactions")
	switch half := len(rows) / 2; {
	case !hasSums || !telling && !plainlyLabelled || d.totals == noTotals:
		d.totals = noTotals
	case d.totals == openingTotals:
		lines = slices.Insert(lines, 0, d.line(total))
	case d.totals == subtotals && telling && half > 3:
		first, _ := d.totalsOf(columns, rows[:half], "Subtotal")
		second, _ := d.totalsOf(columns, rows[half:], "Subtotal")
		lines = append(slices.Insert(lines, half, d.line(first)), d.line(second), d.line(total))
	default:
		lines, d.totals = append(lines, d.line(total)), closingTotals
	}
	return d.prose(d.titles) + d.line(header) + strings.Join(lines, "") + d.prose(d.legend), cells
}
