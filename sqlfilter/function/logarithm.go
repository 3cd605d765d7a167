package function

import (
	"errors"
	"fmt"
	"math"

	"example.com/tablefs/format/types"
	"example.com/tablefs/sqlfilter"
)

// logarithmFunctions, and the square root, have no result for some numbers.
var logarithmFunctions = map[string]function{
	"sqrt":  simple(types.Double, squareRoots.kernel, aDouble),
	"ln":    simple(types.Double, logarithms(math.Log).kernel, aDouble),
	"log2":  simple(types.Double, logarithms(math.Log2).kernel, aDouble),
	"log10": simple(types.Double, logarithms(log10).kernel, aDouble),
	"log":   simple(types.Double, logarithmToBase, aDouble, aDouble).withOptional(1),
}

// partial is a function that refuses the numbers below its least. NaN is below none.
type partial struct {
	result  string
	least   float64
	compute func(float64) float64
}

var squareRoots = partial{"square root", 0, math.Sqrt}

func logarithms(log func(float64) float64) partial {
	return partial{"logarithm", math.SmallestNonzeroFloat64, log}
}

func (p partial) refusal(x float64) error {
	return fmt.Errorf("%v has no %s; filter out those rows first", x, p.result)
}

func (p partial) kernel(c *sqlfilter.Call) error {
	for row := range c.Out.Ints {
		x := doubleAt(c, 0, row)
		if x < p.least && !c.Out.IsNull(row) && !c.Skips(row) {
			return c.Failed(p.refusal(x))
		}
		c.Out.Ints[row] = types.FloatKey(p.compute(x))
	}
	return nil
}

// log10 is exact for a power of ten, where math.Log10(1000) falls just short of 3.
func log10(x float64) float64 {
	approximate := math.Log10(x)
	if whole := math.Round(approximate); math.Abs(whole) <= 308 && math.Pow10(int(whole)) == x {
		return whole
	}
	return approximate
}

func logarithmToBase(c *sqlfilter.Call) error {
	common := logarithms(log10)
	if len(c.Args) == 1 {
		return common.kernel(c)
	}
	return c.EachRow(func(row int) (types.Value, error) {
		base, x := doubleAt(c, 0, row), doubleAt(c, 1, row)
		switch {
		case x < common.least:
			return types.Value{}, common.refusal(x)
		case base < common.least || base == 1:
			return types.Value{}, errors.New("the base must be above 0, and not 1; filter out the other rows first")
		}
		return types.FloatValue(log10(x) / log10(base)), nil
	})
}
