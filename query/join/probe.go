package join

import (
	"context"
	"slices"
	"sync/atomic"

	"example.com/tablefs/format/vector"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/work"
	"example.com/tablefs/query/exec"
	"example.com/tablefs/sqlfilter"
)

// prober is one worker's side of a join.
type prober struct {
	*spec
	ctx   context.Context
	table *table
	emit  exec.Emit

	batch  *vector.Batch // of the probe side
	states []uint8       // of its rows, if any are given alone

	keys      keyReader
	found     finder
	evaluator sqlfilter.Evaluator
	// The pairs that wait to be tested: a row of the batch and one of the table.
	probeRows, buildRows []uint32
	listed               []uint32
	candidates, output   exec.Output
}

// match meets a batch with the table. It gives their pairs, and adds what it learns to the states of both.
func (p *prober) match(batch *vector.Batch, states []uint8) error {
	p.batch, p.states = batch, states
	values, err := p.keys.read(p.spec, &p.probe, batch)
	if err != nil {
		return err
	}
	if err := p.meet(p.table.equal, values, nil, matched); err != nil || p.strict == 0 {
		return err
	}
	if p.table.nullFirst != nil {
		if err := p.meet(p.table.nullFirst, values, nil, unknown); err != nil {
			return err
		}
	}
	if values[0].CountNulls() == 0 {
		return nil
	}
	p.listed = slices.DeleteFunc(sequence(p.listed, 0, batch.Rows), func(row uint32) bool { return !values[0].Nulls[row] })
	return p.meet(p.table.anyFirst(), values, p.listed, unknown)
}

// meet looks some rows up in one index. A pair that meets the condition earns its rows a state.
func (p *prober) meet(x *index, values []*vector.Vector, rows []uint32, state uint8) error {
	p.found.find(x, values, p.batch.Rows, rows)
	p.probeRows, p.buildRows = p.probeRows[:0], p.buildRows[:0]
	switch {
	case p.givesPairs:
		return p.allPairs(x)
	case p.Condition == nil:
		p.markGroups(x, state)
		return nil
	case p.BuildLeft:
		return p.undecidedBuildRows(x, state)
	}
	return p.firstPairs(x, state)
}

func (p *prober) allPairs(x *index) error {
	rows, groups := p.found.rows, p.found.groups
	if x.starts == nil && len(rows) <= exec.BatchRows {
		p.probeRows, p.buildRows = append(p.probeRows, rows...), vector.Gather(p.buildRows, x.rows, groups)
		return p.settle(x, matched)
	}
	for i, row := range rows {
		if err := p.pair(x, row, x.members(groups[i]), matched); err != nil {
			return err
		}
	}
	return p.settle(x, matched)
}

// markGroups needs no pairs, since a key decides for all of its rows.
func (p *prober) markGroups(x *index, state uint8) {
	if !p.BuildLeft {
		for _, row := range p.found.rows {
			p.states[row] |= state
		}
		return
	}
	for _, group := range p.found.groups {
		if atomic.LoadUint32(&x.seen[group]) == 0 && atomic.SwapUint32(&x.seen[group], 1) == 0 {
			for _, row := range x.members(group) {
				atomic.OrUint32(&p.table.states[row], uint32(state))
			}
		}
	}
}

// undecidedBuildRows tests only the pairs whose row in the table still lacks a match.
func (p *prober) undecidedBuildRows(x *index, state uint8) error {
	decided := uint32(state | matched)
	for i, row := range p.found.rows {
		members := x.members(p.found.groups[i])
		for _, member := range members {
			if atomic.LoadUint32(&p.table.states[member])&decided != 0 {
				continue
			}
			if p.probeRows, p.buildRows = append(p.probeRows, row), append(p.buildRows, member); len(p.probeRows) == exec.BatchRows {
				if err := p.settle(x, state); err != nil {
					return err
				}
			}
		}
		if len(members) > exec.BatchRows && p.ctx.Err() != nil {
			break
		}
	}
	return p.settle(x, state)
}

// firstPairs tests ever more of each row's group, until the row has a match.
func (p *prober) firstPairs(x *index, state uint8) error {
	rows, groups := p.found.rows, p.found.groups
	for start, end := 0, 2; len(rows) > 0; start, end = end, 4*end {
		open := 0
		for i, row := range rows {
			members := x.members(groups[i])
			if p.states[row]&(state|matched) != 0 || len(members) <= start {
				continue
			}
			if err := p.pair(x, row, members[start:min(end, len(members))], state); err != nil {
				return err
			}
			rows[open], groups[open] = row, groups[i]
			open++
		}
		if err := p.settle(x, state); err != nil {
			return err
		}
		rows = rows[:open]
	}
	return nil
}

// pair adds a row's pairs to those that wait, and settles them whenever they fill a batch.
func (p *prober) pair(x *index, row uint32, members []uint32, state uint8) error {
	for _, member := range members {
		if p.probeRows, p.buildRows = append(p.probeRows, row), append(p.buildRows, member); len(p.probeRows) == exec.BatchRows {
			if err := p.settle(x, state); err != nil {
				return err
			}
		}
	}
	return nil
}

// settle tests the pairs that wait, and records and gives those that pass.
func (p *prober) settle(x *index, state uint8) (err error) {
	if err := work.Yield(p.ctx); err != nil || len(p.probeRows) == 0 {
		return err
	}
	if p.Condition != nil {
		pairs := p.candidates.Batch(p.env, p.tested, len(p.probeRows))
		p.gatherPairs(pairs, x, p.probe.tested, p.build.tested)
		if p.listed, err = p.evaluator.Select(p.ctx, p.Condition, pairs, p.listed); err != nil {
			return err
		}
		p.probeRows, p.buildRows = vector.Gather(p.probeRows, p.probeRows, p.listed), vector.Gather(p.buildRows, p.buildRows, p.listed)
	}
	if err = p.record(state); err == nil && p.givesPairs && len(p.probeRows) > 0 {
		pairs := p.output.Batch(p.env, p.out, len(p.probeRows))
		p.gatherPairs(pairs, x, p.probe.kept, p.build.kept)
		err = p.emit(pairs)
	}
	p.probeRows, p.buildRows = p.probeRows[:0], p.buildRows[:0]
	return err
}

var errSecondRow = fault.Invalid.Errorf("a subquery that is used as a value gave more than one row; add an aggregate such as max, or LIMIT 1")

func (p *prober) record(state uint8) error {
	if p.probe.alone != never {
		for _, row := range p.probeRows {
			if p.probe.single && p.states[row] != 0 {
				return errSecondRow
			}
			p.states[row] |= state
		}
	}
	if p.build.alone != never {
		for _, row := range p.buildRows {
			known := &p.table.states[row]
			had := atomic.LoadUint32(known)
			if had&uint32(state) == 0 {
				had = atomic.OrUint32(known, uint32(state))
			}
			if p.build.single && had != 0 {
				return errSecondRow
			}
		}
	}
	return nil
}
