package segment_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/tablefs/format"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/segment"
	"example.com/tablefs/segment/inbox"
	"example.com/tablefs/segment/internal/dirs"
	"example.com/tablefs/segment/manifest"
	"example.com/tablefs/segment/staging"
)

const storeDir = "/data/store"

var (
	ctx        = context.Background()
	bigInt     = types.Of(types.BigInt)
	oneColumn  = types.Schema{{ID: 1, Name: "n", Type: bigInt}}
	twoColumns = types.Schema{oneColumn[0], {ID: 2, Name: "extra", Type: bigInt}}
)

func TestMain(m *testing.M) {
	slog.SetDefault(slog.New(slog.DiscardHandler)) // the sweeps cause thousands of warnings
	os.Exit(m.Run())
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// openSmall opens a store that checkpoints every few commits, and keeps a load
// inline only if it has a single data file.
func openSmall(fsys disk.FS, options dirs.Options) (*segment.Store, error) {
	options.FS = fsys
	s, err := segment.Open(ctx, storeDir, options)
	if err == nil {
		data, _ := encodeFile([]int64{1})
		s.Dir.Tuning = dirs.Tuning{
			InlineBytes: len(data) * 3 / 2, CheckpointRecords: 6, CheckpointBytes: 1 << 20, Headroom: 512,
			IdleLogBytes: 1, ReaderWait: 10 * time.Millisecond,
		}
	}
	return s, err
}

func newTable(fsys disk.FS) (*segment.Store, *segment.Table) {
	s := must(openSmall(fsys, dirs.Options{Create: true}))
	return s, must(s.CreateTable(ctx, "t", oneColumn, nil))
}

func openTable(fsys disk.FS) *segment.Table {
	return must(must(openSmall(fsys, dirs.Options{})).Table("t"))
}

func encodeFile(rows []int64) (data, footer []byte) {
	var out strings.Builder
	var encoder format.ChunkEncoder
	writer := format.NewWriter(&out, format.Options{})
	encoder.Reset(1, bigInt, format.Options{})
	encoder.AppendPage(&vector.Vector{Type: bigInt, Ints: rows})
	check(writer.WriteBlocklet(len(rows), []format.Chunk{encoder.Finish()}))
	footer = must(writer.Close(oneColumn))
	return []byte(out.String()), footer
}

func spoolText(stage *staging.Stage, content string) error {
	spool, err := stage.Spool()
	if err == nil {
		_, err = spool.WriteAt([]byte(content), 0)
	}
	return err
}

// fill writes one data file for each row.
func fill(stage *staging.Stage, rows ...int64) error {
	for _, row := range rows {
		file, err := stage.CreateFile()
		if err != nil {
			return err
		}
		data, footer := encodeFile([]int64{row})
		if _, err := file.Write(data); err != nil {
			return err
		}
		if err := file.Finish(footer, 1); err != nil {
			return err
		}
	}
	return nil
}

// staged returns a transaction that loads rows under a name.
func staged(t *segment.Table, name string, rows ...int64) (segment.Write, error) {
	stage := t.NewStage(name, 7)
	base, err := t.Snapshot()
	if err == nil {
		err = spoolText(stage, fmt.Sprint(rows))
	}
	if err == nil {
		err = fill(stage, rows...)
	}
	return segment.Write{Base: base, Loads: []segment.NewLoad{{Load: manifest.Load{File: name, Rows: int64(len(rows))}, Stage: stage}}}, err
}

func closeStages(tx segment.Write) {
	for _, load := range tx.Loads {
		load.Stage.Close()
	}
}

func load(t *segment.Table, name string, rows ...int64) error {
	tx, err := staged(t, name, rows...)
	defer closeStages(tx)
	if err != nil {
		return err
	}
	return t.Apply(ctx, tx)
}

func readRows(snapshot *segment.Snapshot) (rows []int64, err error) {
	for _, segment := range snapshot.Segments() {
		files, err := snapshot.Files(segment)
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			var scratch format.Scratch
			var values vector.Vector
			chunk, err := file.Chunk(0, 1)
			if err != nil {
				return nil, err
			}
			page, err := chunk.Page(0, nil, &scratch)
			if err != nil {
				return nil, err
			}
			page.Read(&values, nil, &scratch)
			rows = append(rows, values.Ints...)
		}
	}
	return rows, nil
}

func rowsOf(t *segment.Table) []int64 { return must(readRows(must(t.Snapshot()))) }

func readKept(t *segment.Table, k manifest.Kept) (string, error) {
	file, err := inbox.Of(t).Open(k)
	if err != nil {
		return "", err
	}
	defer disk.Release(file)
	content, err := io.ReadAll(file)
	return string(content), err
}

// describe reads all that table "t" holds, other than the spools that recovery rejected.
func describe(s *segment.Store) (string, error) {
	t, err := s.Table("t")
	if errors.Is(err, fault.NotFound) {
		return "no table", nil
	} else if err != nil {
		return "", err
	}
	snapshot, err := t.Snapshot()
	if err != nil {
		return "", err
	}
	rows, rowsErr := readRows(snapshot)
	loads, loadsErr := loadsOf(t)
	kept, keptErr := describeKept(t)
	kept += describeIndexes(snapshot)
	var names string
	for _, load := range loads {
		if load.Note != segment.InterruptedCause {
			names += load.File
		}
	}
	return fmt.Sprintf("v%d %v %v %s%s", snapshot.Version(), snapshot.Schema().Names(), rows, names, kept), errors.Join(rowsErr, loadsErr, keptErr)
}

func describeKept(t *segment.Table) (text string, err error) {
	for area, label := range []string{manifest.AreaWaiting: "waiting", manifest.AreaRejected: "rejected", manifest.AreaRemoved: "removed"} {
		all, err := inbox.Of(t).List(manifest.Area(area))
		if err != nil {
			return "", err
		}
		for _, k := range all {
			content, err := readKept(t, k)
			if err != nil {
				return "", err
			}
			if k.Cause != segment.InterruptedCause {
				text += fmt.Sprintf(" %s:%s=%s", label, k.File, content)
			}
		}
	}
	return text, nil
}

func wantEqual[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

func wantError(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got error %v, want %v", err, want)
	}
}

// loadsOf lists every past load, by ID.
func loadsOf(t *segment.Table) (loads []manifest.Load, err error) {
	h, err := t.History()
	if err == nil {
		err = h.Walk(nil, func(e *manifest.Entry) bool {
			loads = append(loads, e.Loads...)
			return true
		})
	}
	slices.SortFunc(loads, func(a, b manifest.Load) int { return cmp.Compare(a.ID, b.ID) })
	return loads, err
}
