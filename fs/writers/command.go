package writers

import (
	"maps"
	"time"
)

// Command is a process that sends files, for the rules that are about several of them.
// policy.mu guards its fields.
type Command struct {
	policy *Policy
	id     ID
	busy   int
	idle   time.Time // since when
	burst  uint64
	ended  bool
}

// Command returns the command of a caller.
func (p *Policy) Command(c Caller) *Command {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.commands) > p.pruneAt {
		maps.DeleteFunc(p.commands, func(_ ID, c *Command) bool { return c.hasEnded() })
		p.pruneAt = 2*len(p.commands) + 64
	}
	command := p.commands[c.ID()]
	if command == nil || command.ended {
		command = &Command{policy: p, id: c.ID()}
		p.commands[c.ID()] = command
	}
	return command
}

// Sending counts the command as busy with a file until done is called.
func (c *Command) Sending() (done func()) {
	p := c.policy
	p.mu.Lock()
	defer p.mu.Unlock()
	if !c.id.Seen() || c.busy == 0 && p.now().Sub(c.idle) >= burstPause {
		p.bursts++
		c.burst = p.bursts
	}
	c.busy++
	return func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		c.busy, c.idle = c.busy-1, p.now()
	}
}

// Burst is the same for files that are known to come from one command without a pause.
func (c *Command) Burst() uint64 {
	c.policy.mu.Lock()
	defer c.policy.mu.Unlock()
	return c.burst
}

// Ended reports whether the command is known to have exited.
func (c *Command) Ended() bool {
	c.policy.mu.Lock()
	defer c.policy.mu.Unlock()
	return c.hasEnded()
}

func (c *Command) hasEnded() bool {
	c.ended = c.ended || c.id.Seen() && !c.policy.probe.Alive(c.id.process)
	return c.ended
}
