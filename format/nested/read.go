package nested

import (
	"encoding/json"
	"fmt"
	"math/bits"

	"example.com/tablefs/format/kernel"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
)

// Reader turns members into values, as types.FromJSON does.
type Reader struct {
	// Refuses, if set, is asked about each DOUBLE that might not keep all of its digits.
	Refuses func(member []byte) bool

	numbers kernel.Numbers
}

// Read fills dst, which may borrow from data. Members that are nested themselves are not checked.
func (r *Reader) Read(dst *vector.Vector, t types.Type, members []vector.Span, data []byte) error {
	dst.Reset(t, len(members))
	if t.IsNumber() {
		return r.readNumbers(dst, members, data)
	}
	if (t.IsNested() || t.Kind == types.String) && borrow(dst, members, data) {
		return nil
	}
	dst.Reset(t, len(members))
	for row, span := range members {
		if err := r.readOne(dst, row, data[span.Start:span.End]); err != nil {
			return err
		}
	}
	return nil
}

func isNull(member []byte) bool { return len(member) == 0 || types.IsJSONNull(member) }

// borrow reports false if some string is not plain.
func borrow(dst *vector.Vector, members []vector.Span, data []byte) bool {
	for row, span := range members {
		if member := data[span.Start:span.End]; isNull(member) {
			dst.SetNull(row)
			span = vector.Span{}
		} else if dst.Type.Kind == types.String {
			if _, plain := plainString(member); !plain {
				return false
			}
			span = vector.Span{Start: span.Start + 1, End: span.End - 1}
		}
		dst.Spans[row] = span
	}
	dst.Data = data
	return true
}

func (r *Reader) readOne(dst *vector.Vector, row int, member []byte) error {
	if isNull(member) {
		dst.Set(row, types.NullValue)
		return nil
	}
	if text, plain := plainString(member); plain && dst.Type.Kind == types.String {
		dst.SetBytes(row, text)
		return nil
	} else if !plain && !json.Valid(member) {
		return fmt.Errorf("%.80q is not JSON", member)
	}
	if dst.Type.Kind == types.Double && r.Refuses != nil && r.Refuses(member) {
		return fmt.Errorf("%.80q has more digits than a DOUBLE keeps", member)
	}
	value, err := types.FromJSON(dst.Type, member)
	dst.Set(row, value)
	return err
}

func (r *Reader) readNumbers(dst *vector.Vector, members []vector.Span, data []byte) error {
	double, scale := dst.Type.Kind == types.Double, int(dst.Type.Scale)
	greatest := uint64(1<<63 - 1)
	if _, bound := dst.Type.Bounds(); bound.High == 0 {
		greatest = uint64(bound.Int)
	}
	for row, span := range members {
		i := row % kernel.NumberGroup
		if i == 0 {
			r.numbers.Parse(members[row:], data, '.')
		}
		shape := r.numbers.Shapes[i]
		if double && shape&(kernel.Present|kernel.Declined|kernel.MayLose) == kernel.Present {
			dst.Ints[row] = r.numbers.Keys[i]
			continue
		}
		if missing := scale - shape.Scale(); !double && shape&(kernel.Present|kernel.Declined|kernel.Scientific) == kernel.Present && uint(missing) < 19 {
			if high, low := bits.Mul64(r.numbers.Digits[i], types.Pow10(missing).Lo); high == 0 && low <= greatest {
				dst.Ints[row] = int64(low) * (1 - 2*int64(shape/kernel.Negative&1))
				continue
			}
		}
		if err := r.readOne(dst, row, data[span.Start:span.End]); err != nil {
			return err
		}
	}
	return nil
}
