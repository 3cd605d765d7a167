package kernel

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/simd"
)

// someText spells a double in one of the ways that programs do, and now and then spoils it.
func someText(r *rand.Rand, f float64) []byte {
	verb, precision := "ggeEf"[r.IntN(5)], [...]int{-1, -1, -1, 15, 16, 17, 18, r.IntN(24)}[r.IntN(8)]
	if math.Abs(f) > 1e25 && verb == 'f' {
		verb = 'g'
	}
	text := strconv.AppendFloat(nil, f, verb, precision, 64)
	switch at := r.IntN(len(text)); r.IntN(16) {
	case 0:
		text[at] = "0123456789.,-+eE "[r.IntN(17)]
	case 1:
		text[at] = byte(r.IntN(256))
	case 2:
		text = append(text[:at], text[at+1:]...)
	case 3:
		text = text[:at]
	case 4: // halfway between two doubles
		text = strconv.AppendUint(nil, (1<<53|r.Uint64N(1<<53)|1)<<r.IntN(6), 10)
	}
	return text
}

func TestNumbersParseAsStrconvDoes(t *testing.T) {
	defer func(was bool) { simd.AVX512 = was }(simd.AVX512)
	wide, r := simd.AVX512, rand.New(rand.NewPCG(3, 4))
	for name, kind := range someDoubles(r) {
		*r = *rand.New(rand.NewPCG(uint64(len(name)), 4))
		for range 3000 {
			var data []byte
			spans := make([]vector.Span, NumberGroup-r.IntN(3))
			for i := range spans {
				spans[i].Start = uint32(len(data))
				data = append(data, someText(r, math.Copysign(kind.next(), r.Float64()-0.5))...)
				spans[i].End = uint32(len(data))
			}
			var fast, plain Numbers
			simd.AVX512 = wide
			fast.Parse(spans, data, '.')
			simd.AVX512 = false
			plain.Parse(spans, data, '.')
			for i, span := range spans {
				text, shape := string(data[span.Start:span.End]), plain.Shapes[i]
				if shape&fast.Shapes[i]&Declined != 0 || fast.Shapes[i]&^shape&Tied != 0 {
					continue
				}
				if fast.Shapes[i] != shape || fast.Keys[i] != plain.Keys[i] || fast.Digits[i] != plain.Digits[i] {
					t.Fatalf("%q is %x, %d, %b with SIMD and %x, %d, %b without", text, fast.Keys[i], fast.Digits[i], fast.Shapes[i], plain.Keys[i], plain.Digits[i], shape)
				}
				if text != "" && shape&Tied == 0 {
					checkNumber(t, text, plain.Keys[i], plain.Digits[i], shape)
				}
			}
		}
	}
}

func checkNumber(t *testing.T, text string, key int64, digits uint64, shape Shape) {
	want, err := strconv.ParseFloat(text, 64)
	if err != nil || key != types.FloatKey(want) {
		t.Fatalf("%q is %v, want %v (%v)", text, types.KeyFloat(key), want, err)
	}
	written := strings.TrimRight(strconv.FormatUint(digits, 10), "0")
	printsAs := func(precision int) bool {
		mantissa, _, _ := strings.Cut(strconv.FormatFloat(math.Abs(want), 'e', precision, 64), "e")
		return digits == 0 || strings.Replace(mantissa, ".", "", 1) == written
	}
	if shape&(MayOverprint|MayLose) == 0 && !printsAs(-1) || shape&MayLose == 0 && !printsAs(-1) && !printsAs(len(written)-1) {
		t.Fatalf("%q has the shape %b, though it prints as %v", text, shape, want)
	}
}

func randomNumbers() (spans []vector.Span, data []byte) {
	r := rand.New(rand.NewPCG(5, 6))
	for range 1 << 14 {
		start := len(data)
		data = strconv.AppendFloat(data, r.NormFloat64()*math.Pow10(r.IntN(20)-12), 'g', -1, 64)
		spans = append(spans, vector.Span{Start: uint32(start), End: uint32(len(data))})
	}
	return spans, data
}

func TestShortestSpellingsRaiseNoDoubt(t *testing.T) {
	spans, data := randomNumbers()
	var n Numbers
	for ; len(spans) > 0; spans = spans[NumberGroup:] {
		n.Parse(spans, data, '.')
		for i, shape := range n.Shapes {
			if shape&(Present|MayOverprint|MayLose|Declined) != Present {
				t.Fatalf("%s has the shape %b", data[spans[i].Start:spans[i].End], shape)
			}
		}
	}
}

func BenchmarkNumbers(b *testing.B) {
	defer func(was bool) { simd.AVX512 = was }(simd.AVX512)
	spans, data := randomNumbers()
	for way, wide := range map[string]bool{"simd": simd.AVX512, "plain": false} {
		b.Run(way, func(b *testing.B) {
			var n Numbers
			simd.AVX512 = wide
			for i := 0; i < b.N; i += NumberGroup {
				n.Parse(spans[i%len(spans):], data, '.')
			}
		})
	}
}
