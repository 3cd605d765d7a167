package textorder

import (
	"regexp"
	"slices"
	"strings"

	"example.com/tablefs/format/cell"
	"example.com/tablefs/format/vector"
)

var (
	// dialledName matches the name of a column whose digits are an identifier, whatever their width.
	dialledName = regexp.MustCompile(`(?i)phone|msisdn|isbn|(^|[^a-z])(tel|fax|mobile|cell|dial(l?ing)?|calling|prefix)($|[^a-z])|(code|_id)$`)
	// dialled matches a telephone number that is not just plain digits.
	dialled = regexp.MustCompile(`^([+0]\d{7,}|\+?[\d(][\d ()./-]*[ )/-]\d{4,})$`)
)

// mostlyCodes reports whether the numbers name something, as 007 and a telephone number do.
func (c census) mostlyCodes() bool {
	const shortestPhone, longestPhone, longestPrefix = 10, 13, 4
	var n cell.Number
	codes, long, signed, widths := 0, 0, 0, map[int]bool{}
	for _, i := range c.numbers {
		text := strings.TrimSpace(c.Values[i])
		if !n.Parse([]byte(text)) {
			continue
		}
		digits := n.Value().Count
		switch widths[digits] = true; {
		case n.Doubt == cell.MaybeCode && text[0] == '+' && !n.Padded:
			signed += int(vector.Bit(digits <= longestPrefix))
		case n.Doubt >= cell.MaybeCode, n.Doubt == cell.PlainDigits && n.Padded:
			codes++
		case n.Doubt == cell.PlainDigits && digits >= shortestPhone && digits <= longestPhone:
			long++
		}
	}
	// +44 and 4930123456 are as likely amounts, so something else must speak for them.
	switch {
	case dialledName.MatchString(c.Name):
		codes += long + signed
	case len(widths) == 1 || slices.ContainsFunc(c.Values, dialled.MatchString):
		codes += long
	}
	return 2*codes > len(c.numbers)
}
