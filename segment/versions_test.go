package segment_test

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/RoaringBitmap/roaring/v2/roaring64"
	"pgregory.net/rapid"

	"example.com/tablefs/format"
	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
	"example.com/tablefs/index"
	"example.com/tablefs/internal/disk/simdisk"
	"example.com/tablefs/segment"
	"example.com/tablefs/segment/history"
	"example.com/tablefs/segment/internal/codec"
	"example.com/tablefs/segment/manifest"
	"example.com/tablefs/segment/verify"
)

// rowID is a row's load and ordinal.
type rowID struct{ load, ordinal uint64 }

// storedIn lists the rows of some segments that a snapshot shows, or all if it is nil.
func storedIn(table *segment.Snapshot, segments []*manifest.Segment, snapshot *segment.Snapshot) (rows []rowID) {
	for _, s := range segments {
		for file := range must(table.Files(s)) {
			var mask *index.Hidden
			if snapshot != nil {
				mask = must(snapshot.Hidden(s, file))
			}
			loads, ordinals, err := table.Origins(s, file, 0)
			check(err)
			for i := range loads {
				if !mask.Has(int64(i)) {
					rows = append(rows, rowID{uint64(loads[i]), uint64(ordinals[i])})
				}
			}
		}
	}
	return rows
}

func shownBy(s *segment.Snapshot) []rowID { return storedIn(s, s.Segments(), s) }

func latest(t *segment.Table) *segment.Snapshot { return must(t.Snapshot()) }

// swapOf stages the rows of some segments that the retained versions show.
func swapOf(t *segment.Table, inputs []*manifest.Segment) segment.Swap {
	base := latest(t)
	swap := segment.Swap{Base: base, Inputs: inputs, Stage: t.NewStage("", 0), Retained: must(must(t.History()).Shown(base.Floor()))}
	var loads, ordinals []int64
	for _, row := range storedIn(base, inputs, nil) {
		if swap.Retained.Loads.Contains(row.load) && !swap.Retained.Deleted.Finder().Has(row.load, row.ordinal) {
			loads, ordinals = append(loads, int64(row.load)), append(ordinals, int64(row.ordinal))
		}
	}
	if len(loads) > 0 {
		schema := types.Schema{types.LoadColumn, types.RowColumn}
		var chunks []format.Chunk
		for i, values := range [][]int64{loads, ordinals} {
			var encoder format.ChunkEncoder
			encoder.Reset(schema[i].ID, bigInt, format.Options{})
			encoder.AppendPage(&vector.Vector{Type: bigInt, Ints: values})
			chunks = append(chunks, encoder.Finish())
		}
		file := must(swap.Stage.CreateFile())
		writer := format.NewWriter(file, format.Options{})
		check(writer.WriteBlocklet(len(loads), chunks))
		check(file.Finish(must(writer.Close(schema)), int64(len(loads))))
	}
	return swap
}

func compactSegments(t *segment.Table, inputs []*manifest.Segment) error {
	tx := swapOf(t, inputs)
	defer tx.Stage.Close()
	return t.Apply(ctx, tx)
}

func oneRow(load, ordinal uint64) []manifest.LoadRows {
	return []manifest.LoadRows{{Load: load, Rows: roaring64.BitmapOf(ordinal)}}
}

// versionModel is one version of a table.
type versionModel struct {
	live    map[uint64]int // rows by load
	deleted map[rowID]bool
}

func (m versionModel) rows() (rows []rowID) {
	for _, load := range slices.Sorted(maps.Keys(m.live)) {
		for ordinal := range uint64(m.live[load]) {
			if row := (rowID{load, ordinal}); !m.deleted[row] {
				rows = append(rows, row)
			}
		}
	}
	return rows
}

