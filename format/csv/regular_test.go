package csv

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// Pages of one row leave takeRegular nothing to take.
func TestRegularRowsAreThoseFoundOneByOne(t *testing.T) {
	lines := []string{"1,2", "1,2", "30,40", `"5","6"`, "7,\"x\ny\"", "8", "", "a,b", `"a",b`, ",", ",9", `"",""`, "1,2,3", `"1" ,2`, "1," + strings.Repeat("z", 150)}
	rapid.Check(t, func(t *rapid.T) {
		end := rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "line end")
		body := strings.Join(rapid.SliceOfN(rapid.SampledFrom(lines), 0, 200).Draw(t, "lines"), end)
		file := "a,b" + end + strings.Repeat("1,2"+end, 300) + body + strings.Repeat(end+"1,2", 30)
		reader, err := Open(func() io.Reader { return strings.NewReader(file) }, Options{}, Hints{BlockBytes: 1 << 20})
		var block Block
		if err == nil {
			err = reader.Next(&block)
		}
		if err != nil {
			t.Skip(err)
		}
		scan := func(pageRows int) (starts []uint32, faults []int64, skipped Skipped) {
			var s Scanner
			for s.Reset(&block, reader.Layout); ; {
				n, err := s.NextPage(pageRows)
				for _, r := range s.rows {
					starts = append(starts, r.start)
				}
				if bad, is := errors.AsType[*Error](err); is {
					faults = append(faults, bad.Line)
				} else if n < pageRows {
					return starts, faults, s.Skipped
				}
			}
		}
		wantStarts, wantFaults, wantSkipped := scan(1)
		starts, faults, skipped := scan(rapid.IntRange(2, 700).Draw(t, "page"))
		if !slices.Equal(starts, wantStarts) || !slices.Equal(faults, wantFaults) || skipped != wantSkipped {
			t.Fatalf("got rows %v, faults %v, %v; want %v, %v, %v", starts, faults, skipped, wantStarts, wantFaults, wantSkipped)
		}
	})
}
