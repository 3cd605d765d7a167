package segment

import (
	"errors"
	"fmt"
	"log/slog"

	"example.com/tablefs/internal/wait"
)

// Prepared is a durable transaction that is not yet visible. It must end in
// Commit or Abort; if the process ends first, it commits.
type Prepared struct {
	table     *Table
	id        key
	change    *change
	requested *edit // before it was fitted to the table
	stages    []*Stage
	drafts    []*draft // of each stage; nil where it adds no segment
	badRows   []keptBadRows
	used      []key // kept files to delete after the commit
	logged    bool  // the log may have the prepare record
	done      bool

	resource     wait.Resource
	acknowledged wait.Stamp
}

// Loads returns the transaction's loads with their IDs.
func (p *Prepared) Loads() []Load { return p.change.loads }

// Commit makes the transaction visible. It needs no sync and no disk space. If
// the log cannot be written or locked even so, the transaction shows as
// committed, and the next write or recovery records that.
func (p *Prepared) Commit() {
	if p.done {
		return
	}
	t := p.table
	p.done = true
	defer p.end()
	if err := t.write(briefly, func(*state) error {
		return t.append(briefly, &record{kind: kindCommit, id: p.id, time: t.store.Now()}, nil, 0)
	}); err != nil {
		p.decide(kindCommit)
		if asideErr := t.commitAside(p.id); asideErr != nil || !wait.GaveUp(err) {
			slog.Warn("a commit is durable but not yet in the log", "table", t.Name(), "error", errors.Join(err, asideErr))
		}
	} else if p.change.swaps() { // so that opening the table no longer reads the segments that went
		// The next commit tries again, and reports a failure.
		_ = t.write(briefly, func(st *state) error { return t.checkpointIfDue(briefly, st) })
	}
	t.announce()
	t.store.commits.note(t)
	t.report(p.change)
	p.returnDrafts(draftCommitted)
	for _, k := range p.used {
		_ = t.remove(t.keptPath(k)) // recovery deletes what this leaves
	}
}

// Abort cancels the transaction durably, after which its stages can be prepared
// again. If it fails, the transaction stays invisible and a later write records
// the abort, but a crash before then commits it. After Commit it does nothing.
func (p *Prepared) Abort() error {
	if p.done {
		return nil
	}
	defer p.end()
	if p.logged {
		p.decide(kindAbort)
		err := p.table.flush(briefly)
		if wait.GaveUp(err) {
			err = p.table.abortAside(p.id)
		}
		p.table.announce()
		if err != nil {
			p.returnDrafts(draftInDoubt)
			return fmt.Errorf("cannot cancel a transaction of table %q: %w", p.table.Name(), err)
		}
	}
	p.done, p.logged = true, false
	p.returnDrafts(draftOpen)
	for _, bad := range p.badRows {
		bad.giveBack()
	}
	return nil
}

// end tells other processes that there is nothing more to wait for.
func (p *Prepared) end() {
	p.acknowledged.Erase()
	p.table.store.waiter.Released(p.resource)
}

// transaction is a prepared transaction, as something that its owner holds.
func (s *Store) transaction(id key) wait.Resource {
	return wait.Resource{Name: "an open load or statement that conflicts with this one", Path: s.path(catalogDir), Claim: id.owner, Slot: id.pulseSlot()}
}

func (p *Prepared) decide(kind recordKind) {
	p.done = true
	p.table.mu.Lock()
	defer p.table.mu.Unlock()
	p.table.owed[p.id] = kind
}

func (p *Prepared) returnDrafts(outcome draftState) {
	for i, d := range p.drafts {
		if d != nil {
			p.stages[i].giveBack(d, outcome)
		}
	}
}

// announce wakes the transactions of this process that wait for a decision.
func (t *Table) announce() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.changed != nil {
		close(t.changed)
		t.changed = nil
	}
}
