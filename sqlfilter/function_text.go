package sqlfilter

import (
	"bytes"
	"fmt"
	"math"
	"unicode"
	"unicode/utf8"

	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/limits"
	"example.com/tablefs/sqlfilter/syntax"
)

var (
	substringFunction = textual(substring, someText, aCount, aCount).withOptional(1)
	strposFunction    = simple(types.BigInt, overPairs(strpos), someText, someText)
	lengthFunction    = simple(types.BigInt, length, parameter{name: "text or array", accepts: func(t types.Type) bool {
		return t.IsString() || t.Kind == types.Array
	}})
)

var textFunctions = map[string]function{
	"lower": inCase(lowerCase), "upper": inCase(upperCase),
	"length": lengthFunction, "len": lengthFunction,
	"substring": substringFunction, "substr": substringFunction,
	"strpos": strposFunction, "instr": strposFunction,
	"left":        textual(leftPart, someText, aCount),
	"right":       textual(rightPart, someText, aCount),
	"trim":        trimming(bytes.TrimFunc),
	"ltrim":       trimming(bytes.TrimLeftFunc),
	"rtrim":       trimming(bytes.TrimRightFunc),
	"split_part":  textual(splitPart, someText, someText, aCount),
	"starts_with": textTest(bytes.HasPrefix), "ends_with": textTest(bytes.HasSuffix), "contains": textTest(bytes.Contains),
}

// textMaker returns the text of one row: a part of an argument, or what it has built in call.text.
type textMaker func(c *call, row int) ([]byte, error)

var errTextTooLong = fmt.Errorf("the result is over %d MiB; make it shorter", limits.TextBytes>>20)

func textual(maker textMaker, parameters ...parameter) function {
	return simple(types.String, maker.kernel, parameters...)
}

func (maker textMaker) kernel(c *call) error {
	for row := range c.out.Spans {
		if c.out.IsNull(row) || c.skips(row) {
			continue
		}
		c.text = c.text[:0]
		text, err := maker(c, row)
		switch {
		case err != nil:
			return c.failed(err)
		case len(text) > limits.TextBytes:
			return c.failed(errTextTooLong)
		case len(c.out.Data)+len(text) > limits.BatchTextBytes:
			return c.failed(fmt.Errorf("the results for %d rows are over %d MiB; make them shorter", row+1, limits.BatchTextBytes>>20))
		}
		c.out.SetBytes(row, text)
	}
	return nil
}

func overPairs(compute func(a, b []byte) int64) kernel {
	return func(c *call) error {
		for i := range c.out.Ints {
			c.out.Ints[i] = compute(c.args[0].Bytes(i), c.args[1].Bytes(i))
		}
		return nil
	}
}

func textTest(test func(a, b []byte) bool) function {
	return simple(types.Boolean, overPairs(func(a, b []byte) int64 { return bit(test(a, b)) }), someText, someText)
}

func strpos(text, sought []byte) int64 {
	at := bytes.Index(text, sought)
	if at < 0 {
		return 0
	}
	return characters(text[:at]) + 1
}

func characters(text []byte) int64 { return int64(utf8.RuneCount(text)) }

func length(c *call) error {
	src := c.args[0]
	for i := range c.out.Ints {
		c.out.Ints[i] = 0
		if src.Type.Kind != types.Array {
			c.out.Ints[i] = characters(src.Bytes(i))
		} else if !src.IsNull(i) && !c.skips(i) {
			for range types.Members(src.Bytes(i)) {
				c.out.Ints[i]++
			}
		}
	}
	return nil
}

func inCase(to letterCase) function {
	return textual(func(c *call, row int) ([]byte, error) {
		c.text = to.append(c.text, c.args[0].Bytes(row))
		return c.text, nil
	}, someText)
}

// skipCharacters returns the offset after n characters, within the text's bounds.
func skipCharacters(text []byte, n int64) (at int) {
	for ; n > 0 && at < len(text); n-- {
		for at++; at < len(text) && !utf8.RuneStart(text[at]); {
			at++
		}
	}
	return at
}

// count reads a position or a length, cut to what no text reaches so that sums cannot overflow.
func (c *call) count(arg, row int) int64 {
	return min(max(c.args[arg].Ints[row], -math.MaxUint32), math.MaxUint32)
}

// substring counts a negative start from the end, and a negative length backwards.
func substring(c *call, row int) ([]byte, error) {
	text, start, n := c.args[0].Bytes(row), c.count(1, row)-1, int64(math.MaxInt64/2)
	if len(c.args) > 2 {
		n = c.count(2, row)
	}
	if start < -1 {
		start += characters(text) + 1
	}
	from, to := max(min(start, start+n), 0), max(start, start+n)
	text = text[skipCharacters(text, from):]
	return text[:skipCharacters(text, to-from)], nil
}

func leftPart(c *call, row int) ([]byte, error) {
	text, n := c.args[0].Bytes(row), c.count(1, row)
	if n < 0 {
		n += characters(text)
	}
	return text[:skipCharacters(text, n)], nil
}

func rightPart(c *call, row int) ([]byte, error) {
	text, dropped := c.args[0].Bytes(row), -c.count(1, row)
	if dropped <= 0 {
		dropped += characters(text)
	}
	return text[skipCharacters(text, dropped):], nil
}

func trimming(trim func([]byte, func(rune) bool) []byte) function {
	return textual(func(c *call, row int) ([]byte, error) {
		if len(c.args) == 1 {
			return trim(c.args[0].Bytes(row), isSpace), nil
		}
		return trim(c.args[0].Bytes(row), func(r rune) bool { return bytes.ContainsRune(c.args[1].Bytes(row), r) }), nil
	}, someText, someText).withOptional(1)
}

func isSpace(r rune) bool { return r == ' ' || r >= utf8.RuneSelf && unicode.Is(unicode.Zs, r) }

func splitPart(c *call, row int) ([]byte, error) {
	text, separator, n := c.args[0].Bytes(row), c.args[1].Bytes(row), c.count(2, row)
	if n < 0 {
		n++
		for range bytes.SplitSeq(text, separator) {
			n++
		}
	}
	for part := range bytes.SplitSeq(text, separator) {
		if n--; n == 0 {
			return part, nil
		}
	}
	return nil, nil
}

// newConcat is ||, which unlike concat is null if either side is.
func newConcat(left, right Expr) (Expr, error) {
	if left.Type().IsNested() || right.Type().IsNested() {
		return nil, fault.Invalid.Errorf("cannot compute %s: || does not join nested values; cast them to STRING to join their text",
			infix(left, syntax.Concat, right)())
	}
	result := types.Of(types.String)
	if left.Type().Kind == types.Binary && right.Type().Kind == types.Binary {
		result = left.Type()
	}
	operands, err := castAll(func(types.Type) types.Type { return result }, left, right)
	if err != nil {
		return nil, err
	}
	return (&operation{
		node:     newNode(result, operands...),
		kernel:   textMaker(concat).kernel,
		perEntry: true,
		spell:    infix(left, syntax.Concat, right),
	}).build()
}
