package delta

import (
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"example.com/tablefs/format/parquet"
	"example.com/tablefs/format/types"
)

const (
	// describedColumns keeps the log of a very wide table small.
	describedColumns = 100
	boundCharacters  = 32
	// doubleDigits survive a reader that parses every fraction in JSON as a double, as Trino does.
	doubleDigits = 15
	// firstGregorianYear is the first on whose dates all calendars of readers agree.
	firstGregorianYear = 1583
	lastYear           = 9999
)

// Stats describes a data file so that readers can skip it. Bounds are rounded
// outwards, and left out wherever a reader might take them for narrower ones.
func (s *Schema) Stats(rows int64, columns []parquet.ColumnStatistics) string {
	var least, greatest, nulls []string
	var wide string
	for i, found := range columns[:min(len(columns), describedColumns)] {
		t, key := s.Stored[i].Type, quote(s.Stored[i].Name)+":"
		if t.IsNested() {
			continue
		}
		nulls = append(nulls, key+strconv.FormatInt(found.Nulls, 10))
		if !found.Bounded {
			continue
		}
		if low, high := bound(t, found.Min, down), bound(t, found.Max, up); low != "" && high != "" {
			least, greatest = append(least, key+low), append(greatest, key+high)
			if isRounded(t, found.Min) || isRounded(t, found.Max) {
				wide = `,"tightBounds":false` // or a reader may answer min and max from the bounds
			}
		}
	}
	return fmt.Sprintf(`{"numRecords":%d,"minValues":{%s},"maxValues":{%s},"nullCount":{%s}%s}`,
		rows, strings.Join(least, ","), strings.Join(greatest, ","), strings.Join(nulls, ","), wide)
}

func isRounded(t types.Type, v types.Value) bool { return bound(t, v, down) != bound(t, v, up) }

// direction is the way in which a bound may be rounded.
type direction int

const (
	down direction = -1
	up   direction = 1
)

// bound returns JSON for a value that is v or lies beyond it, or "" if there is none.
func bound(t types.Type, v types.Value, way direction) string {
	switch {
	case t.IsInteger():
		return types.Text(t, v)
	case t.Kind == types.Decimal:
		return decimalBound(t, v, way)
	case t.Kind == types.Double:
		return doubleBound(v.Float(), way)
	case t.IsTime():
		return timeBound(t.Kind, v.Int, way)
	case t.IsString() && utf8.ValidString(v.Text):
		return textBound(v.Text, way)
	}
	return ""
}

func decimalBound(t types.Type, v types.Value, way direction) string {
	unscaled, _ := new(big.Int).SetString(types.Text(types.DecimalOf(types.MaxPrecision, 0), v), 10)
	if excess := digits(unscaled) - doubleDigits; excess > 0 {
		unit := powerOfTen(excess)
		rest := new(big.Int).Mod(unscaled, unit)
		if unscaled.Sub(unscaled, rest); way == up && rest.Sign() > 0 {
			unscaled.Add(unscaled, unit)
		}
	}
	if digits(unscaled) > int(t.Precision) {
		return ""
	}
	return new(big.Rat).SetFrac(unscaled, powerOfTen(int(t.Scale))).FloatString(int(t.Scale))
}

func digits(x *big.Int) int { return len(strings.TrimPrefix(x.String(), "-")) }

func powerOfTen(n int) *big.Int { return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil) }

func doubleBound(f float64, way direction) string {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return ""
	}
	if f == 0 { // some readers put -0 below 0, so take in both
		f = math.Copysign(0, float64(way))
	}
	text := strconv.FormatFloat(f, 'g', -1, 64)
	if !strings.ContainsAny(text, ".e") {
		text += ".0"
	}
	return text
}

func timeBound(kind types.Kind, x int64, way direction) string {
	layout := "2006-01-02T15:04:05.000"
	switch {
	case kind == types.Date:
		layout, x = time.DateOnly, x*types.MicrosPerDay
	case way == up: // the log has milliseconds, and not every reader allows for what was cut off
		x += 999
	}
	if kind == types.TimestampTZ {
		layout += "Z07:00"
	}
	at := time.UnixMicro(x).UTC()
	if at.Year() < firstGregorianYear || at.Year() > lastYear {
		return ""
	}
	return quote(at.Format(layout))
}

func textBound(text string, way direction) string {
	if utf8.RuneCountInString(text) <= boundCharacters {
		return quote(text)
	}
	prefix := []rune(text[:min(len(text), boundCharacters*utf8.UTFMax)])[:boundCharacters]
	if way == down {
		return quote(string(prefix))
	}
	for i := len(prefix) - 1; i >= 0; i-- {
		if utf8.ValidRune(prefix[i] + 1) {
			return quote(string(append(prefix[:i], prefix[i]+1)))
		}
	}
	return ""
}

const (
	statsColumnsKey   = "delta.dataSkippingStatsColumns"
	indexedColumnsKey = "delta.dataSkippingNumIndexedCols"
)

// Skipping returns the configuration that names the columns by which readers may skip
// these files: those for which each file has bounds or only nulls. The protocol lets any
// bound be missing, but delta-rs's pyarrow reader takes a missing one to match no row.
func (s *Schema) Skipping(files []*Add) map[string]string {
	// Readers differ on how the list escapes these characters.
	names := slices.DeleteFunc(s.Stored.Names(), func(name string) bool { return strings.ContainsAny(name, ",.`") })
	if len(files) == 0 {
		names = nil
	}
	for _, file := range files {
		var stats struct {
			NumRecords int64
			MinValues  map[string]json.RawMessage
			NullCount  map[string]int64
		}
		err := json.Unmarshal([]byte(file.Stats), &stats)
		names = slices.DeleteFunc(names, func(name string) bool {
			return err != nil || stats.MinValues[name] == nil && stats.NullCount[name] != stats.NumRecords
		})
	}
	if len(names) == 0 {
		return map[string]string{indexedColumnsKey: "0"}
	}
	for i, name := range names {
		if !isIdentifier(name) {
			names[i] = "`" + name + "`"
		}
	}
	return map[string]string{statsColumnsKey: strings.Join(names, ",")}
}

func isIdentifier(name string) bool {
	const letters = "_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	return strings.IndexAny(name, letters) == 0 && strings.Trim(name, letters+"0123456789") == ""
}
