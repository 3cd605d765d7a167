package loader_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"example.com/tablefs/internal/stress"
	"example.com/tablefs/loader"
)

var feedSeed = flag.Uint64("feed-seed", 1, "the seed of the first feed")

// TestFeeds writes tables of known values as files in random dialects. Each file must be
// stored exactly, at once or after the advice of its refusals has been followed.
func TestFeeds(t *testing.T) {
	var clear, refused, failures int
	feeds := stress.Pick(1500, 100_000)
	for seed := *feedSeed; seed < *feedSeed+uint64(feeds); seed++ {
		f := feed{r: rand.New(rand.NewPCG(seed, 0))}
		if err := f.run(t); err != nil {
			t.Errorf("seed %d: %v", seed, err)
			if failures++; failures == 8 {
				t.FailNow()
			}
		}
		clear, refused = clear+f.clear, refused+f.refused
	}
	t.Logf("%d feeds; of %d files that a careful person would read without asking, %d were refused", feeds, clear, refused)
	if 20*refused >= clear {
		t.Error("that is 5% or more")
	}
}

type feed struct {
	r       *rand.Rand
	columns []feedColumn
	table   table
	want    [][]string
	shown   []convention // by the files so far

	clear, refused int
}

func (f *feed) run(t *testing.T) error {
	for _, i := range f.r.Perm(len(feedColumns))[:2+f.r.IntN(6)] {
		f.columns = append(f.columns, feedColumns[i])
	}
	history := ""
	for range 2 + f.r.IntN(3) {
		rows := f.drawRows()
		d, text, clear := f.drawFile(rows)
		history += fmt.Sprintf("\n%q", text)
		advice, err := f.load(&d, text)
		if err == nil {
			err = f.check(t, rows)
		}
		if err != nil {
			return fmt.Errorf("%w, with %q, after%s", err, advice, history)
		}
		if clear {
			f.clear, f.refused = f.clear+1, f.refused+min(len(advice), 1)
		}
	}
	return nil
}

func (f *feed) drawRows() (rows [][]feedValue) {
	for range pick(f.r, 1, 2, 3, 4, 5, 6, 8, 10, 12, 20, 40, 130) {
		row := make([]feedValue, len(f.columns))
		// The first row is whole, and no row has only one value: nothing then shows a column's type, or that it is a row.
		for i, c := range f.columns {
			row[i] = c.draw(f.r, int64(len(f.want)+len(rows)+1), len(f.want)+len(rows) > 0 && i > 1)
		}
		rows = append(rows, row)
	}
	return rows
}

// drawFile passes over the dialects in which anyone would misread these rows, such as 1.250 for 1250 between commas.
func (f *feed) drawFile(rows [][]feedValue) (d dialect, text string, clear bool) {
	for {
		d = drawDialect(f.r, len(f.columns))
		text, cells := d.write(f.columns, rows)
		conventions := d.conventions(f.columns, cells)
		mark, order := conventions[0].judge(f.shown), conventions[1].judge(f.shown)
		if mark != misleading && order != misleading {
			f.shown = append(f.shown, conventions[:]...)
			return d, text, mark == evident && order == evident && !d.hidesCentury(f.columns)
		}
	}
}

// convention is a file's decimal mark or date order, as a careful person sees it.
type convention struct {
	scope, side, custom string
	proved, matters     bool
}

type clarity uint8

const (
	evident clarity = iota
	unclear
	misleading
)

func (c convention) judge(earlier []convention) clarity {
	var agrees, differs bool
	for _, other := range earlier {
		if other.scope == c.scope {
			agrees, differs = agrees || other.side == c.side && other.proved, differs || other.side != c.side && other.proved
		}
	}
	switch {
	case c.proved || !c.matters:
		return evident
	case c.custom == c.side && !differs, c.custom == "" && agrees && !differs:
		return evident
	case !agrees && (c.custom != c.side && c.custom != "" || c.custom == "" && differs):
		return misleading
	}
	return unclear
}

var (
	eitherMark = regexp.MustCompile(`^-?[1-9]\d{0,2}[.,]\d{3}$`)
	dottedDate = regexp.MustCompile(`^\d\d?\.\d\d?\.`)
	dayOrMonth = regexp.MustCompile(`^(\d\d?)[-./](\d\d?)[-./]`)
)

