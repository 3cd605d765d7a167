package jsonl

import "example.com/tablefs/format/vector"

const (
	vectorBytes = 32
	noValue     = -1
)

// step is some fixed text of a line, and the column of the value that follows it.
type step struct {
	text   [vectorBytes]byte
	mask   uint32 // a bit for each byte of text
	length uint32
	column int64 // or noValue
}

// template is what a recent line had around its values. In a file whose lines keep
// differing, it is made and tried less and less often.
type template struct {
	steps  []step
	misses int // tries in a row that matched nothing
	rest   int // lines to leave to the parser before the next try
}

func (t *template) forget() { *t = template{steps: t.steps[:0]} }

func (t *template) worthTrying() bool { return t.rest == 0 && len(t.steps) > 0 }

func (t *template) tried(matched bool) {
	const longestRest = 64
	if t.misses++; matched {
		t.misses = 0
	}
	t.rest = min(t.misses/2, longestRest)
}

// offer takes a line that the parser has accepted. One odd line does not displace a template that works.
func (t *template) offer(data []byte, start, end int, members []member) {
	if t.rest = max(t.rest-1, 0); t.rest > 0 || len(t.steps) > 0 && t.misses == 0 {
		return
	}
	t.steps = t.steps[:0]
	for _, m := range members {
		t.add(data[start:m.written.Start], m.column)
		start = int(m.written.End)
	}
	t.add(data[start:end], noValue)
}

func (t *template) add(text []byte, column int) {
	for ; len(text) > vectorBytes; text = text[vectorBytes:] {
		t.add(text[:vectorBytes], noValue)
	}
	s := step{mask: 1<<len(text) - 1, length: uint32(len(text)), column: int64(column)}
	copy(s.text[:], text)
	t.steps = append(t.steps, s)
}

// match fills a page, from a row on, with the lines from at that fit the steps and start
// before limit. It takes strings without escapes, numbers without exponents, and words.
// It may leave values of the line that did not fit in the row after the last.
var match = matchPlain

func matchPlain(p *page, steps []step, data []byte, row, at, limit int) (rows, end int) {
	for ; row < len(p.starts) && at < limit; row++ {
		next, ok := matchLine(p, steps, data, row, at)
		if !ok {
			break
		}
		p.starts[row], at = uint32(at), next
	}
	return row, at
}

func matchLine(p *page, steps []step, data []byte, row, at int) (end int, ok bool) {
	for i := range steps {
		s := &steps[i]
		if string(data[at:][:s.length]) != string(s.text[:s.length]) {
			return 0, false
		}
		if at += int(s.length); s.column == noValue {
			continue
		}
		var value vector.Span
		switch first := data[at]; {
		case first == '"':
			if end = plainEnd(data, at+1) + 1; data[end-1] != '"' {
				return 0, false
			}
			value, p.strings[s.column] = span(at+1, end-1), true
		case first <= '9':
			end = decimalEnd(data, at)
			value = span(at, end)
		default:
			if end = wordEnd(data, at); first != 'n' {
				value = span(at, end)
			}
		}
		if end == at {
			return 0, false
		}
		p.spans[int(s.column)*p.stride+row], at = value, end
	}
	return at, true
}
