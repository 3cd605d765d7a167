package predicate

import (
	"bytes"
	"errors"
	"sync"
	"unicode"
	"unicode/utf8"

	"example.com/tablefs/format/types"
)

// Pattern is a compiled LIKE or ILIKE pattern, safe for concurrent use.
//
// The % signs cut it into runs. The first run must start the text and the last
// must end it; each other run is taken at its earliest place, which can never
// spoil a match. So nothing is retried, and the work is at most the product of
// the two lengths.
type Pattern struct {
	runs       []run
	ignoreCase bool
}

// run is literal text and _ wildcards, in turn. It has at least one piece.
type run []piece

type piece struct {
	text      []byte
	wildcards int // after the text
}

func CompilePattern(pattern, escape string, ignoreCase bool) (*Pattern, error) {
	p := &Pattern{runs: []run{{{}}}, ignoreCase: ignoreCase}
	escaped := false
	for _, r := range pattern {
		current := &p.runs[len(p.runs)-1]
		switch {
		case !escaped && string(r) == escape:
			escaped = true
		case !escaped && r == '%':
			p.runs = append(p.runs, run{{}})
		case !escaped && r == '_':
			current.last().wildcards++
		default:
			if escaped = false; current.last().wildcards > 0 {
				*current = append(*current, piece{})
			}
			if ignoreCase {
				r = unicode.ToLower(r)
			}
			current.last().text = utf8.AppendRune(current.last().text, r)
		}
	}
	if escaped {
		return nil, errors.New("the pattern ends with its escape character; write that twice to match it")
	}
	return p, nil
}

func (r run) last() *piece { return &r[len(r)-1] }

var lowerBuffers = sync.Pool{New: func() any { return new([]byte) }}

// Match reports whether the whole text fits the pattern.
func (p *Pattern) Match(text []byte) bool {
	if !p.ignoreCase {
		return p.match(text)
	}
	buffer := lowerBuffers.Get().(*[]byte)
	defer lowerBuffers.Put(buffer)
	*buffer = AppendLower((*buffer)[:0], text)
	return p.match(*buffer)
}

func (p *Pattern) match(text []byte) bool {
	text, ok := p.runs[0].cutPrefix(text)
	if !ok || len(p.runs) == 1 {
		return ok && len(text) == 0
	}
	text, ok = p.runs[len(p.runs)-1].cutSuffix(text)
	for i := 1; ok && i < len(p.runs)-1; i++ {
		text, ok = p.runs[i].cutThrough(text)
	}
	return ok
}

func (r run) cutPrefix(text []byte) (rest []byte, ok bool) {
	for _, piece := range r {
		if text, ok = bytes.CutPrefix(text, piece.text); !ok {
			return nil, false
		}
		for range piece.wildcards {
			if len(text) == 0 {
				return nil, false
			}
			_, n := utf8.DecodeRune(text)
			text = text[n:]
		}
	}
	return text, true
}

func (r run) cutSuffix(text []byte) (rest []byte, ok bool) {
	for i := len(r) - 1; i >= 0; i-- {
		for range r[i].wildcards {
			if len(text) == 0 {
				return nil, false
			}
			_, n := utf8.DecodeLastRune(text)
			text = text[:len(text)-n]
		}
		if text, ok = bytes.CutSuffix(text, r[i].text); !ok {
			return nil, false
		}
	}
	return text, true
}

// cutThrough drops everything up to the end of the run's first occurrence.
func (r run) cutThrough(text []byte) (rest []byte, ok bool) {
	for {
		start := bytes.Index(text, r[0].text)
		if start < 0 {
			return nil, false
		}
		if rest, ok = r.cutPrefix(text[start:]); ok || start == len(text) {
			return rest, ok
		}
		_, n := utf8.DecodeRune(text[start:])
		text = text[start+n:]
	}
}

// Prefix returns the bytes that every match starts with.
func (p *Pattern) Prefix() string {
	if p.ignoreCase {
		return ""
	}
	return string(p.runs[0][0].text)
}

// Required returns the longest run of bytes that every match contains.
func (p *Pattern) Required() string {
	var longest []byte
	for _, run := range p.runs {
		for _, piece := range run {
			if len(piece.text) > len(longest) && !p.ignoreCase {
				longest = piece.text
			}
		}
	}
	return string(longest)
}

// Range returns a set that holds every match, for pruning by least and greatest value.
func (p *Pattern) Range() Set {
	prefix := p.Prefix()
	values := Interval{types.Value{Text: prefix}, types.NullValue}
	if end := []byte(prefix); len(end) > 0 {
		end[len(end)-1]++ // UTF-8 has no byte 0xFF.
		values.End = types.Value{Text: string(end)}
	}
	return NewSet(types.Of(types.String), values)
}

// AppendLower appends text in the lower case in which ILIKE compares it.
func AppendLower(dst, text []byte) []byte { return LowerCase.Append(dst, text) }

// LowerLiterals lists runs of bytes that every match contains once it has been
// through AppendLower. That holds for LIKE as well as ILIKE, since a literal is
// whole characters and each character is lowered by itself.
func (p *Pattern) LowerLiterals() (literals [][]byte) {
	for _, run := range p.runs {
		for _, piece := range run {
			if len(piece.text) > 0 {
				literals = append(literals, AppendLower(nil, piece.text))
			}
		}
	}
	return literals
}