func (d *dialect) conventions(columns []feedColumn, rows [][]string) [2]convention {
	mark, order := convention{scope: "numbers between " + d.separator, side: d.mark}, convention{side: d.dateOrder()}
	continental := slices.ContainsFunc(slices.Concat(rows...), dottedDate.MatchString)
	for _, row := range rows {
		for at, cell := range row {
			if columns[d.order[at]].kind == amountColumn && strings.ContainsAny(cell, ".,") {
				mark.matters, mark.proved = true, mark.proved || !eitherMark.MatchString(cell)
				if d.separator == "," || d.separator != ";" && strings.Contains(cell, ".") && !continental {
					mark.custom = "."
				}
			} else if m := dayOrMonth.FindStringSubmatch(cell); m != nil {
				a, _ := strconv.Atoi(m[1])
				b, _ := strconv.Atoi(m[2])
				order.scope, order.matters, order.proved = "dates with "+cell[len(m[1]):][:1], order.matters || a != b, order.proved || max(a, b) > 12
			}
		}
	}
	if order.scope == "dates with ." {
		order.custom = "dmy"
	}
	return [2]convention{mark, order}
}

func (d *dialect) dateOrder() string {
	if strings.HasPrefix(strings.TrimPrefix(d.dates, "0"), "1") {
		return "mdy"
	}
	return "dmy"
}

func (d *dialect) hidesCentury(columns []feedColumn) bool {
	return !strings.Contains(d.dates, "2006") && slices.ContainsFunc(columns, func(c feedColumn) bool { return c.kind == birthColumn })
}

var adviceText = regexp.MustCompile(`set (decimal_mark|date_order|century_start|skip_footer|skip_rows|header|delimiter)(?: to (\d+) to leave)?(?:.* such as (\d+))?`)

// load answers each refusal as the file's sender would, for that drop alone.
func (f *feed) load(d *dialect, text string) (followed []string, err error) {
	f.table.options = pick(f.r, loader.Options{}, loader.Options{}, loader.Options{BlockBytes: 256})
	for err = f.table.load(text); err != nil; err = f.table.load(text) {
		m := adviceText.FindStringSubmatch(err.Error())
		if m == nil {
			return followed, err
		}
		value := map[string]string{
			"decimal_mark": d.mark, "date_order": d.dateOrder(), "century_start": m[3], "delimiter": d.separator,
			"skip_rows": strconv.Itoa(len(d.titles)), "skip_footer": "0", "header": "1",
		}[m[1]]
		if m[1] == "skip_footer" && (d.totals == closingTotals || d.totals == subtotals) || m[1] == "header" && d.totals == openingTotals && m[2] != "" {
			value = m[2]
		}
		if slices.Contains(followed, m[1]+"="+value) {
			return followed, err
		}
		if _, bad := f.table.options.Set(m[1], value); bad != nil {
			return followed, err
		}
		followed = append(followed, m[1]+"="+value)
	}
	return followed, nil
}

var fractionZeros = regexp.MustCompile(`\.0*$|(\.\d*[1-9])0+$`)

func (f *feed) check(t *testing.T, rows [][]feedValue) error {
	for _, row := range rows {
		want := make([]string, len(row))
		for i, c := range f.columns {
			want[i] = plain.spell(c, row[i])
		}
		f.want = append(f.want, want)
	}
	stored := f.table.rows(t)
	if len(stored) != len(f.want) || len(f.table.schema) != len(f.columns) {
		return fmt.Errorf("%d rows of %v are stored, not %d; the notes are %q", len(stored), f.table.schema.Names(), len(f.want), f.table.last.Notes)
	}
	for i, c := range f.columns {
		at := slices.Index(f.table.schema.Names(), c.name)
		if at < 0 || c.kind > codeColumn && f.table.schema[at].Type.IsText() {
			return fmt.Errorf("%s is missing, or text", c.name)
		}
		for row, want := range f.want {
			if got := fractionZeros.ReplaceAllString(stored[row][at], "$1"); got != want[i] {
				return fmt.Errorf("row %d has %q for %s, not %q", row+1, got, c.name, want[i])
			}
		}
	}
	return nil
}
