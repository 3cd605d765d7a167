package loader_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"example.com/tablefs/format"
	"example.com/tablefs/format/types"
	"example.com/tablefs/internal/memory"
	"example.com/tablefs/loader"
)

func numberedRows(n int) string {
	var text strings.Builder
	text.WriteString("id,name\n")
	for i := range n {
		fmt.Fprintf(&text, "%d,\"name\n%d\"\n", i, i%7)
	}
	return text.String()
}

// Columns change their kind at a random row, so that earlier blocklets have to be corrected.
func TestBlockSizeNeverChangesTheTable(t *testing.T) {
	kinds := [][]string{{""}, {"1", "22", ""}, {"0.5", "1.25"}, {"007"}, {"x", `"a,b"`}, {"2024-01-02"}, {"2024-01-02 03:04:05"}, {"NA", "3"}, {"true"}}
	rapid.Check(t, func(t *rapid.T) {
		lines := make([]string, rapid.IntRange(1, 60).Draw(t, "rows"))
		for range 3 {
			phases := rapid.SliceOfN(rapid.SampledFrom(kinds), 2, 2).Draw(t, "kinds")
			change := rapid.IntRange(0, len(lines)).Draw(t, "change")
			for i := range lines {
				lines[i] += "," + rapid.SampledFrom(phases[min(1, max(0, i+1-change))]).Draw(t, "cell")
			}
		}
		text := "id,a,b,c\n"
		for i, line := range lines {
			text += fmt.Sprint(i, line, "\n")
		}
		whole, cut := &table{}, &table{options: tiny}
		cut.options.BlockBytes = rapid.IntRange(1, 200).Draw(t, "block")
		must(t, whole.load(text))
		must(t, cut.load(text))
		sameType := func(a, b types.Column) bool { return a.Type == b.Type }
		if !slices.EqualFunc(whole.schema, cut.schema, sameType) || whole.show(t) != cut.show(t) || cut.last.Rows != int64(len(lines)) {
			t.Fatalf("one block gave %v %q; small blocks gave %v %q", whole.schema, whole.show(t), cut.schema, cut.show(t))
		}
	})
}

func TestLateChangeLeavesNoDeadBytes(t *testing.T) {
	options := loader.Options{BlockBytes: 4096, FileBytes: 2000, Format: format.Options{PageRows: 64}}
	tab := &table{options: options}
	must(t, tab.load(numberedRows(3000)+"A1,last\n"))
	rows := tab.rows(t) // verifies that every byte belongs to a chunk
	if len(tab.files) < 2 || tab.target.created <= len(tab.files) {
		t.Fatalf("kept %d of %d files, want several that were replaced", len(tab.files), tab.target.created)
	}
	for i, row := range rows[:3000] {
		if want := []string{fmt.Sprint(i), fmt.Sprint("name\n", i%7)}; !reflect.DeepEqual(row, want) {
			t.Fatalf("row %d is %q, want %q", i, row, want)
		}
	}
}

func TestFirstBadLineWins(t *testing.T) {
	text := numberedRows(2000) + strings.Repeat("1,2,3\n", 2000)
	for range 20 {
		err := (&table{options: loader.Options{BlockBytes: 256}}).load(text)
		if err == nil || !strings.HasPrefix(err.Error(), "a.csv line 4002,") {
			t.Fatalf("got %v, want line 4002", err)
		}
	}
}

// growing is a source that reaches a size and then stalls.
type growing struct {
	*strings.Reader
	stallAt int64
	stall   func(context.Context) error
}

func (g *growing) Wait(ctx context.Context, n int64) (int64, bool, error) {
	if n <= g.stallAt {
		return n, false, nil
	}
	return g.Size(), true, g.stall(ctx)
}

func TestWorksWhileTheSourceGrowsAndHoldsNothingWhileItWaits(t *testing.T) {
	text := numberedRows(20_000)
	tab := &table{options: loader.Options{BlockBytes: 8192}}
	source := &growing{Reader: strings.NewReader(text), stallAt: 200_000}
	request := tab.request(source)
	request.Budget = memory.NewBudget(1 << 10) // less than one block needs
	source.stall = func(ctx context.Context) error {
		whole := request.Budget.Work.Limit()
		err := request.Budget.Work.Reserve(ctx, whole)
		request.Budget.Work.Release(whole)
		if tab.target.created == 0 {
			t.Error("nothing was written before the source was complete")
		}
		return err
	}
	result, err := loader.Load(t.Context(), request)
	must(t, err)
	if tab.accept(result); len(tab.rows(t)) != 20_000 {
		t.Fatalf("got %d rows", len(tab.rows(t)))
	}
}

func TestStopsWithoutTheRestOfTheSource(t *testing.T) {
	stopped := errors.New("stopped")
	for want, text := range map[string]string{"stopped": numberedRows(20_000), "line 8002": numberedRows(4000) + "1\n" + numberedRows(16_000)} {
		ctx, cancel := context.WithCancelCause(t.Context())
		request := (&table{options: loader.Options{BlockBytes: 8192}}).request(&growing{strings.NewReader(text), 100_000, func(ctx context.Context) error {
			if want == "stopped" {
				cancel(stopped)
			}
			<-ctx.Done()
			return ctx.Err()
		}})
		_, err := loader.Load(ctx, request)
		if cancel(nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		if !request.Budget.Work.TryReserve(request.Budget.Work.Limit()) {
			t.Errorf("memory is still reserved after %v", err)
		}
	}
}

func TestSourceThatShrinksIsAnError(t *testing.T) {
	text := numberedRows(10)
	_, err := loader.Load(t.Context(), new(table).request(loader.Complete(strings.NewReader(text), int64(len(text)+1))))
	if err == nil || !strings.Contains(err.Error(), "changed") {
		t.Fatalf("got %v", err)
	}
}

// sink is a target whose files drop their bytes, or fail to take them.
type sink struct{ err error }

func (s sink) Create() (loader.DataFile, error)  { return s, nil }
func (s sink) Remove(loader.DataFile) error      { return nil }
func (s sink) Write(data []byte) (int, error)    { return len(data), s.err }
func (s sink) ReadAt([]byte, int64) (int, error) { return 0, io.ErrUnexpectedEOF }

func TestWriteErrorFailsTheLoad(t *testing.T) {
	full := errors.New("the disk is full")
	request := new(table).request(sourceOf(numberedRows(10)))
	request.Target = sink{full}
	if _, err := loader.Load(t.Context(), request); !errors.Is(err, full) {
		t.Fatalf("got %v", err)
	}
}

// BenchmarkLoad loads the file that LOAD_FILE names, or a small made-up one.
func BenchmarkLoad(b *testing.B) {
	text := numberedRows(100)
	source, size := sourceOf(text), int64(len(text))
	if name := os.Getenv("LOAD_FILE"); name != "" {
		file, err := os.Open(name)
		must(b, err)
		b.Cleanup(func() { must(b, file.Close()) })
		size, err = file.Seek(0, io.SeekEnd)
		must(b, err)
		source = loader.Complete(file, size)
	}
	b.SetBytes(size)
	b.ReportAllocs()
	for b.Loop() {
		request := new(table).request(source)
		request.Target = sink{}
		_, err := loader.Load(b.Context(), request)
		must(b, err)
	}
}
