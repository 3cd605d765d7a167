package ordered

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/memory"
)

func TestTasksFinishInOrderUpToTheFirstFailure(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		fates := rapid.SliceOfN(rapid.IntRange(0, 30), 0, 20).Draw(t, "fates")
		const fails, panics = 29, 30
		share, failure := memory.NewShare(10), errors.New("failed")
		var finished, want []int
		err := Run(context.Background(), share, nil, func(_ context.Context, l *Line[int]) error {
			for i, fate := range fates {
				if err := l.Reserve(int64(fate%12), 3); err != nil {
					return err
				}
				own := l.Buffers()
				l.Start(Task[int]{Buffers: own, Reserved: int64(fate % 12), Compute: func() error {
					*own = i
					for range fate {
						runtime.Gosched()
					}
					if fate == panics {
						panic("on purpose")
					}
					return map[int]error{fails: failure}[fate]
				}, Finish: func() error { finished = append(finished, *own); return nil }})
			}
			return nil
		})
		var wantErr error
		for i, fate := range fates {
			if wantErr = map[int]error{fails: failure, panics: fault.Internal}[fate]; wantErr != nil {
				break
			}
			want = append(want, i)
		}
		if !errors.Is(err, wantErr) || !slices.Equal(finished, want) || !share.TryReserve(share.Limit()) {
			t.Fatalf("finished %v with %v, want %v with %v; or memory is still reserved", finished, err, want, wantErr)
		}
	})
}
