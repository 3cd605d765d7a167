package infer

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

func TestNearestDoubleAgreesWithPrinting(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	const rounds = 200_000
	sure := 0
	for round := range rounds {
		f := (0.1 + 0.9*random.Float64()) * math.Pow10(random.IntN(17)-4)
		if round%16 == 0 {
			f = math.Float64frombits(math.Float64bits(math.Ldexp(1, random.IntN(50)-12)) + uint64(random.IntN(9)) - 4)
		}
		text := strconv.FormatFloat(f, 'g', [...]int{-1, -1, 16, 17}[random.IntN(4)], 64)
		var want decimal
		if round%5 == 0 {
			text = text[:len(text)-1] + strconv.Itoa(random.IntN(10))
		}
		if strings.Contains(text, "e") || !want.parse([]byte(text), '.') {
			continue
		}
		got, judged := nearestDouble(uint64(atoi(want.digits[:want.count])), want.scale)
		if judged == lossy {
			continue
		}
		sure++
		if nearest, _ := want.float(false); got != nearest || judged != want.fidelity() {
			t.Fatalf("%s: got %v with fidelity %d, want %v with %d", text, got, judged, nearest, want.fidelity())
		}
	}
	if sure < rounds*2/3 {
		t.Errorf("only %d of %d numbers took the short way", sure, rounds)
	}
}
