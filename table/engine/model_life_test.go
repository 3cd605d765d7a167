package engine_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/disk/simdisk"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/stress"
	"example.com/tablefs/segment/manifest"
	"example.com/tablefs/table/engine"
)

// life is a table t that goes through random operations, beside its model.
type life struct {
	*testing.T
	random  *rand.Rand
	disk    *simdisk.Disk
	process *simdisk.Process
	store   *engine.Store

	keyed, sorted, bulky bool
	keys                 int           // how many values id takes
	pace                 time.Duration // between operations; a long one makes versions expire
	age                  atomic.Int64

	now      tableModel
	version  uint64
	retained map[uint64]tableModel
	born     map[uint64]time.Time
	serial   int
	diary    []string
}

func TestRandomOperationsMatchAPlainModel(t *testing.T) {
	const steps = 100
	for seed := range uint64(stress.Pick(70, 1000)) {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			t.Parallel()
			l := newLife(t, seed)
			for n := 1; n <= steps; n++ {
				l.step()
				if n%(steps/2) == 0 {
					l.verifyAll()
				}
			}
			l.check(l.store.Close())
			l.open(l.disk.AfterPowerCut(seed, 0))
			l.verifyLatest()
			l.check(l.store.Close())
		})
	}
}

func newLife(t *testing.T, seed uint64) *life {
	l := &life{
		T: t, random: rand.New(rand.NewPCG(seed, 7)), retained: map[uint64]tableModel{},
		keyed: seed%2 == 1, sorted: seed%3 == 2, bulky: seed%7 == 3, serial: 3, keys: 40,
		pace: []time.Duration{time.Minute, 49 * time.Hour}[seed/2%2], born: map[uint64]time.Time{},
	}
	l.now.columns = []columnModel{{0, "id", "BIGINT", ""}, {1, "city", "STRING", ""}, {2, "note", "STRING", ""}, {3, "c3", "INT", ""}}
	l.now.displaced = map[*origin][]rowModel{}
	properties := "header='true', delimiter='comma', skip_rows='0', skip_footer='0'"
	if l.keyed {
		properties += ", primary_key='id'"
	}
	if l.sorted {
		properties += ", sort_columns='city,id'"
	}
	l.open(simdisk.New())
	l.perform(l.statement(l.now, "CREATE TABLE t (id BIGINT, city STRING, note STRING, c3 INT) TBLPROPERTIES (%s)", properties))
	return l
}

func (l *life) open(d *simdisk.Disk) {
	l.disk, l.process = d, d.Start(nil)
	var err error
	l.store, err = engine.Open(context.Background(), simulatedStore, engine.Options{Create: true, FS: l.process, Clock: l.clock, PageRows: 4, BlockBytes: 4 << 10})
	l.check(err)
}

func (l *life) check(err error) {
	l.Helper()
	if err != nil {
		l.Fatalf("%v\nafter:\n%s", err, strings.Join(l.diary, "\n"))
	}
}

func oneOf[T any](l *life, choices ...T) T { return choices[l.random.IntN(len(choices))] }

func (l *life) clock() time.Time { return time.Unix(1.8e9, l.age.Load()) }

// passTime forgets the versions that were replaced too long ago, which the store must now refuse.
func (l *life) passTime() {
	l.age.Add(int64(l.pace))
	versions := slices.Sorted(maps.Keys(l.retained))
	for i, next := range versions[1:] {
		if l.clock().Sub(l.born[next]) > manifest.Retention {
			delete(l.retained, versions[i])
			if _, err := printed(l.table().Query(l.Context(), fmt.Sprint("at:", versions[i]))); !errors.Is(err, fault.Invalid) {
				l.check(errors.Join(fmt.Errorf("version %d was not refused as expired", versions[i]), err))
			}
		}
	}
}

func (l *life) step() {
	l.passTime()
	for {
		operation := oneOf(l, weightedOperations...)
		next := operation(l)
		if next == nil {
			continue
		} else if l.random.IntN(12) == 0 {
			l.interrupt(next)
		} else {
			l.perform(next)
		}
		if next.unsets != "" {
			l.perform(l.statement(l.now, "ALTER TABLE t UNSET TBLPROPERTIES (%s)", next.unsets))
		}
		l.verifyLatest()
		l.verifyVersion(l.someVersion())
		return
	}
}

