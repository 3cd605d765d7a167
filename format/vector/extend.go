package vector

import "slices"

// Extend appends copies of the rows of src. Any text that v already has must be its own.
func (v *Vector) Extend(src *Vector) {
	had, n := v.Len(), src.Len()
	v.Nulls, v.High = JoinOptional(v.Nulls, had, src.Nulls, n), JoinOptional(v.High, had, src.High, n)
	if v.Dictionary = nil; !v.Type.IsText() {
		v.Ints = append(roomFor(v.Ints, n), src.Ints...)
		return
	}
	v.Spans = roomFor(v.Spans, n)[:had+n]
	v.owned = appendTexts(v.owned, v.Spans[had:], src)
	v.Data = v.owned
}

// ExtendRange is Extend for the rows of src from start up to end.
func (v *Vector) ExtendRange(src *Vector, start, end int) {
	rows := src.Slice(start, end)
	v.Extend(&rows)
}

// appendTexts lays the texts of src end to end, and sets spans to where they lie.
func appendTexts(data []byte, spans []Span, src *Vector) []byte {
	// A copy of a fixed size needs no call. What it writes past a text, the next overwrites.
	const shortText = 32
	end := len(data)
	for i, span := range src.Spans {
		start := end
		if !src.IsNull(i) {
			end += span.Len()
		}
		spans[i] = Span{uint32(start), uint32(end)}
	}
	from := src.Data[:cap(src.Data)]
	data = roomFor(data, end-len(data))[:end]
	for i, span := range spans {
		if span.Start == span.End {
			continue
		}
		to, text := data[span.Start:], from[src.Spans[i].Start:]
		if span.Len() <= shortText && min(len(to), len(text)) >= shortText {
			*(*[shortText]byte)(to) = [shortText]byte(text)
		} else {
			copy(to, text[:span.Len()])
		}
	}
	return data
}

// roomFor doubles a slice that is too short for n more, where append would add only a quarter.
func roomFor[T any](s []T, n int) []T {
	if cap(s)-len(s) >= n {
		return s
	}
	return slices.Grow(s, max(n, len(s)))
}

// JoinOptional joins two slices of the given lengths, either of which is empty if it is all zeros.
func JoinOptional[T any](dst []T, rows int, src []T, n int) []T {
	if len(dst) == 0 && len(src) == 0 {
		return dst
	}
	dst = append(dst, make([]T, rows-len(dst))...)
	return append(append(dst, src...), make([]T, n-len(src))...)
}

// TakeCoded is Take that keeps the dictionary and its codes.
func (v *Vector) TakeCoded(src *Vector, rows []uint32) {
	if v.Take(src, rows); src.Dictionary != nil {
		v.Dictionary, v.Codes = src.Dictionary, Gather(v.Codes, src.Codes, rows)
	}
}

// Size is about the bytes that the rows take, if v owns its text.
func (v *Vector) Size() int {
	return len(v.Nulls) + 8*(len(v.Ints)+len(v.High)+len(v.Spans)) + len(v.Data)
}
