package engine_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"syscall"
	"testing"

	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/disk/simdisk"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/stress"
	"example.com/tablefs/table/drop"
	"example.com/tablefs/table/engine"
	"example.com/tablefs/table/statements"
)

const (
	simulatedStore = "/data/store"
	noTable        = "no table"
	noRows         = "no rows"
)

// bulkRows do not compress, so they need data files, yet are quick to load.
var bulkRows = func() string {
	random := rand.New(rand.NewPCG(1, 1))
	var rows strings.Builder
	for n := range 140 {
		fmt.Fprintf(&rows, "%d,x", 100+n)
		for range 1300 {
			rows.WriteByte(byte('0' + random.IntN(75)))
		}
		rows.WriteByte('\n')
	}
	return rows.String()
}()

// story is what the sweeps interrupt: each act, and out.csv once it has succeeded.
var story = []struct {
	act  func(*engine.Store) error
	rows string
}{
	{func(s *engine.Store) error {
		if _, err := s.CreateTable(context.Background(), "t"); !errors.Is(err, fault.Exists) {
			return err
		}
		return nil
	}, noRows},
	{sending("a.csv", "n,s\n1,one\n2,two\n", false), "n,s\n1,one\n2,two\n"},
	{sending("b.csv", "n,s\n"+bulkRows, false), "n,s\n1,one\n2,two\n" + bulkRows},
	{func(s *engine.Store) error {
		return statements.Execute(context.Background(), s, "CREATE INDEX IF NOT EXISTS i ON t (n) USING btree")
	}, "n,s\n1,one\n2,two\n" + bulkRows},
	{sending("a.csv", "n,s\n1,one\n2,two\n3,three\n", false), "n,s\n" + bulkRows + "1,one\n2,two\n3,three\n"},
	{sending("c.csv", "n,s,m\n9,nine,1\n", false), "n,s,m\n" + strings.ReplaceAll(bulkRows+"1,one\n2,two\n3,three\n", "\n", ",\n") + "9,nine,1\n"},
	{sending("d.csv", "n,s,m\n7,seven,2\n", true), "n,s,m\n7,seven,2\n"},
}

func sending(name, content string, overwrite bool) func(*engine.Store) error {
	return func(s *engine.Store) error {
		t, err := s.Table("t")
		if err != nil {
			return err
		}
		to, err := t.Destination(0, nil)
		if err != nil {
			return err
		}
		to.Overwrite = overwrite
		_, err = to.Load(context.Background(), drop.File{Name: name, Content: strings.NewReader(content), Size: int64(len(content))})
		return err
	}
}

// tell runs the story from an act until one fails, and returns the number of that one.
func tell(process *simdisk.Process, from, to int) (reached int, err error) {
	s, err := engine.Open(context.Background(), simulatedStore, engine.Options{Create: true, FS: process})
	if err != nil {
		return from, err
	}
	for reached = from; reached < to; reached++ {
		if err = story[reached].act(s); err != nil {
			break
		}
	}
	return reached, errors.Join(err, s.Close())
}

// examine opens a store, and returns its table's out.csv and what Check finds.
func examine(process *simdisk.Process, options engine.Options) (rows string, err, found error) {
	defer process.Kill()
	options.FS = process
	s, err := engine.Open(context.Background(), simulatedStore, options)
	if err != nil {
		return "", err, err
	}
	defer disk.Release(s)
	rows, err = outCSV(s)
	return rows, err, s.Check(context.Background())
}

func outCSV(s *engine.Store) (string, error) {
	t, err := s.Table("t")
	if errors.Is(err, fault.NotFound) {
		return noTable, nil
	} else if err != nil {
		return "", err
	}
	q, err := t.Query(context.Background())
	if err != nil {
		return "", err
	}
	if q.Snapshot.Version() == 0 {
		q.Close()
		return noRows, nil
	}
	return printed(q, nil)
}