func TestEveryRetainedVersionMatchesAModel(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d := simdisk.New()
		store, table := newTable(d.Start(nil))
		versions := []versionModel{{map[uint64]int{}, map[rowID]bool{}}}
		sizes, floor := []int{0}, 0 // sizes are by load
		now := func() versionModel { return versions[len(versions)-1] }
		next := func() versionModel {
			versions = append(versions, versionModel{maps.Clone(now().live), maps.Clone(now().deleted)})
			return now()
		}
		apply := func(tx segment.Transaction, want error) bool {
			if err := table.Apply(ctx, tx); !errors.Is(err, want) {
				t.Fatalf("got %v, want %v", err, want)
			}
			return want == nil
		}
		unless := func(allowed bool, err error) error {
			if allowed {
				return nil
			}
			return err
		}
		anyRow := func(t *rapid.T) rowID {
			if len(sizes) == 1 {
				t.Skip()
			}
			load := rapid.IntRange(1, len(sizes)-1).Draw(t, "load")
			return rowID{uint64(load), rapid.Uint64Range(0, uint64(sizes[load]-1)).Draw(t, "ordinal")}
		}
		retains := func(load uint64) bool {
			return slices.ContainsFunc(versions[floor:], func(m versionModel) bool { return m.live[load] > 0 })
		}
		t.Repeat(map[string]func(*rapid.T){
			"load": func(t *rapid.T) {
				size := rapid.IntRange(1, 3).Draw(t, "rows")
				tx := must(staged(table, "a", make([]int64, size)...))
				defer closeStages(tx)
				tx.Overwrite = rapid.IntRange(0, 5).Draw(t, "overwrite") == 5
				apply(tx, nil)
				if m := next(); tx.Overwrite {
					clear(m.live)
				}
				now().live[uint64(len(sizes))], sizes = size, append(sizes, size)
			},
			"delete": func(t *rapid.T) {
				row := anyRow(t)
				if apply(segment.Write{Delete: oneRow(row.load, row.ordinal)}, unless(slices.Contains(now().rows(), row), manifest.ErrConflict)) {
					next().deleted[row] = true
				}
			},
			"undelete": func(t *rapid.T) {
				row := anyRow(t)
				stored := !retains(row.load) || slices.ContainsFunc(versions[floor:], func(m versionModel) bool { return !m.deleted[row] })
				if apply(segment.Undo{Base: latest(table), Undelete: oneRow(row.load, row.ordinal)}, unless(stored, manifest.ErrExpired)) {
					delete(next().deleted, row)
				}
			},
			"remove": func(t *rapid.T) {
				if load := anyRow(t).load; apply(segment.Write{Remove: []uint64{load}}, unless(now().live[load] > 0, manifest.ErrConflict)) {
					delete(next().live, load)
				}
			},
			"revive": func(t *rapid.T) {
				load := anyRow(t).load
				want := unless(retains(load), manifest.ErrExpired)
				if now().live[load] > 0 {
					want = manifest.ErrConflict
				}
				if apply(segment.Undo{Base: latest(table), Revive: []uint64{load}}, want) {
					next().live[load] = sizes[load]
				}
			},
			"restore": func(t *rapid.T) {
				version := rapid.IntRange(floor, len(versions)-1).Draw(t, "version")
				apply(segment.Restore{Base: latest(table), To: must(table.At(uint64(version)))}, nil)
				versions = append(versions, versions[version])
			},
			"expire": func(t *rapid.T) {
				floor = rapid.IntRange(floor, len(versions)-1).Draw(t, "floor")
				apply(segment.Expire{Floor: uint64(floor)}, nil)
			},
			"compact": func(t *rapid.T) {
				all := latest(table).AllSegments()
				if len(all) == 0 {
					t.Skip()
				}
				from := rapid.IntRange(0, len(all)-1).Draw(t, "from")
				check(compactSegments(table, all[from:rapid.IntRange(from+1, len(all)).Draw(t, "to")]))
			},
			"": func(t *rapid.T) {
				if got := latest(table).Version(); got != uint64(len(versions)-1) {
					t.Fatalf("version %d, want %d", got, len(versions)-1)
				}
				for version, m := range versions {
					s, err := table.At(uint64(version))
					if !errors.Is(err, unless(version >= floor, manifest.ErrExpired)) {
						t.Fatalf("version %d with floor %d: %v", version, floor, err)
					}
					if err == nil && (!slices.Equal(shownBy(s), m.rows()) || s.Rows() != int64(len(m.rows()))) {
						t.Fatalf("version %d has %d rows %v, want %v", version, s.Rows(), shownBy(s), m.rows())
					}
				}
			},
		})
		if got := shownBy(latest(openTable(d.Start(nil)))); !slices.Equal(got, now().rows()) {
			t.Fatalf("another process sees %v, want %v", got, now().rows())
		}
		check(errors.Join(verify.Store(ctx, store)...))
	})
}

