package main

import (
	"math"
	"math/rand/v2"
	"strconv"
)

var doublesGenerator = generator{
	name:      "doubles",
	header:    "id,sensor" + joinMeasures(func(m measure) string { return "," + m.name }) + "\n",
	appendRow: appendReading,
	small:     6_400,
	usual:     2_500_000,
}

const (
	readingSeed = 0x646f75626c65
	sensors     = 2000
)

// A measure is a column of doubles. Each is printed as the shortest text that reads back the same.
type measure struct {
	name      string
	nullShare float64
	value     func(*rand.Rand) float64
}

var measures = []measure{
	// Computed values, of 16 or 17 digits.
	{"x", 0.02, func(r *rand.Rand) float64 { return r.NormFloat64() }},
	{"y", 0.02, func(r *rand.Rand) float64 { return 250 + 40*r.NormFloat64() }},
	{"score", 0.1, func(r *rand.Rand) float64 { return r.Float64() }},
	{"energy", 0.05, func(r *rand.Rand) float64 { return math.Exp(5 + 2*r.NormFloat64()) }},
	{"residual", 0.6, func(r *rand.Rand) float64 { return r.NormFloat64() / 1000 }},
	// Measurements, of a few.
	{"temperature", 0.05, func(r *rand.Rand) float64 { return toPlaces(14+9*r.NormFloat64(), 2) }},
	{"humidity", 0.2, func(r *rand.Rand) float64 { return toPlaces(100*r.Float64(), 1) }},
	{"pressure", 0.1, func(r *rand.Rand) float64 { return toPlaces(1013+12*r.NormFloat64(), 3) }},
	{"latitude", 0.01, func(r *rand.Rand) float64 { return toPlaces(35+25*r.Float64(), 6) }},
	// Sums of two measurements: most are short, and some are like 0.30000000000000004.
	{"rain", 0.4, func(r *rand.Rand) float64 { return toPlaces(r.ExpFloat64(), 1) + toPlaces(r.ExpFloat64(), 1) }},
	// Values with exponents.
	{"p_value", 0.3, func(r *rand.Rand) float64 { return math.Pow(10, -30*r.Float64()) }},
	{"flux", 0.15, func(r *rand.Rand) float64 { return toDigits(math.Pow(10, 21+9*r.Float64()), 5) }},
}

func joinMeasures(text func(measure) string) (joined string) {
	for _, m := range measures {
		joined += text(m)
	}
	return joined
}

func toPlaces(x float64, places int) float64 {
	return math.Round(x*math.Pow10(places))/math.Pow10(places) + 0 // adding zero turns -0 into 0
}

func toDigits(x float64, digits int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'e', digits-1, 64), 64) // a formatted number parses
	return rounded
}

func appendReading(line []byte, row int) []byte {
	random := randomFor(readingSeed, row)
	line = append(strconv.AppendInt(line, int64(row+1), 10), ',')
	line = strconv.AppendInt(line, int64(1+random.IntN(sensors)), 10)
	for _, m := range measures {
		if line = append(line, ','); random.Float64() >= m.nullShare {
			line = appendDouble(line, m.value(random))
		}
	}
	return append(line, '\n')
}

// appendDouble spells a number as Python does, which wrote many such files.
func appendDouble(line []byte, x float64) []byte {
	switch size := math.Abs(x); {
	case size != 0 && (size < 1e-4 || size >= 1e16):
		return strconv.AppendFloat(line, x, 'e', -1, 64)
	case x == math.Trunc(x):
		return strconv.AppendFloat(line, x, 'f', 1, 64)
	default:
		return strconv.AppendFloat(line, x, 'f', -1, 64)
	}
}