// verifySurvivor wants the rows from before or after the act that failed, and
// that its sender can try again and finish the story.
func verifySurvivor(t *testing.T, where string, d *simdisk.Disk, reached int) {
	t.Helper()
	allowed := []string{noTable, story[min(reached, len(story)-1)].rows}
	if reached > 0 {
		allowed[0] = story[reached-1].rows
	}
	rows, err, found := examine(d.Start(nil), engine.Options{Create: true})
	if err != nil || found != nil || !slices.Contains(allowed, rows) {
		t.Fatalf("%s, in act %d: %d bytes of rows %.60q, error %v, check %v", where, reached, len(rows), rows, err, found)
	}
	_, failure := tell(d.Start(nil), reached, len(story))
	rows, err, found = examine(d.Start(nil), engine.Options{})
	if err = errors.Join(failure, err, found); err != nil || rows != story[len(story)-1].rows {
		t.Fatalf("%s, in act %d, then a retry: %d bytes of rows %.60q, error %v", where, reached, len(rows), rows, err)
	}
}

var sweptFaults = map[string]func(step int) simdisk.Fault{
	"crash":       simdisk.KillAt,
	"one EIO":     func(step int) simdisk.Fault { return simdisk.FailAt(step, 1, syscall.EIO) },
	"lasting EIO": func(step int) simdisk.Fault { return simdisk.FailAt(step, 1<<30, syscall.EIO) },
	"ENOSPC":      simdisk.FullFrom,
}

func TestRowsAfterAFaultAtEveryStep(t *testing.T) {
	whole := simdisk.New().Start(nil)
	_, err := tell(whole, 0, len(story))
	must(t, err)
	for name, failing := range sweptFaults {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			stride := stress.Pick(7, 1)
			for step := len(name) % stride; step <= whole.Steps(); step += stride {
				d := simdisk.New()
				process := d.Start(failing(step))
				reached, err := tell(process, 0, len(story))
				process.Kill()
				where := fmt.Sprintf("step %d gave %v", step, err)
				if err != nil && name != "crash" && !strings.Contains(err.Error(), " /") {
					t.Fatalf("%s, which names no file", where)
				}
				verifySurvivor(t, where+", then a power cut", d.AfterPowerCut(uint64(step), 0.5), reached)
				verifySurvivor(t, where, d, reached)
			}
		})
	}
}

// TestRowsAfterEveryDamage flips bytes and cuts files. Under stress it takes every
// byte of a store of small loads; a store with data files is too large for that.
func TestRowsAfterEveryDamage(t *testing.T) {
	t.Run("small", func(t *testing.T) { sweepDamage(t, 2, stress.Pick(150, 1<<30)) })
	t.Run("with data files", func(t *testing.T) { sweepDamage(t, 5, stress.Pick(20, 2000)) })
}

func sweepDamage(t *testing.T, acts, placesPerFile int) {
	t.Parallel()
	d := simdisk.New()
	_, err := tell(d.Start(nil), 0, acts)
	must(t, err)
	vandal, files, refused := d.Start(nil), d.Files(), 0
	hasData := false
	for path, original := range files {
		hasData = hasData || strings.HasSuffix(path, ".data")
		used := len(strings.TrimRight(string(original), "\x00"))
		for i := 0; i < len(original); i++ {
			flipped := slices.Clone(original)
			flipped[i] ^= 1 << (i % 8)
			for _, content := range [][]byte{flipped, original[:i]} {
				must(t, disk.WriteFile(vandal, path, content))
				rows, err, found := examine(d.Start(nil), engine.Options{ReadOnly: true})
				if err == nil && rows != story[acts-1].rows {
					t.Fatalf("%s, damaged at byte %d: wrong rows %.60q", path, i, rows)
				}
				for _, report := range []error{err, found} {
					if err != nil && (!errors.Is(report, fault.Damaged) || !strings.Contains(report.Error(), path)) {
						t.Fatalf("%s, damaged at byte %d: reading gave %v, and check %v", path, i, err, found)
					}
				}
				if err != nil {
					refused++
				}
			}
			if i < used {
				i += used / placesPerFile
			} else { // the zeros that a log keeps ahead of need
				i += len(original) / placesPerFile * 8
			}
		}
		must(t, disk.WriteFile(vandal, path, original))
	}
	if refused == 0 || hasData != (acts > 2) {
		t.Errorf("%d reads were refused; data files: %v", refused, hasData)
	}
}
