package render

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"example.com/tablefs/format/charset"
	"example.com/tablefs/format/csv"
	"example.com/tablefs/format/timefmt"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/limits"
)

// Options are the settings of with: steps. The zero value leaves each format as it is by default.
type Options struct {
	given        []string
	layout       csv.Options // the delimiter and the quote, which are spelled as for reading
	noHeader     bool
	crlf         bool
	null         string
	charset      *charset.Charset
	dates        *timefmt.Format
	decimalComma bool
	widths       []int
}

const optionNames = "header, delimiter, quote, line_end, null, encoding, date_format, decimal_mark and widths"

// With returns the options after some more settings, which override earlier ones.
func (o Options) With(settings map[string]string) (Options, error) {
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		if err := o.set(name, settings[name]); err != nil {
			return o, err
		}
		o.given = append(slices.Clip(o.given), name)
	}
	return o, nil
}

func (o *Options) set(name, value string) (err error) {
	switch name {
	case "delimiter", "quote":
		_, err = o.layout.Set(name, value)
	case "header":
		o.noHeader, err = choose(name, value, []string{"true"}, []string{"false"})
	case "line_end":
		o.crlf, err = choose(name, value, []string{"lf", `\n`}, []string{"crlf", `\r\n`})
	case "decimal_mark":
		o.decimalComma, err = choose(name, value, []string{"point", "dot", "."}, []string{"comma", ","})
	case "null":
		if o.null = value; strings.ContainsAny(value, "\r\n") {
			err = fault.Invalid.Errorf("null cannot be %q, which holds a line break", value)
		}
	case "encoding":
		o.charset, err = charset.Find(value)
	case "date_format":
		o.dates, err = timefmt.DateFormat(value)
	case "widths":
		o.widths, err = parseWidths(value)
	default:
		err = fault.Invalid.Errorf("%q is not an output setting; those are %s", name, optionNames)
	}
	return err
}

// choose reports whether a value is one of the spellings of the second choice.
func choose(name, value string, first, second []string) (bool, error) {
	word := strings.ToLower(value)
	if !slices.Contains(first, word) && !slices.Contains(second, word) {
		return false, fault.Invalid.Errorf("%s cannot be %q; use %s or %s", name, value, first[0], second[0])
	}
	return slices.Contains(second, word), nil
}

func parseWidths(value string) (widths []int, err error) {
	for text := range strings.SplitSeq(value, ",") {
		width, err := strconv.Atoi(strings.TrimSpace(text))
		if err != nil || width < 1 || width > limits.FixedRowCharacters {
			return nil, fault.Invalid.Errorf("widths cannot be %q; give a number from 1 to %d for each column, as in widths=8,20,10", value, limits.FixedRowCharacters)
		}
		widths = append(widths, width)
	}
	return widths, nil
}

// Header reports whether the names of the columns are wanted.
func (o Options) Header() bool { return !o.noHeader }

// Only refuses settings other than those that a file has a use for.
func (o Options) Only(file string, names ...string) error {
	for _, name := range o.given {
		if !slices.Contains(names, name) {
			return fault.Invalid.Errorf("the setting %s does not apply to %s; remove it from with:", name, file)
		}
	}
	return nil
}

func (o Options) lineEnd() string {
	if o.crlf {
		return "\r\n"
	}
	return "\n"
}