func TestSwapsRaceWithOtherChanges(t *testing.T) {
	_, table := newTable(simdisk.New().Start(nil))
	check(errors.Join(load(table, "a", 1, 2), load(table, "b", 3)))
	before := latest(table)
	loser := swapOf(table, before.AllSegments()[:1])
	swap := must(table.Prepare(ctx, swapOf(table, before.AllSegments())))
	check(table.Apply(ctx, segment.Write{Base: before, Exclusive: true, Delete: oneRow(1, 1)}))
	check(load(table, "c", 4))
	swap.Commit()
	wantEqual(t, "rows", shownBy(latest(table)), []rowID{{1, 0}, {2, 0}, {3, 0}})
	wantEqual(t, "segments", len(latest(table).Segments()), 2)
	wantError(t, table.Apply(ctx, loser), manifest.ErrConflict)

	slow := must(table.Prepare(ctx, must(staged(table, "d", 5))))
	check(load(table, "e", 6))
	around := swapOf(table, latest(table).AllSegments())
	slow.Commit()
	wantError(t, table.Apply(ctx, around), manifest.ErrConflict)

	lossy := segment.Swap{Inputs: latest(table).AllSegments(), Retained: must(must(table.History()).Shown(0))}
	if table.Apply(ctx, lossy) == nil {
		t.Error("segments with live rows were forgotten")
	}
}

func TestStampSeesDeletesButNotCompaction(t *testing.T) {
	_, table := newTable(simdisk.New().Start(nil))
	check(load(table, "a", 1, 2))
	first := latest(table).Fingerprint()
	check(load(table, "b", 3, 4))
	check(table.Apply(ctx, segment.Write{Delete: oneRow(2, 0)}))
	second := latest(table).Fingerprint()
	check(compactSegments(table, latest(table).AllSegments()))
	wantEqual(t, "stamp", latest(table).Fingerprint(), second)
	appended, ok := latest(table).Appended(first)
	wantEqual(t, "only appended", ok, true)
	wantEqual(t, "appended", fmt.Sprint(appended.Rows(), shownBy(appended)), "1 [{2 1}]")
	wantEqual(t, "as loaded", shownBy(must(latest(table).Only(roaring64.BitmapOf(2)))), []rowID{{2, 0}, {2, 1}})
	check(table.Apply(ctx, segment.Write{Delete: oneRow(1, 0)}))
	_, ok = latest(table).Appended(second)
	wantEqual(t, "only appended, after a delete", ok, false)
}

func TestChangesSayWhatALoadDisplaced(t *testing.T) {
	_, table := newTable(simdisk.New().Start(nil))
	check(errors.Join(load(table, "a", 1), load(table, "b", 2)))
	tx := must(staged(table, "a", 3))
	tx.Loads, tx.Remove = append(tx.Loads, must(staged(table, "b", 4)).Loads...), []uint64{1, 2}
	tx.Loads[0].Replaces, tx.Loads[1].Replaces = 1, 2
	check(table.Apply(ctx, tx))
	tx = must(staged(table, "c", 5))
	tx.Overwrite = true
	check(table.Apply(ctx, tx))
	wantEqual(t, "by a replacement", must(history.ChangeOf(table, 4)).Displaced(4), []uint64{2})
	wantEqual(t, "by an overwrite", must(history.ChangeOf(table, 5)).Displaced(5), []uint64{3, 4})
	wantEqual(t, "changes", len(must(history.Changes(table, 2))), 2)
}

func TestCheckpointDoesNotGrowWithCompactedLoads(t *testing.T) {
	_, table := newTable(simdisk.New().Start(nil))
	sizeAfter := func(loads int) int {
		for range loads {
			check(load(table, "a", 1))
		}
		check(compactSegments(table, latest(table).AllSegments()))
		st := must(table.Read())
		wantEqual(t, "records to replay", st.Records, 0)
		return len(codec.Encode(st.Checkpoint().Code))
	}
	const widerNumbers = 16
	if few, many := sizeAfter(10), sizeAfter(1000); many > few+widerNumbers {
		t.Errorf("a checkpoint takes %d bytes after 10 loads and %d after 1,010", few, many)
	}
}

func TestMaskCountsAnyRange(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		mask, plain := &index.Hidden{Words: make([]uint64, 4)}, make([]byte, 256)
		for _, row := range rapid.SliceOf(rapid.Int64Range(0, 255)).Draw(t, "rows") {
			mask.Add(row)
			plain[row] = 1
		}
		from := rapid.Int64Range(0, 256).Draw(t, "from")
		to := rapid.Int64Range(from, 256).Draw(t, "to")
		if got, want := mask.CountIn(from, to), bytes.Count(plain[from:to], []byte{1}); got != int64(want) {
			t.Fatalf("got %d, want %d", got, want)
		}
	})
}
