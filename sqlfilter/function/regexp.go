package function

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/limits"
	"example.com/tablefs/sqlfilter"
)

var (
	aPattern    = parameter{name: "pattern", accepts: types.Type.IsString}
	someOptions = parameter{name: "options", accepts: types.Type.IsString}
)

var regexpFunctions = map[string]function{
	"regexp_matches":    withRegexp(types.Boolean, false, matchRegexp, someText, aPattern, someOptions).withOptional(1),
	"regexp_full_match": withRegexp(types.Boolean, true, matchRegexp, someText, aPattern, someOptions).withOptional(1),
	"regexp_replace":    withRegexp(types.String, false, replaceRegexp, someText, aPattern, someText, someOptions).withOptional(1),
	"regexp_extract":    withRegexp(types.String, false, extractRegexp, someText, aPattern, aCount, someOptions).withOptional(2),
}

// matcher compiles the pattern in a call's second argument. A run of a kernel has its own copy.
type matcher struct {
	flags                  string
	whole, literal, global bool

	source   string
	compiled *regexp.Regexp
}

func withRegexp(result types.Kind, whole bool, run func(matcher, *sqlfilter.Call) error, parameters ...parameter) function {
	return function{parameters: parameters, prepare: func(args []sqlfilter.Expr, _ *sqlfilter.Clock) (_ types.Type, _ sqlfilter.Kernel, err error) {
		m := matcher{whole: whole}
		if len(args) == len(parameters) {
			err = m.readOptions(args[len(args)-1])
		}
		if pattern, ok := args[1].(*sqlfilter.Constant); ok && err == nil {
			err = m.use([]byte(pattern.Value.Text))
		}
		return types.Of(result), func(c *sqlfilter.Call) error { return run(m, c) }, err
	}}
}

func (m *matcher) readOptions(arg sqlfilter.Expr) error {
	options, err := fixed(arg, "the options")
	for _, option := range options.Text {
		switch option {
		case 'i', 's':
			m.flags += "(?" + string(option) + ")"
		case 'c':
			m.flags += "(?-i)"
		case 'm', 'n', 'p':
			m.flags += "(?-s)"
		case 'l':
			m.literal = true
		case 'g':
			m.global = true
		default:
			return fmt.Errorf("%q is not an option; use c, i, s, n, l or g", option)
		}
	}
	return err
}

func (m *matcher) use(pattern []byte) (err error) {
	if m.compiled != nil && m.source == string(pattern) {
		return nil
	}
	m.source = string(pattern)
	source := m.source
	if m.literal {
		source = regexp.QuoteMeta(source)
	}
	if m.compiled, err = regexp.Compile(m.flags + source); err == nil && m.whole {
		m.compiled, err = regexp.Compile(m.flags + `\A(?:` + source + `)\z`)
	}
	return err
}

func matchRegexp(m matcher, c *sqlfilter.Call) error {
	return c.EachRow(func(row int) (types.Value, error) {
		err := m.use(c.Args[1].Bytes(row))
		return types.BoolValue(err == nil && m.compiled.Match(c.Args[0].Bytes(row))), err
	})
}

func extractRegexp(m matcher, c *sqlfilter.Call) error {
	return textMaker(func(c *sqlfilter.Call, row int) ([]byte, error) {
		if err := m.use(c.Args[1].Bytes(row)); err != nil {
			return nil, err
		}
		var group int64
		if len(c.Args) > 2 {
			group = countAt(c, 2, row)
		}
		if group < 0 {
			return nil, errors.New("the groups count from 1, and 0 is the whole match")
		}
		if groups := m.compiled.FindSubmatch(c.Args[0].Bytes(row)); group < int64(len(groups)) {
			return groups[group], nil
		}
		return nil, nil
	}).kernel(c)
}

func replaceRegexp(m matcher, c *sqlfilter.Call) error {
	return textMaker(func(c *sqlfilter.Call, row int) (_ []byte, err error) {
		if err := m.use(c.Args[1].Bytes(row)); err != nil {
			return nil, err
		}
		text, done := c.Args[0].Bytes(row), 0
		most := 1
		allowed := min(limits.RegexpMatches, limits.Row.Bytes()/32) // each takes about 64 bytes
		if m.global {
			most = allowed/(m.compiled.NumSubexp()+1) + 1
		}
		matches := m.compiled.FindAllSubmatchIndex(text, most)
		if m.global && len(matches) == most {
			return nil, fmt.Errorf("one value has over %d matches and groups; use a pattern that matches less often", allowed)
		}
		for _, match := range matches {
			c.Text, done = append(c.Text, text[done:match[0]]...), match[1]
			if c.Text, err = expand(c, c.Args[2].Bytes(row), text, match); err != nil {
				return nil, err
			}
		}
		c.Text = append(c.Text, text[done:]...)
		return c.Text, nil
	}).kernel(c)
}

// expand appends a replacement, in which \0 is the match and \1 to \9 are its groups.
func expand(c *sqlfilter.Call, replacement, text []byte, match []int) ([]byte, error) {
	dst := c.Text
	for i := 0; i < len(replacement); i++ {
		if replacement[i] != '\\' {
			dst = append(dst, replacement[i])
			continue
		}
		group := -1
		if i++; i < len(replacement) {
			group = strings.IndexByte(`0123456789\`, replacement[i])
		}
		switch {
		case group == 10:
			dst = append(dst, '\\')
		case group < 0 || 2*group >= len(match):
			return nil, errors.New(`in the replacement, write \\ for a backslash, or \1 to \9 for a group that the pattern has`)
		case match[2*group] >= 0:
			if err := c.Allow(len(dst) + match[2*group+1] - match[2*group]); err != nil {
				return nil, err
			}
			dst = append(dst, text[match[2*group]:match[2*group+1]]...)
		}
	}
	return dst, c.Allow(len(dst))
}
