package writers

import (
	"context"
	"time"

	"example.com/tablefs/fs/proc"
)

// sight is which sources of evidence a machine has.
type sight struct {
	ids         bool // the writers are in the daemon's pid namespace
	proc        bool // /proc shows them
	ending      bool // an ending process can be told from a running one
	descriptors bool // their descriptors and exit codes can be read
	exits       bool // the connector, or a pidfd that keeps the status
}

var sights = map[string]sight{
	"everything":             {ids: true, proc: true, ending: true, descriptors: true, exits: true},
	"no exits":               {ids: true, proc: true, ending: true, descriptors: true},
	"another user":           {ids: true, proc: true, ending: true, exits: true},
	"another user, no exits": {ids: true, proc: true, ending: true},
	"hidepid":                {ids: true, ending: true, exits: true},
	"hidepid, old kernel":    {ids: true, exits: true},
	"hidepid, no exits":      {ids: true},
	"another namespace":      {exits: true},
}

type fakeProcess struct {
	proc.Status
	parent proc.ID
	holds  bool
	// source is the size of a file that it reads.
	source int64
	// ending says that it is closing its files, as end says. It is gone from endsAt on, unless that is zero.
	ending bool
	end    proc.State
	endsAt time.Time
}

// machine is a Probe, and a clock that moves only when something waits.
type machine struct {
	sight
	clock     time.Time
	processes map[proc.ID]*fakeProcess
	policy    *Policy
	watches   int
	slowness  int
}

func newMachine(s sight) *machine {
	m := &machine{sight: s, clock: time.Unix(1e9, 0), processes: map[proc.ID]*fakeProcess{}}
	m.policy = New(m, func() time.Time { return m.clock })
	return m
}

func (m *machine) start(program string, parent proc.ID) proc.ID {
	id := proc.ID(100 + len(m.processes))
	m.processes[id] = &fakeProcess{Status: proc.Status{Program: program}, parent: parent, holds: true}
	return id
}

func (m *machine) caller(id proc.ID) Caller {
	c := Caller{User: 1000, Descriptors: uint64(id) * 7919}
	c.Signalled = func(time.Duration) bool { return m.processes[id].ending && m.processes[id].end.Signal != 0 }
	if m.ids {
		c.Thread, c.Process = id, id
	}
	return c
}

// exit makes a process end, and calls flush while it does.
func (m *machine) exit(id proc.ID, end proc.State, flush func()) {
	p := m.processes[id]
	p.holds, p.ending = false, true
	p.end, p.end.Phase = end, proc.Ended
	flush()
	p.endsAt = m.clock
}

func (m *machine) exitAfter(id proc.ID, delay time.Duration, end proc.State) {
	p := m.processes[id]
	p.end, p.endsAt = end, m.clock.Add(delay)
	p.end.Phase = proc.Ended
}

func (m *machine) shown(id proc.ID, visible bool) *fakeProcess {
	if visible && m.Alive(id) {
		return m.processes[id]
	}
	return nil
}

func (m *machine) SeesExits() bool              { return m.exits }
func (m *machine) Slowness() int                { return max(1, m.slowness) }
func (m *machine) Saturated() bool              { return true }
func (m *machine) Worked(proc.ID) time.Duration { return 0 }
func (m *machine) Newest() proc.ID              { return proc.ID(100 + len(m.processes)) }

func (m *machine) Alive(id proc.ID) bool {
	p := m.processes[id]
	return p != nil && (p.endsAt.IsZero() || p.endsAt.After(m.clock))
}

func (m *machine) State(id proc.ID) proc.State {
	switch p := m.shown(id, m.ending); {
	case p == nil:
		return proc.State{}
	case !p.ending:
		return proc.State{Phase: proc.Running}
	case m.descriptors || m.proc && p.end.Signal != 0:
		return p.end
	}
	return proc.State{Phase: proc.Ending}
}

func (m *machine) Status(id proc.ID) proc.Status {
	if p := m.shown(id, m.proc); p != nil {
		return p.Status
	}
	return proc.Status{}
}

func (m *machine) Parent(id proc.ID) proc.ID {
	if p := m.shown(id, m.proc); p != nil {
		return p.parent
	}
	return 0
}

func (m *machine) Writes(id proc.ID, _ proc.File) proc.Answer {
	switch p := m.shown(id, m.descriptors); {
	case p != nil && p.holds:
		return proc.Yes
	case p != nil, id != 0 && (!m.Alive(id) || m.State(id).Phase >= proc.Ending):
		return proc.No
	}
	return proc.CannotSee
}

func (m *machine) Heir(parent proc.ID, file proc.File) proc.ID {
	for id, p := range m.processes {
		if parent != 0 && p.parent == parent && m.Writes(id, file) == proc.Yes {
			return id
		}
	}
	return 0
}

func (m *machine) Holder(file proc.File) proc.ID {
	for id := range m.processes {
		if m.Writes(id, file) == proc.Yes {
			return id
		}
	}
	return 0
}

func (m *machine) ReadsFileOf(id proc.ID, size int64) bool {
	p := m.shown(id, m.descriptors)
	return p != nil && p.source == size
}

func (m *machine) Watch(id proc.ID) proc.Watch {
	if id == 0 {
		return nil
	}
	m.watches++
	return fakeWatch{m, id}
}

type fakeWatch struct {
	*machine
	id proc.ID
}

func (w fakeWatch) Close() { w.watches-- }

func (w fakeWatch) Wait(ctx context.Context, patience time.Duration) proc.State {
	p := w.processes[w.id]
	if ctx.Err() == nil && w.Alive(w.id) {
		if w.clock = w.clock.Add(patience); !w.Alive(w.id) {
			w.clock = p.endsAt
		}
	}
	switch {
	case w.Alive(w.id):
		return proc.State{Phase: proc.Running}
	case !w.exits:
		return proc.State{Phase: proc.Ending}
	}
	return p.end
}
