package function

import (
	"bytes"
	"errors"
	"slices"

	"github.com/rivo/uniseg"

	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/limits"
	"example.com/tablefs/sqlfilter"
)

// buildingFunctions can make text longer than their arguments. Each checks the length before it takes the memory.
var buildingFunctions = map[string]function{
	"concat":    overAll(textual(concat, asText)),
	"concat_ws": overAll(textual(concatWith, asText, asText)),
	"replace":   textual(replace, someText, someText, someText),
	"repeat":    textual(repeat, someText, aCount),
	"reverse":   textual(reverse, someText),
	"lpad":      padding(true),
	"rpad":      padding(false),
}

func overAll(f function) function {
	f.repeats, f.seesNulls = true, true
	return f
}

func concat(c *sqlfilter.Call, row int) ([]byte, error) { return joined(c, row, nil, c.Args) }

func concatWith(c *sqlfilter.Call, row int) ([]byte, error) {
	if c.Args[0].IsNull(row) {
		c.Out.SetNull(row)
		return nil, nil
	}
	return joined(c, row, c.Args[0].Bytes(row), c.Args[1:])
}

func joined(c *sqlfilter.Call, row int, separator []byte, parts []*vector.Vector) ([]byte, error) {
	var before []byte
	for _, part := range parts {
		if part.IsNull(row) {
			continue
		}
		if err := c.Allow(len(c.Text) + len(before) + part.Spans[row].Len()); err != nil {
			return nil, err
		}
		c.Text, before = append(append(c.Text, before...), part.Bytes(row)...), separator
	}
	return c.Text, nil
}

func replace(c *sqlfilter.Call, row int) ([]byte, error) {
	text, old, with := c.Args[0].Bytes(row), c.Args[1].Bytes(row), c.Args[2].Bytes(row)
	if len(old) == 0 {
		return text, nil
	}
	if len(with) > len(old) {
		if err := c.Allow(len(text) + bytes.Count(text, old)*(len(with)-len(old))); err != nil {
			return nil, err
		}
	}
	for {
		before, after, found := bytes.Cut(text, old)
		if c.Text = append(c.Text, before...); !found {
			break
		}
		c.Text, text = append(c.Text, with...), after
	}
	return c.Text, nil
}

func repeat(c *sqlfilter.Call, row int) ([]byte, error) {
	err := appendRepeated(c, c.Args[0].Bytes(row), countAt(c, 1, row))
	return c.Text, err
}

func appendRepeated(c *sqlfilter.Call, text []byte, times int64) error {
	if len(text) == 0 {
		return nil
	}
	if times <= 0 {
		return nil
	}
	start, length := len(c.Text), int(min(times, limits.RowBytes+1))*len(text)
	if err := c.Allow(start + length); err != nil {
		return err
	}
	c.Text = append(slices.Grow(c.Text, length), text...)
	for end := start + length; len(c.Text) < end; {
		c.Text = append(c.Text, c.Text[start:min(len(c.Text), start+end-len(c.Text))]...)
	}
	return nil
}

func padding(onLeft bool) function {
	return textual(func(c *sqlfilter.Call, row int) ([]byte, error) {
		text, width, pad := c.Args[0].Bytes(row), countAt(c, 1, row), c.Args[2].Bytes(row)
		missing := width - characters(text)
		switch {
		case missing <= 0:
			return text[:skipCharacters(text, width)], nil
		case len(pad) == 0:
			return nil, errors.New("the padding is empty; give at least one character")
		case !onLeft:
			c.Text, text = append(c.Text, text...), nil
		}
		if err := appendRepeated(c, pad, missing/characters(pad)); err != nil {
			return nil, err
		}
		c.Text = append(append(c.Text, pad[:skipCharacters(pad, missing%characters(pad))]...), text...)
		return c.Text, nil
	}, someText, aCount, someText)
}

// reverse keeps each accent on its letter, and each emoji whole.
func reverse(c *sqlfilter.Call, row int) ([]byte, error) {
	text := c.Args[0].Bytes(row)
	c.Text = append(c.Text, text...)
	if characters(text) == int64(len(text)) {
		slices.Reverse(c.Text)
		return c.Text, nil
	}
	for state := -1; len(text) > 0; {
		var cluster []byte
		cluster, text, _, state = uniseg.FirstGraphemeCluster(text, state)
		copy(c.Text[len(text):], cluster)
	}
	return c.Text, nil
}
