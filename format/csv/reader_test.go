package csv

import (
	stdcsv "encoding/csv"
	"errors"
	"io"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/limits"
)

// outcome is the rows up to the first fault, and that fault's line.
type outcome struct {
	rows    [][]string
	badLine int64
}

func readAll(text string, options Options, blockBytes, pageRows int) (outcome, error) {
	out, err := readOnce(text, options, Hints{BlockBytes: blockBytes}, pageRows)
	if errors.Is(err, ErrNeedsReview) {
		return readOnce(text, options, Hints{BlockBytes: blockBytes, Review: true}, pageRows)
	}
	return out, err
}

func readOnce(text string, options Options, hints Hints, pageRows int) (out outcome, err error) {
	defer func() {
		if bad, ok := errors.AsType[*Error](err); ok {
			out.badLine = bad.Line
		}
	}()
	r, err := Open(func() io.Reader { return strings.NewReader(text) }, options, hints)
	if err != nil {
		return out, err
	}
	r.reviewed = r.reviewed || options.SkipFooter == Given(0) // the model knows only the syntax
	var block Block
	for !r.Done() {
		readErr := r.Next(&block)
		if err := out.scan(&block, r.Layout, pageRows); err != nil {
			return out, err
		}
		if readErr != nil {
			return out, readErr
		}
	}
	return out, nil
}

func (out *outcome) scan(block *Block, layout *Layout, pageRows int) error {
	var scanner Scanner
	var cells vector.Vector
	scanner.Reset(block, layout)
	for {
		n, err := scanner.NextPage(pageRows)
		rows := make([][]string, n)
		for column := range layout.Names {
			scanner.Column(column, &cells)
			for i := range rows {
				if cells.IsNull(i) != (len(cells.Bytes(i)) == 0) {
					return errors.New("a cell is null but not empty, or the reverse")
				}
				rows[i] = append(rows[i], string(cells.Bytes(i)))
			}
		}
		if out.rows = append(out.rows, rows...); n < pageRows || err != nil {
			return err
		}
	}
}

// model reads the body of a file a byte at a time.
type model struct {
	text   string
	at     int
	escape bool
	spaced bool
}

func (m *model) line(at int) int64 {
	return 2 + int64(strings.Count(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(m.text[:at]), "\n"))
}

func (m *model) take(prefix string) bool {
	found := strings.HasPrefix(m.text[m.at:], prefix)
	if found {
		m.at += len(prefix)
	}
	return found
}

func (m *model) bare() string {
	start := m.at
	for m.at < len(m.text) && !strings.Contains(",\r\n", m.text[m.at:m.at+1]) {
		m.at++
	}
	return m.text[start:m.at]
}

// field also reports whether it is well formed, and whether its quote was closed.
func (m *model) field(first bool) (value string, wellFormed, closed bool) {
	if m.spaced && !first && m.take(" ") && strings.HasPrefix(strings.TrimLeft(m.text[m.at:], " "), `"`) {
		m.at += strings.Index(m.text[m.at:], `"`)
	}
	if !m.take(`"`) {
		return m.bare(), true, true
	}
	for m.at < len(m.text) {
		switch {
		case m.take(`""`), m.escape && m.take(`\"`):
			value += `"`
		case m.escape && m.take(`\\`):
			value += `\`
		case m.take(`"`):
			return value, strings.Trim(m.bare(), " ") == "", true
		default:
			value += m.text[m.at : m.at+1]
			m.at++
		}
	}
	return "", false, false
}

func (m *model) read(columns int) (out outcome) {
	for m.at < len(m.text) {
		start, malformed := m.at, int64(0)
		var row []string
		for len(row) == 0 || m.take(",") {
			fieldStart := m.at
			value, wellFormed, closed := m.field(len(row) == 0)
			if !wellFormed && (malformed == 0 || !closed) {
				malformed = m.line(fieldStart)
			}
			row = append(row, value)
		}
		raw := m.text[start:m.at]
		_ = m.take("\r\n") || m.take("\r") || m.take("\n")
		switch {
		case malformed > 0:
			return outcome{out.rows, malformed}
		case m.isBlank(raw):
		case len(row) != columns:
			return outcome{out.rows, m.line(start)}
		default:
			out.rows = append(out.rows, row)
		}
	}
	return out
}

