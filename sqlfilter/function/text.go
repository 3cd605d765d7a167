package function

import (
	"bytes"
	"math"
	"unicode"
	"unicode/utf8"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/sqlfilter"
	"example.com/tablefs/sqlfilter/predicate"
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
	"lower": inCase(predicate.LowerCase), "upper": inCase(predicate.UpperCase),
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
type textMaker func(c *sqlfilter.Call, row int) ([]byte, error)

func textual(maker textMaker, parameters ...parameter) function {
	return simple(types.String, maker.kernel, parameters...)
}

func (maker textMaker) kernel(c *sqlfilter.Call) error {
	for row := range c.Out.Spans {
		if c.Out.IsNull(row) || c.Skips(row) {
			continue
		}
		c.Text = c.Text[:0]
		text, err := maker(c, row)
		if err == nil {
			err = c.Allow(len(text))
		}
		if err != nil {
			return c.Failed(err)
		}
		c.Out.SetBytes(row, text)
	}
	return nil
}

func overPairs(compute func(a, b []byte) int64) sqlfilter.Kernel {
	return func(c *sqlfilter.Call) error {
		for i := range c.Out.Ints {
			c.Out.Ints[i] = compute(c.Args[0].Bytes(i), c.Args[1].Bytes(i))
		}
		return nil
	}
}

func textTest(test func(a, b []byte) bool) function {
	return simple(types.Boolean, overPairs(func(a, b []byte) int64 { return vector.Bit(test(a, b)) }), someText, someText)
}

func strpos(text, sought []byte) int64 {
	at := bytes.Index(text, sought)
	if at < 0 {
		return 0
	}
	return characters(text[:at]) + 1
}

func characters(text []byte) int64 { return int64(utf8.RuneCount(text)) }

func length(c *sqlfilter.Call) error {
	src := c.Args[0]
	for i := range c.Out.Ints {
		c.Out.Ints[i] = 0
		if src.Type.Kind != types.Array {
			c.Out.Ints[i] = characters(src.Bytes(i))
		} else if !src.IsNull(i) && !c.Skips(i) {
			for range types.Members(src.Bytes(i)) {
				c.Out.Ints[i]++
			}
		}
	}
	return nil
}

func inCase(to predicate.LetterCase) function {
	return textual(func(c *sqlfilter.Call, row int) ([]byte, error) {
		c.Text = to.Append(c.Text, c.Args[0].Bytes(row))
		return c.Text, nil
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

// countAt reads a position or a length, cut to what no text reaches so that sums cannot overflow.
func countAt(c *sqlfilter.Call, arg, row int) int64 {
	return min(max(c.Args[arg].Ints[row], -math.MaxUint32), math.MaxUint32)
}

// substring counts a negative start from the end, and a negative length backwards.
func substring(c *sqlfilter.Call, row int) ([]byte, error) {
	text, start, n := c.Args[0].Bytes(row), countAt(c, 1, row)-1, int64(math.MaxInt64/2)
	if len(c.Args) > 2 {
		n = countAt(c, 2, row)
	}
	if start < -1 {
		start += characters(text) + 1
	}
	from, to := max(min(start, start+n), 0), max(start, start+n)
	text = text[skipCharacters(text, from):]
	return text[:skipCharacters(text, to-from)], nil
}

func leftPart(c *sqlfilter.Call, row int) ([]byte, error) {
	text, n := c.Args[0].Bytes(row), countAt(c, 1, row)
	if n < 0 {
		n += characters(text)
	}
	return text[:skipCharacters(text, n)], nil
}

func rightPart(c *sqlfilter.Call, row int) ([]byte, error) {
	text, dropped := c.Args[0].Bytes(row), -countAt(c, 1, row)
	if dropped <= 0 {
		dropped += characters(text)
	}
	return text[skipCharacters(text, dropped):], nil
}

func trimming(trim func([]byte, func(rune) bool) []byte) function {
	return textual(func(c *sqlfilter.Call, row int) ([]byte, error) {
		if len(c.Args) == 1 {
			return trim(c.Args[0].Bytes(row), isSpace), nil
		}
		return trim(c.Args[0].Bytes(row), func(r rune) bool { return bytes.ContainsRune(c.Args[1].Bytes(row), r) }), nil
	}, someText, someText).withOptional(1)
}

func isSpace(r rune) bool { return r == ' ' || r >= utf8.RuneSelf && unicode.Is(unicode.Zs, r) }

func splitPart(c *sqlfilter.Call, row int) ([]byte, error) {
	text, separator, n := c.Args[0].Bytes(row), c.Args[1].Bytes(row), countAt(c, 2, row)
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

// NewConcat is ||, which unlike concat is null if either side is.
func NewConcat(left, right sqlfilter.Expr) (sqlfilter.Expr, error) {
	if left.Type().IsNested() || right.Type().IsNested() {
		return nil, fault.Invalid.Errorf("cannot compute %s: || does not join nested values; cast them to STRING to join their text",
			sqlfilter.Infix(left, syntax.Concat, right)())
	}
	result := types.Of(types.String)
	if left.Type().Kind == types.Binary && right.Type().Kind == types.Binary {
		result = left.Type()
	}
	operands, err := sqlfilter.CastAll(func(types.Type) types.Type { return result }, left, right)
	if err != nil {
		return nil, err
	}
	return (&sqlfilter.Operation{
		Node:     sqlfilter.NewNode(result, operands...),
		Kernel:   textMaker(concat).kernel,
		PerEntry: true,
		Spell:    sqlfilter.Infix(left, syntax.Concat, right),
	}).Build()
}
