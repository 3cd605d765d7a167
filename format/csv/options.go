package csv

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"example.com/tablefs/format/charset"
	"example.com/tablefs/internal/fault"
)

// Setting is a property that is worked out from each file unless it is given.
type Setting[T any] struct {
	Value T
	Given bool
}

// Given returns a setting with a fixed value.
func Given[T any](value T) Setting[T] { return Setting[T]{value, true} }

// Options holds the reading properties that concern a file's layout.
type Options struct {
	Delimiter  Setting[byte]
	Quote      Setting[byte] // 0 for none
	Escape     Setting[byte] // 0, or the quote itself, for doubled quotes
	HeaderRows Setting[int]  // the first holds the names; the others are skipped
	SkipRows   Setting[int]  // lines above the header, blank ones included
	SkipFooter Setting[int]  // rows at the end, blank ones not included
	// Encoding applies when there is no byte-order mark. Nil means UTF-8.
	Encoding *charset.Charset
	// Bare, if set, overrides HeaderRows, SkipRows and SkipFooter.
	Bare *Bare
}

var characterNames = map[string]byte{
	"comma": ',', "semicolon": ';', "tab": '\t', `\t`: '\t', "pipe": '|', "space": ' ',
	"backslash": '\\', "none": 0, "": 0,
}

// Set sets a property from its text. It reports false for a property that is not in Options.
func (o *Options) Set(name, value string) (known bool, err error) {
	switch name {
	case "delimiter":
		err = setCharacter(&o.Delimiter, name, value, "comma, semicolon, tab, pipe or space", false)
	case "quote":
		err = setCharacter(&o.Quote, name, value, "none", true)
	case "escape":
		err = setCharacter(&o.Escape, name, value, "backslash or none", true)
	case "header":
		err = o.setHeader(value)
	case "skip_rows":
		err = setCount(&o.SkipRows, name, value)
	case "skip_footer":
		err = setCount(&o.SkipFooter, name, value)
	case "encoding":
		o.Encoding, err = charset.Find(value)
	default:
		return false, nil
	}
	return true, err
}

func setCharacter(setting *Setting[byte], name, value, names string, optional bool) error {
	c, ok := characterNames[strings.ToLower(value)]
	if !ok && len(value) == 1 {
		c = value[0]
		ok = canDelimit(c)
	}
	if !ok || !optional && c == 0 || optional && c == ' ' {
		return fault.Invalid.Errorf("%s cannot be %q; give one ASCII punctuation mark, or %s", name, value, names)
	}
	*setting = Given(c)
	return nil
}

func canDelimit(c byte) bool {
	return c != 0 && c != '\n' && c != '\r' && c < utf8.RuneSelf && !unicode.IsLetter(rune(c)) && !unicode.IsDigit(rune(c))
}

func setCount(setting *Setting[int], name, value string) error {
	n, err := strconv.ParseUint(value, 10, 31)
	if err != nil {
		return fault.Invalid.Errorf("%s cannot be %q; give a number of rows", name, value)
	}
	*setting = Given(int(n))
	return nil
}

func (o *Options) setHeader(value string) error {
	switch strings.ToLower(value) {
	case "true":
		o.HeaderRows = Given(1)
	case "false":
		o.HeaderRows = Given(0)
	default:
		if setCount(&o.HeaderRows, "header", value) != nil {
			return fault.Invalid.Errorf("header cannot be %q; give true, false or the number of header rows", value)
		}
	}
	return nil
}