func (m *model) isBlank(raw string) bool {
	for i, field := range strings.Split(raw, ",") {
		if m.spaced && i > 0 {
			field = strings.TrimLeft(field, " ")
		}
		if field != `""` && strings.Trim(field, " ") != "" {
			return false
		}
	}
	return true
}

// The rows before the body are clean, so that the layout does not depend on the body.
func checkAgainstModel(t interface{ Fatalf(string, ...any) }, body string, escape, spaced bool, blockBytes int) {
	options := Options{Delimiter: Given[byte](','), Escape: Given[byte](0), HeaderRows: Given(1), SkipRows: Given(0), SkipFooter: Given(0)}
	header, text := "left,right\n", strings.Repeat("1,2\n", sampleRows)+body
	if escape {
		options.Escape = Given[byte]('\\')
	}
	if spaced {
		header, text = "left, right\n", strings.Repeat("1, 2\n", sampleRows)+body
	}
	want := (&model{text: text, escape: escape, spaced: spaced}).read(2)
	got, err := readAll(header+text, options, blockBytes, 3)
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("%q gave %q and %v; want %q and a fault on line %d", body, got.rows[sampleRows:], err, want.rows[sampleRows:], want.badLine)
	}
}

func TestAgreesWithModel(t *testing.T) {
	piece := rapid.SampledFrom([]string{"a", "é", " ", `"`, `""`, `\`, `\"`, ",", "\n", "\r", "\r\n", strings.Repeat("x", 61)})
	rapid.Check(t, func(t *rapid.T) {
		var body strings.Builder
		for field := range rapid.IntRange(0, 60).Draw(t, "fields") {
			text := strings.Join(rapid.SliceOfN(piece, 0, 5).Draw(t, "pieces"), "")
			switch form := rapid.IntRange(0, 40).Draw(t, "form"); {
			case form == 40: // anything at all
			case form%2 == 0:
				text = strings.TrimLeft(strings.NewReplacer(",", "", "\n", "", "\r", "").Replace(text), `" `)
			default:
				text = `"` + strings.NewReplacer(`"`, `""`, `\`, `\\`).Replace(text) + `"`
			}
			body.WriteString(text + rapid.SampledFrom([][]string{{",", ",", " ,"}, {"\n", "\r", "\r\n", "\n\n"}}[field%2]).Draw(t, "end"))
		}
		checkAgainstModel(t, body.String(), rapid.Bool().Draw(t, "escape"), rapid.Bool().Draw(t, "spaced"), rapid.IntRange(1, 300).Draw(t, "block"))
	})
}

func TestReadsWhatTheStandardLibraryWrites(t *testing.T) {
	cell := rapid.StringOfN(rapid.RuneFrom([]rune("ab1é ,;|\t\"\n\\'")), 0, 70, -1)
	rapid.Check(t, func(t *rapid.T) {
		columns := rapid.IntRange(2, 5).Draw(t, "columns")
		rows := rapid.SliceOfN(rapid.SliceOfN(cell, columns, columns), 1, 30).Draw(t, "rows")
		for i := range rows {
			rows[i][0] = strconv.Itoa(i)
		}
		var file strings.Builder
		w := stdcsv.NewWriter(&file)
		w.Comma = rapid.SampledFrom([]rune(separators)).Draw(t, "separator")
		if err := w.WriteAll(slices.Insert(slices.Clone(rows), 0, []string{"id", "b", "c", "d", "e"}[:columns])); err != nil {
			t.Fatal(err)
		}
		got, err := readAll(file.String(), Options{Escape: Given[byte](0)}, rapid.IntRange(1, 300).Draw(t, "block"), 4)
		if err != nil || !reflect.DeepEqual(got.rows, rows) {
			t.Fatalf("%q gave %q, %v", file.String(), got.rows, err)
		}
	})
}

func TestLimits(t *testing.T) {
	long, rows := strings.Repeat("x", limits.RowBytes), "a,b\n"+strings.Repeat("1,2\n", 20)
	for _, c := range []struct {
		text, cause string
		line        int64
	}{
		{long + "xxx\n", "longer than the limit", 1},
		{rows + "1,2" + long + "\n3,4\n", "longer than the limit", 22},
		{rows + "1,\"2\n" + long + "\n", "not closed within", 22},
		{strings.Repeat("a,", limits.Columns) + "a\n", "10000 columns", 1},
		{rows + strings.Repeat("1,", 1<<20) + "\n", "10000 columns", 22},
		{long[:limits.NameBytes+1] + ",b\n1,2\n", "name is longer", 1},
	} {
		got, err := readAll(c.text, Options{}, 8<<20, 100)
		if !errors.Is(err, fault.TooLarge) || !strings.Contains(err.Error(), c.cause) || got.badLine != c.line {
			t.Errorf("got %v, want %q on line %d", err, c.cause, c.line)
		}
	}
	got, err := readAll(rows+"1,"+long[2:]+"\r\n3,4\n", Options{}, 8<<20, 100)
	if err != nil || len(got.rows) != 22 || got.rows[20][1] != long[2:] {
		t.Errorf("a row at the limit gave %d rows and %v", len(got.rows), err)
	}
}

// FuzzReader checks the syntax against the model, and that no layout depends on where blocks end.
func FuzzReader(f *testing.F) {
	for _, seed := range []string{
		"a,b\n1,\"x\r\n\"\"\"\n5\" disk,2", "Title\n\nk;v\n;kg\na;1\nb;2\nTotal;3\nend\n", "sep=|\ra|b|\r1|2|\r",
		"a, b\n1, \"x\\\"\"\n", "\xff\xfea\x00\n\x001\x00", "\ufeffa\n\"\"\n\xf6\n", "\"a\n",
	} {
		f.Add(seed, uint8(5))
	}
	f.Add(` ""`, uint8(2)) // spaces lead a quote only after a separator
	f.Fuzz(func(t *testing.T, text string, size uint8) {
		whole, wholeErr := readAll(text, Options{}, 1<<20, 100)
		cut, cutErr := readAll(text, Options{}, int(size), 2)
		if !reflect.DeepEqual(whole, cut) || fault.KindOf(wholeErr) != fault.KindOf(cutErr) {
			t.Fatalf("one block gave %q, %v; small blocks gave %q, %v", whole.rows, wholeErr, cut.rows, cutErr)
		}
		if wholeErr != nil && whole.badLine == 0 && !errors.Is(wholeErr, ErrUnnamedColumn) {
			t.Fatalf("the error has no line: %v", wholeErr)
		}
		if utf8.ValidString(text) && !strings.ContainsAny(text, "\t"+endOfFile) && !strings.Contains(strings.ToLower(text), "left") {
			checkAgainstModel(t, text, size&1 != 0, size&2 != 0, int(size))
		}
	})
}

func BenchmarkScan(b *testing.B) {
	text := "id,day,price,mode,comment\n" + strings.Repeat("1234567,1996-03-13,21168.23,TRUCK,regular courts above the\n"+
		"7654321,1997-01-28,45983.16,AIR,\"slyly, bold\"\n", 80_000)
	var block Block
	var scanner Scanner
	var cells vector.Vector
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		r, err := Open(func() io.Reader { return strings.NewReader(text) }, Options{}, Hints{BlockBytes: 8 << 20})
		for err == nil && !r.Done() {
			err = r.Next(&block)
			scanner.Reset(&block, r.Layout)
			for rows := 1; rows > 0 && err == nil; {
				rows, err = scanner.NextPage(2048)
				for column := range r.Layout.Names {
					scanner.Column(column, &cells)
				}
			}
		}
		if err != nil {
			b.Fatal(err)
		}
	}
}

func TestOnlyATotalThatNamesItsNeighbourCostsASecondReading(t *testing.T) {
	rows := strings.Repeat("Up,1\nHeat,2\n", 60)
	for middle, wanted := range map[string]error{
		"Total Recall,1990\n": nil, strings.Repeat("Lab result,3\nUp,1\n", 900): nil,
		"Heat Total,180\n": ErrNeedsReview, "\n\"Total Up\",180\n": ErrNeedsReview, ",5\nWest Total,180\n": ErrNeedsReview,
	} {
		if _, err := readOnce("k,n\n"+rows+middle+rows, Options{}, Hints{BlockBytes: 4096}, 100); !errors.Is(err, wanted) {
			t.Errorf("%.30q: got %v, want %v", middle, err, wanted)
		}
	}
}
