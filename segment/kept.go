package segment

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/wait"
	"example.com/tablefs/segment/journal"
)

// Area is where a kept file is.
type Area uint8

const (
	AreaWaiting  Area = iota + 1 // under a name that does not load
	AreaRejected                 // refused or interrupted
	AreaRemoved                  // deleted, replaced or ignored; it may have been their only copy
)

// ErrorSuffix is added to a rejected file's name to name its cause. No rejected
// file's own name ends in it.
const ErrorSuffix = ".error"

// Kept is a file that the store holds as it was received.
type Kept struct {
	Area  Area
	Name  string // unique in its area; that of a rejected file has no slash
	File  string // the name it was sent under
	Size  int64
	Time  time.Time
	UID   uint32
	Cause string // why it was rejected
	// Details has a line for each of the first rows of a file of bad rows.
	Details []string

	key  key
	hash [16]byte
}

func (k *Kept) code(c *coder) {
	number(c, &k.Area)
	text(c, &k.Name)
	text(c, &k.File)
	number(c, &k.Size)
	c.time(&k.Time)
	number(c, &k.UID)
	text(c, &k.Cause)
	if list(c, &k.Details, func(line *string, c *coder) { text(c, line) }); c.reading && len(k.Details) == 0 {
		k.Details = nil
	}
	k.key.code(c)
	c.hash(&k.hash)
}

func (k *Kept) before(other *Kept) bool {
	return k.Area < other.Area || k.Area == other.Area && k.Name < other.Name
}

func (k *Kept) samePlace(other *Kept) bool {
	return k != nil && other != nil && k.Area == other.Area && k.Name == other.Name
}

func (k Kept) removed(at time.Time) *Kept {
	k.Area, k.Name, k.Time, k.Details = AreaRemoved, k.key.String(), at, nil
	return &k
}

// move adds a kept file (no from), uses one up (no to), or renames one.
type move struct{ from, to *Kept }

func (m *move) code(c *coder) {
	optional(c, &m.from, (*Kept).code)
	optional(c, &m.to, (*Kept).code)
}

func (m move) overlaps(other move) bool {
	return m.from.samePlace(other.from) || m.from.samePlace(other.to) || m.to.samePlace(other.from) || m.to.samePlace(other.to)
}

func (st *state) move(m move, at time.Time) {
	if m.from != nil {
		st.kept.Delete(m.from)
	}
	if m.to == nil {
		return
	}
	if displaced, ok := st.kept.ReplaceOrInsert(m.to); ok {
		st.kept.ReplaceOrInsert(displaced.removed(at))
	}
}

func (st *state) holds(k *Kept) bool {
	found, ok := st.kept.Get(k)
	return ok && found.key == k.key
}

func (st *state) keptIn(area Area) []Kept {
	var all []Kept
	st.kept.AscendRange(&Kept{Area: area}, &Kept{Area: area + 1}, func(k *Kept) bool {
		all = append(all, *k)
		return true
	})
	return all
}

// rejectedName returns a name that no rejected file has. It keeps the extension,
// so that the file loads when it is moved back.
func (st *state) rejectedName(file string, load uint64) string {
	name := strings.ReplaceAll(file, "/", "%2F")
	if name == "" || strings.HasSuffix(name, ErrorSuffix) {
		name += "~"
	}
	taken := func(name string) bool {
		k := &Kept{Area: AreaRejected, Name: name}
		return st.kept.Has(k) || slices.ContainsFunc(st.pending, func(r *record) bool {
			return slices.ContainsFunc(r.change.moves, move{to: k}.overlaps)
		})
	}
	for taken(name) {
		name = withMark(name, fmt.Sprintf("~%d", load))
	}
	return name
}

// withMark adds to a name before its extensions.
func withMark(name, mark string) string {
	base := min(strings.LastIndexByte(name, '/')+2, len(name))
	if dot := strings.IndexByte(name[base:], '.'); dot >= 0 {
		return name[:base+dot] + mark + name[base+dot:]
	}
	return name + mark
}

func (t *Table) keptPath(k key) string { return t.path(keptDir, k.String()) }

// Kept lists the files of an area by name.
func (t *Table) Kept(area Area) ([]Kept, error) {
	st, err := t.read()
	if err != nil {
		return nil, err
	}
	return st.keptIn(area), nil
}

// KeptUnder lists, by name, up to limit files of an area whose names have a prefix.
func (t *Table) KeptUnder(area Area, prefix string, limit int) (found []Kept, err error) {
	st, err := t.read()
	if err != nil {
		return nil, err
	}
	st.kept.AscendRange(&Kept{Area: area, Name: prefix}, &Kept{Area: area + 1}, func(k *Kept) bool {
		wanted := len(found) < limit && strings.HasPrefix(k.Name, prefix)
		if wanted {
			found = append(found, *k)
		}
		return wanted
	})
	return found, nil
}

