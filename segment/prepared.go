package segment

import (
	"fmt"
	"log/slog"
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
}

// Loads returns the transaction's loads with their IDs.
func (p *Prepared) Loads() []Load { return p.change.loads }

// Commit makes the transaction visible. It needs no sync and no disk space. If
// the log cannot be written even so, this process shows the transaction as
// committed, and the next write or recovery records that.
func (p *Prepared) Commit() {
	if p.done {
		return
	}
	t := p.table
	p.done = true
	if err := t.write(func(*state) error {
		return t.append(&record{kind: kindCommit, id: p.id, time: t.store.Now()}, nil, 0)
	}); err != nil {
		p.decide(kindCommit)
		slog.Warn("a commit is durable but not yet visible to other processes", "table", t.Name(), "error", err)
	}
	if p.change.swaps() { // so that opening the table no longer reads the segments that went
		_ = t.write(t.checkpointIfDue) // the next commit tries again, and reports a failure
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
	if p.logged {
		p.decide(kindAbort)
		err := p.table.flush()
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
