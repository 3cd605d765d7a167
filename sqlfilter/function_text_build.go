package sqlfilter

import (
	"bytes"
	"errors"
	"slices"

	"github.com/rivo/uniseg"

	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/limits"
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

func concat(c *call, row int) ([]byte, error) { return c.joined(row, nil, c.args) }

func concatWith(c *call, row int) ([]byte, error) {
	if c.args[0].IsNull(row) {
		c.out.SetNull(row)
		return nil, nil
	}
	return c.joined(row, c.args[0].Bytes(row), c.args[1:])
}

func (c *call) joined(row int, separator []byte, parts []*vector.Vector) ([]byte, error) {
	var before []byte
	for _, part := range parts {
		if part.IsNull(row) {
			continue
		}
		if len(c.text)+len(before)+part.Spans[row].Len() > limits.TextBytes {
			return nil, errTextTooLong
		}
		c.text, before = append(append(c.text, before...), part.Bytes(row)...), separator
	}
	return c.text, nil
}

func replace(c *call, row int) ([]byte, error) {
	text, old, with := c.args[0].Bytes(row), c.args[1].Bytes(row), c.args[2].Bytes(row)
	if len(old) == 0 {
		return text, nil
	}
	for len(c.text) <= limits.TextBytes {
		before, after, found := bytes.Cut(text, old)
		if c.text = append(c.text, before...); !found {
			break
		}
		c.text, text = append(c.text, with...), after
	}
	return c.text, nil
}

func repeat(c *call, row int) ([]byte, error) {
	err := c.appendRepeated(c.args[0].Bytes(row), c.count(1, row))
	return c.text, err
}

func (c *call) appendRepeated(text []byte, times int64) error {
	if len(text) == 0 {
		return nil
	}
	if times > int64(limits.TextBytes/len(text)) {
		return errTextTooLong
	}
	for range times {
		c.text = append(c.text, text...)
	}
	return nil
}

func padding(onLeft bool) function {
	return textual(func(c *call, row int) ([]byte, error) {
		text, width, pad := c.args[0].Bytes(row), c.count(1, row), c.args[2].Bytes(row)
		missing := width - characters(text)
		switch {
		case missing <= 0:
			return text[:skipCharacters(text, width)], nil
		case len(pad) == 0:
			return nil, errors.New("the padding is empty; give at least one character")
		case !onLeft:
			c.text, text = append(c.text, text...), nil
		}
		if err := c.appendRepeated(pad, missing/characters(pad)); err != nil {
			return nil, err
		}
		c.text = append(append(c.text, pad[:skipCharacters(pad, missing%characters(pad))]...), text...)
		return c.text, nil
	}, someText, aCount, someText)
}

// reverse keeps each accent on its letter, and each emoji whole.
func reverse(c *call, row int) ([]byte, error) {
	text := c.args[0].Bytes(row)
	c.text = append(c.text, text...)
	if characters(text) == int64(len(text)) {
		slices.Reverse(c.text)
		return c.text, nil
	}
	for state := -1; len(text) > 0; {
		var cluster []byte
		cluster, text, _, state = uniseg.FirstGraphemeCluster(text, state)
		copy(c.text[len(text):], cluster)
	}
	return c.text, nil
}
