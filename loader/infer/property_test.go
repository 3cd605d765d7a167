package infer

import (
	"errors"
	"fmt"
	"math/big"
	"reflect"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"example.com/tablefs/format/cell"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
)

var plainNumbers = []string{
	`\d`, `-?\d{1,9}`, `[1-9]\d{0,7}`, `-?[1-9]\d{14,20}`, `[1-9]?\d\.\d\d`, `\d\.\d{3}`,
	`-?\d{0,5}\.\d{1,4}`, `[1-9]\d{0,18}\.\d{1,20}`, `[1-9]\.\d{1,17}e[-+]\d\d?`, ``,
}

var otherCells = []string{
	`[1-9]?\d,\d\d`, `\d[.,]\d{3}`, `[1-9][., ]\d{3}[.,]\d`, `-?\d\d?(\.\d)?%`, `-?\$-?\d\d?`, `\d\d?\$`, `\d[-+*/.,:]\d\d`,
	`20[012]\d-[01]\d-[0-3]\d`, `[012]\d{3}-0[1-9]-[12][1-9]`, `2024-02-2\d[T ][012]\d:[0-6]\d:[0-6]\d`, `2024-0\d-1\d 10:00:00(\.\d{1,7})?(Z|\+01)?`,
	`202[4:][-,.]0[1:][-,.][1:/][1:/]`, `2024-01-01 1[0:][:;8]00[:;8]0[0:]`, `[012]\d/[01]\d/2021`,
	`[123]?\d/1?\d/2024`, `1?[1-9]\.[12]?\d\.202\d`, `[0-2]?\d[./][01]?\d[./]\d{3,5}`, `[12]?[1-9]/[1-9]/2021[ T]\d\d:30( ?Z)?`,
	`-?\d{1,3}(,\d{3}){1,3}(\.\d{1,3})?`, `[12]\d\d(\.[12]\d\d){1,3}(,\d)?`, `\$[1-9]\d{0,3},\d{2,4}`,
	`NA|NULL|NaN|inf|true|x`, `(?i)true|false`, `-?\d{1,9}\.\d\d`, `-?\d\.\d{3}`, `[-1]{1,2}[-\d][.,][-\d]\d`, `[tf][ra][ul][es]e?`, `-?0\.0{0,6}\d{14,18}`, `-?[1-9]\d?\.\d{13,16}`, `[0-3]\d\.[01]\d\.202\d`,
	`-?\d(\.\d{1,3})?[eE][-+]?[012]?\d`, `[1-9]\.\d{0,2}e\+1[789]`, `-?[1-9]\d{0,2}\.\d{1,4}`, `-?0\.0{0,9}[1-9]\d{15,16}0{0,3}`,
	`2[34]/0[1-9]/[012]\d`, `[-+(). ,eE$%\d]{1,6}`, `(?s).{0,12}`,
}

// drawCells mixes a few forms, so that most columns come out typed.
func drawCells(t *rapid.T, forms []string) []string {
	var cells []*rapid.Generator[string]
	for _, form := range rapid.SliceOfN(rapid.SampledFrom(forms), 1, 3).Draw(t, "forms") {
		cells = append(cells, rapid.StringMatching(form))
	}
	return rapid.SliceOfN(rapid.OneOf(cells...), 8, 120).Draw(t, "cells")
}

var (
	allForms = append(otherCells, plainNumbers...)

	existingColumns = rapid.SampledFrom([]types.Column{
		{}, {}, {}, {}, {}, {},
		{Type: types.Of(types.BigInt)}, {Type: types.Of(types.BigInt), Unit: "$"}, {Type: types.DecimalOf(4, 2)}, {Type: types.DecimalOf(36, 3)},
		{Type: types.Of(types.Double)}, {Type: types.Of(types.Date)}, {Type: types.Of(types.Timestamp)}, {Type: types.Of(types.TimestampTZ)},
		{Type: types.Of(types.SmallInt), Declared: true}, {Type: types.DecimalOf(3, 2), Declared: true}, {Type: types.Of(types.String), Odd: "NA"},
	})
	delimiters = rapid.SampledFrom([]byte(",;\t"))
)

func outcome(result loaded, err error) string {
	var refusal CellError
	if found, ok := errors.AsType[*CellError](err); ok {
		refusal = *found
	}
	return fmt.Sprintf("%v %v %q %q %v", result.Columns, result.Settled, result.Notes, result.values, refusal)
}

func TestOrderOfChunksChangesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		columns := []types.Column{existingColumns.Draw(t, "first"), {}}
		cells := [][]string{drawCells(t, allForms), drawCells(t, allForms)}
		options := Options{Delimiter: delimiters.Draw(t, "delimiter")}
		p := plan{pageRows: rapid.IntRange(1, 50).Draw(t, "rows"), chunkPages: rapid.IntRange(1, 3).Draw(t, "pages")}
		want := outcome(load(columns, options, cells, p))
		p.shuffle = func(chunks []int) []int { return rapid.Permutation(chunks).Draw(t, "order") }
		if got := outcome(load(columns, options, cells, p)); got != want {
			t.Fatalf("shuffled: %s\nin order: %s", got, want)
		}
	})
}

func TestKernelsAgreeWithTheGeneralParser(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		existing, cells := existingColumns.Draw(t, "column"), page(drawCells(t, allForms))
		fast := &rules{Options: Options{Delimiter: delimiters.Draw(t, "delimiter")}}
		slow := &rules{Options: fast.Options, specialNumbers: true, specialDates: true, specialBooleans: true}
		scan := func(r Reading, rules *rules, known known) (*column, []string) {
			var dst vector.Vector
			c := &column{Column: existing}
			r.rules = rules
			fits := c.scan(&r, &dst, cells, 0, known, false)
			return c, append(texts(&dst), strconv.FormatBool(fits))
		}
		seen, _ := scan(Reading{}, slow, known{})
		best := seen.guess(fast)
		known := rapid.SampledFrom([]known{{}, best.known}).Draw(t, "known")
		got, gotValues := scan(best.almost, fast, known)
		want, wantValues := scan(best.almost, slow, known)
		for side := range cell.Marks {
			got.evidence.sizes[side].clamp()
			want.evidence.sizes[side].clamp()
		}
		if !best.almost.typ.IsInteger() {
			got.evidence.traits |= want.evidence.traits & fractions // it only matters while the column is an integer
		}
		if known.measured { // then nothing asks about exponents
			got.evidence.rounded, got.evidence.likelyCode = want.evidence.rounded, want.evidence.likelyCode
		}
		if !reflect.DeepEqual(gotValues, wantValues) || !reflect.DeepEqual(got.evidence, want.evidence) {
			t.Fatalf("as %s:\nkernel  %q %+v\ngeneral %q %+v", best.almost.typ, gotValues, got.evidence, wantValues, want.evidence)
		}
	})
}

// clamp drops the differences between sizes that no DECIMAL holds, which decide nothing.
func (s *size) clamp() {
	for _, digits := range []*int{&s.whole, &s.written, &s.scale.least, &s.scale.most} {
		*digits = min(*digits, types.MaxPrecision+1)
	}
}

func TestNoNumberChanges(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cells := drawCells(t, plainNumbers)
		result, err := load([]types.Column{{}}, commas, [][]string{cells}, plan{pageRows: 16, chunkPages: 2})
		if err != nil {
			t.Fatal(err)
		}
		typ := result.Columns[0].Type
		for i, got := range result.values[0] {
			if got == cells[i] || got == "∅" && cells[i] == "" {
				continue
			}
			if typ.IsText() || !typ.Valid() || !sameNumber(cells[i], got, typ) {
				t.Fatalf("%q became the %s %q", cells[i], typ, got)
			}
		}
	})
}

// sameNumber also accepts a DOUBLE that gives the cell back when printed as long.
func sameNumber(text, got string, typ types.Type) bool {
	want, _ := new(big.Rat).SetString(text)
	spellings := []string{got}
	if f, err := strconv.ParseFloat(got, 64); err == nil && typ.Kind == types.Double {
		for digits := cell.DoubleDigits; digits <= len(text); digits++ {
			spellings = append(spellings, strconv.FormatFloat(f, 'e', digits, 64))
		}
	}
	for _, spelling := range spellings {
		if have, ok := new(big.Rat).SetString(spelling); ok && have.Cmp(want) == 0 {
			return true
		}
	}
	return false
}

func TestNewColumnsHaveNoBadCells(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		options := Options{Delimiter: delimiters.Draw(t, "delimiter")}
		cells := drawCells(t, allForms)
		result, err := load([]types.Column{{}}, options, [][]string{cells}, plan{pageRows: 40, chunkPages: 1})
		if err != nil {
			return
		}
		if bad := result.Readings[0].Convert(new(vector.Vector), page(cells), nil); len(bad) > 0 {
			t.Fatal(result.Readings[0].Explain([]byte(cells[bad[0]])))
		}
	})
}