// FindKept fails with fault.NotFound if the area has no such file.
func (t *Table) FindKept(area Area, name string) (Kept, error) {
	st, err := t.read()
	if err != nil {
		return Kept{}, err
	}
	if kept, ok := st.kept.Get(&Kept{Area: area, Name: name}); ok {
		return *kept, nil
	}
	return Kept{}, fault.NotFound.Errorf("table %q keeps no file %q", t.Name(), name)
}

// KeptFile is the content of a kept file.
type KeptFile struct {
	*io.SectionReader
	io.Closer
}

// OpenKept opens a kept file after checking all of it against its checksum.
func (t *Table) OpenKept(k Kept) (*KeptFile, error) {
	path := t.keptPath(k.key)
	file, err := t.store.fsys.Open(path, disk.Read)
	if err != nil {
		if st, _ := t.read(); st != nil && !st.holds(&k) {
			return nil, fault.NotFound.Errorf("%s has been loaded meanwhile", k.Name)
		}
		return nil, journal.MustExist(err, path)
	}
	if err := k.verify(file, path); err != nil {
		disk.Release(file)
		return nil, err
	}
	return &KeptFile{io.NewSectionReader(committed{file, path}, spoolStart, k.Size), file}, nil
}

func (k *Kept) verify(file io.ReaderAt, path string) error {
	hash, err := hashContent(file, path, k.Size)
	if err == nil && hash != k.hash {
		return journal.Damaged(path, "the bytes of %s fail their checksum", k.File)
	}
	return err
}

// Hold keeps the spool, durably, as a waiting or a removed file. One that had the name is removed.
func (s *Stage) Hold(ctx context.Context, area Area, name string) (Kept, error) {
	return s.keep(func(k *Kept) (bool, error) { return s.table.applyMove(ctx, holding(nil, k, area, name)) })
}

// Reject keeps the spool, durably, as a rejected file, and adds load to the list of loads.
// If another process is in the way, the file is listed once that has moved on.
func (s *Stage) Reject(ctx context.Context, load Load, cause string) (Kept, error) {
	s.Reset() // on a full disk this frees the space for the record
	return s.keep(func(k *Kept) (bool, error) {
		inDoubt, err := s.table.applyMove(wait.AtMost(ctx, briefWait), rejection(nil, k, load, cause))
		if inDoubt || !wait.GaveUp(err) {
			return inDoubt, err
		}
		later := *k // the bytes may be someone's only copy
		s.table.chores.add(func(ctx context.Context) error { return s.table.Apply(ctx, rejection(nil, &later, load, cause)) })
		return false, nil
	})
}

func (s *Stage) keep(record func(*Kept) (bool, error)) (Kept, error) {
	spool, err := s.Spool()
	if err != nil {
		return Kept{}, err
	}
	return spool.keep(record)
}

// RenameKept makes a kept file wait under a name. One that had the name is removed.
func (t *Table) RenameKept(ctx context.Context, k Kept, name string) (Kept, error) {
	to := k
	_, err := t.applyMove(ctx, holding(&k, &to, AreaWaiting, name))
	return to, err
}

// RejectKept makes a kept file a rejected one, and adds load to the list of loads.
func (t *Table) RejectKept(ctx context.Context, k Kept, load Load, cause string) (Kept, error) {
	to := k
	_, err := t.applyMove(ctx, rejection(&k, &to, load, cause))
	return to, err
}

// RemoveKept moves a file to AreaRemoved. Its bytes stay in the store.
func (t *Table) RemoveKept(ctx context.Context, k Kept) error {
	_, err := t.applyMove(ctx, Transaction{Operation: removeOperation, move: &move{&k, k.removed(time.Now())}})
	return err
}

// IgnoreKept is RemoveKept that leaves the file a name by which it can be found.
func (t *Table) IgnoreKept(ctx context.Context, k Kept, name string) error {
	to := k
	_, err := t.applyMove(ctx, holding(&k, &to, AreaRemoved, name))
	return err
}

func holding(from, to *Kept, area Area, name string) Transaction {
	to.Area, to.Name, to.File, to.Cause, to.Time = area, name, name, "", time.Now()
	to.Details = nil
	return Transaction{Operation: "hold", move: &move{from, to}}
}

func rejection(from, to *Kept, load Load, cause string) Transaction {
	to.Area, to.Name, to.Cause, to.Details, to.Time = AreaRejected, "", cause, nil, time.Now()
	to.File = cmp.Or(load.File, to.File)
	load.File, load.Status = to.File, Rejected
	load.Bytes, load.UID, load.Note = cmp.Or(load.Bytes, to.Size), cmp.Or(load.UID, to.UID), cmp.Or(load.Note, cause)
	if load.Started.IsZero() {
		load.Started = to.Time
	}
	return Transaction{Operation: "reject", Loads: []NewLoad{{Load: load}}, move: &move{from, to}}
}

// applyMove is Apply that also says whether a failed transaction may yet commit.
func (t *Table) applyMove(ctx context.Context, tx Transaction) (inDoubt bool, err error) {
	if err := t.ready(ctx); err != nil {
		return false, err
	}
	p, err := t.prepare(ctx, tx)
	if err != nil {
		return p.logged, err
	}
	p.Commit()
	return false, nil
}
