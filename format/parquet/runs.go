package parquet

import "math"

// runs reads Parquet's mix of repeated and bit-packed integers, a few at a time.
type runs struct {
	data  []byte
	width uint

	repeats int // left in a repeated run
	value   int64
	groups  int // of eight values, left in a packed run
	group   [8]int64
	waiting int // values at the end of group
}

func packedBits(data []byte) runs { return runs{data: data, width: 1, groups: len(data)} }

// skipRepeats passes over the next n values if they are one run of the given value.
func (r *runs) skipRepeats(value int64, n int) bool {
	if r.repeats == 0 && r.groups == 0 && r.waiting == 0 && r.nextRun() != nil || r.repeats < n || r.value != value {
		return false
	}
	r.repeats -= n
	return true
}

func (r *runs) read(dst []int64) error {
	for n := 0; len(dst) > 0; dst, n = dst[n:], 0 {
		switch {
		case r.waiting > 0:
			n = copy(dst, r.group[8-r.waiting:])
			r.waiting -= n
		case r.repeats > 0:
			n = min(r.repeats, len(dst))
			r.repeats -= n
			for i, value := 0, r.value; i < n; i++ {
				dst[i] = value
			}
		case r.groups > 0 && len(dst) >= 8:
			n = 8 * min(r.groups, len(dst)/8)
			if !r.unpack(dst[:n]) {
				return errValues
			}
		case r.groups > 0:
			// Some writers do not pad their last group.
			r.data = r.data[:max(len(r.data), min(int(r.width), len(r.data)+int(r.width)*(8-len(dst))/8))]
			if r.waiting = 8; !r.unpack(r.group[:]) {
				return errValues
			}
		default:
			if err := r.nextRun(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *runs) unpack(dst []int64) bool {
	size := len(dst) / 8 * int(r.width)
	if size > len(r.data) || cap(r.data)-size < padding {
		return false
	}
	unpack(dst, r.data, r.width)
	r.data, r.groups = r.data[size:], r.groups-len(dst)/8
	return true
}

func (r *runs) nextRun() error {
	in := varints{data: r.data}
	header := in.unsigned()
	var value []byte
	if header&1 == 0 {
		value = in.bytes(int(r.width+7) / 8)
	}
	if in.failed || header > math.MaxUint32 {
		return errValues
	}
	if r.data = in.data; header&1 != 0 {
		r.groups = int(header >> 1)
		return nil
	}
	repeated := int64(0)
	for i, x := range value {
		repeated |= int64(x) << (8 * i)
	}
	if repeated>>r.width != 0 {
		r.data = nil
		return errValues
	}
	r.repeats, r.value = int(header>>1), repeated
	return nil
}