func (l *life) perform(next *move) {
	l.diary = append(l.diary, fmt.Sprintf("at %d: %s", l.version, next.text))
	l.check(next.act(l.store))
	l.adopt(next)
}

// interrupt crashes during a move or just after it. The move must then have
// happened whole or not at all, and whole if it was acknowledged.
func (l *life) interrupt(next *move) {
	l.process.SetFault(simdisk.KillAt(l.process.Steps() + l.random.IntN(oneOf(l, 20, 60))))
	err := next.act(l.store)
	l.process.Kill()
	disk.Release(l.store)
	l.diary = append(l.diary, fmt.Sprintf("at %d: %s, with a crash (%v)", l.version, next.text, err))
	l.open(oneOf(l, l.disk, l.disk.AfterPowerCut(l.random.Uint64(), 0.5)))
	if err == nil || l.storedVersion() != l.version || next.forgets {
		l.adopt(next)
	}
	l.check(l.store.Check(l.Context()))
}

// adopt makes the model follow a move that took effect.
func (l *life) adopt(next *move) {
	l.now, l.version = next.after, l.storedVersion()
	if next.origin != nil {
		_, newest, _ := strings.Cut(l.read("select:_load,_file", "order:-_load", "limit:1"), "\n")
		id, file, _ := strings.Cut(strings.TrimSpace(newest), ",")
		next.origin.id, next.origin.file = id, cmp.Or(next.origin.file, file)
		next.origin.version = l.version
	}
	if next.forgets {
		clear(l.retained)
	}
	if _, known := l.retained[l.version]; !known {
		l.retained[l.version], l.born[l.version] = l.now, l.clock()
	}
}

func (l *life) table() *engine.Table {
	t, err := l.store.Table("t")
	l.check(err)
	return t
}

func (l *life) storedVersion() uint64 {
	snapshot, err := l.table().Snapshot(l.Context())
	l.check(err)
	defer snapshot.Close()
	return snapshot.Version()
}

func (l *life) someVersion() uint64 { return oneOf(l, slices.Sorted(maps.Keys(l.retained))...) }

func (l *life) read(steps ...string) string {
	l.Helper()
	rows, err := printed(l.table().Query(l.Context(), steps...))
	if err != nil {
		l.check(fmt.Errorf("%q: %w", steps, err))
	}
	return rows
}

func (l *life) compare(what, got, want string, anyOrder bool) {
	l.Helper()
	if anyOrder {
		got, want = sortedLines(got), sortedLines(want)
	}
	if got != want {
		l.check(fmt.Errorf("%s gave\n%s\nwant\n%s", what, abridged(got), abridged(want)))
	}
}

func abridged(text string) (short string) {
	for line := range strings.Lines(text) {
		short += fmt.Sprintf("%.80s\n", strings.TrimSpace(line))
	}
	return short
}

func (l *life) verifyRows(want tableModel, matches func(rowModel) bool, steps ...string) {
	l.Helper()
	l.compare(fmt.Sprint(steps), l.read(append(steps, "select:*,_load,_file")...), want.withOrigins(matches), l.sorted)
}

// verifyLatest also asks what indexes, statistics and materialized views answer.
func (l *life) verifyLatest() {
	l.verifyRows(l.now, everyRow)
	switch l.random.IntN(3) {
	case 0:
		condition, matches := l.condition()
		l.verifyRows(l.now, matches, condition)
	case 1:
		l.compare("the totals", l.read("select:city,count(*) as n"), l.now.totals(), true)
	case 2:
		l.compare("the count", l.read("select:count(*) as n"), fmt.Sprintf("n\n%d\n", len(l.now.rows)), false)
	}
}

func (l *life) verifyVersion(version uint64) {
	l.verifyRows(l.retained[version], everyRow, fmt.Sprint("at:", version))
}

func (l *life) verifyAll() {
	for _, version := range slices.Sorted(maps.Keys(l.retained)) {
		l.verifyVersion(version)
	}
	l.check(l.store.Check(l.Context()))
}
