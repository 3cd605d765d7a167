package writers

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"example.com/tablefs/fs/proc"
)

var (
	success     = proc.State{}
	failure     = proc.State{Code: 1}
	killed      = proc.State{Signal: syscall.SIGKILL}
	interrupted = proc.State{Signal: syscall.SIGINT}
)

// rows returns the start of a file whose lines have 11 bytes.
func rows(size int) string {
	var text strings.Builder
	for n := 0; text.Len() < size; n++ {
		fmt.Fprintf(&text, "%06d,abc\n", n)
	}
	return text.String()[:size]
}

// transfer drives a File as package fs does.
type transfer struct {
	*machine
	file   *File
	opener proc.ID
	size   int64
	// told holds the errors that closes returned.
	told      []error
	prepared  bool
	advice    Advice
	reminders int
}

func (m *machine) open(opener proc.ID) *transfer {
	c := m.caller(opener)
	c.Descriptors = 0
	return &transfer{machine: m, opener: opener, file: m.policy.Open(c, proc.File{}, "\n")}
}

func (x *transfer) write(id proc.ID, text string, block int) {
	for piece := range slices.Chunk([]byte(text), block) {
		x.file.Wrote(x.caller(id), piece, x.size)
		x.size, x.prepared = x.size+int64(len(piece)), false
	}
}

// flush is the close of a duplicate.
func (x *transfer) flush(id proc.ID) {
	x.advice = x.file.Closed(x.caller(id))
	err := x.advice.Failure
	if x.advice.Prepare {
		x.prepared, err = true, cmp.Or(err, x.file.Whole())
	}
	if x.advice.Last {
		x.file.Closing(x.prepared)
	}
	if err != nil {
		x.told = append(x.told, err)
	}
}

func (x *transfer) close(id proc.ID) {
	x.processes[id].holds = false
	x.flush(id)
}

func (x *transfer) die(id proc.ID, end proc.State) { x.exit(id, end, func() { x.flush(id) }) }

func (x *transfer) release() error {
	x.file.Released()
	defer x.file.Close()
	return cmp.Or(x.file.Await(x.told != nil, func() { x.reminders++ }), x.file.Whole())
}

// play runs a story on each kind of machine. The opener starts as the program, with a handler for SIGINT.
func play(t *testing.T, program string, story func(*transfer), check func(t *testing.T, x *transfer, verdict error)) {
	for name, s := range sights {
		t.Run(name, func(t *testing.T) {
			m := newMachine(s)
			opener := m.start(program, 0)
			m.processes[opener].CatchesInterrupt = true
			x := m.open(opener)
			story(x)
			began := m.clock
			check(t, x, x.release())
			if waited := m.clock.Sub(began); m.watches != 0 || waited > longestGrace+graceStep {
				t.Errorf("%d watches are left after a wait of %v", m.watches, waited)
			}
		})
	}
}

type story struct {
	program string
	run     func(*transfer)
	// needs is the evidence that shows a bad file for what it is.
	needs func(sight) bool
}

func TestAGoodFileIsNeverRefused(t *testing.T) {
	for name, s := range map[string]story{
		"no last newline": {program: "cp", run: func(x *transfer) {
			x.write(x.opener, rows(10_000), 4096)
			x.close(x.opener)
			x.exitAfter(x.opener, time.Millisecond, success)
		}},
		"a round size that ends a line": {program: "cat", run: func(x *transfer) {
			x.write(x.opener, rows(11*4096), 4096)
			x.close(x.opener)
		}},
		"a later file fails": {program: "cp", run: func(x *transfer) {
			x.write(x.opener, rows(110), 4096)
			x.close(x.opener)
			x.file.Vouch()
			x.exitAfter(x.opener, time.Millisecond, failure)
		}},
		"workers are dismissed": {program: "python3", run: func(x *transfer) {
			x.write(x.opener, rows(110), 4096)
			x.die(x.start("python3", x.opener), proc.State{Signal: syscall.SIGTERM})
			x.close(x.opener)
		}},
		"a block, and then fields": {program: "bash", run: func(x *transfer) {
			x.write(x.opener, rows(1100), 4096)
			x.write(x.opener, "7,8\n9,10", 2)
			x.close(x.opener)
		}},
		"exit with the file open": {program: "node", run: func(x *transfer) {
			x.write(x.opener, rows(110), 4096)
			x.die(x.opener, success)
		}},
		"long rows, each after its newline": {program: "python3", run: func(x *transfer) {
			x.write(x.opener, "a"+strings.Repeat("x", 599), 600)
			x.write(x.opener, strings.Repeat("\n"+strings.Repeat("x", 599), 5), 600)
			x.close(x.opener)
		}},
		"a group whose commands end in mid-line": {program: "bash", run: func(x *transfer) {
			x.flush(x.opener)
			for piece := range slices.Chunk([]byte(rows(5500)), 1024) {
				cat := x.start("cat", x.opener)
				x.write(cat, string(piece), 1024)
				x.close(cat)
				x.exitAfter(cat, 0, success)
			}
			x.close(x.opener)
		}},
		"a bystander fails, and one gets SIGPIPE": {program: "bash", run: func(x *transfer) {
			x.flush(x.opener)
			x.die(x.start("false", x.opener), failure)
			x.die(x.start("yes", x.opener), proc.State{Signal: syscall.SIGPIPE})
			x.write(x.opener, rows(110), 4096)
			x.close(x.opener)
		}},
		"killed long after": {program: "python3", run: func(x *transfer) {
			x.write(x.opener, rows(110), 4096)
			x.close(x.opener)
			x.exitAfter(x.opener, time.Minute, interrupted)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			play(t, s.program, s.run, func(t *testing.T, x *transfer, verdict error) {
				if verdict != nil || x.told != nil || !x.prepared {
					t.Errorf("refused with %v; closes returned %v; prepared by the last: %v", verdict, x.told, x.prepared)
				}
			})
		})
	}
}

// Each file is refused if the evidence that it needs is there, and only then.
func TestAnInterruptedFileIsRefusedOnEvidence(t *testing.T) {
	always := func(sight) bool { return true }
	signals := func(s sight) bool { return s.ids && (s.proc || s.exits) }
	lateExits := func(s sight) bool { return s.ids && s.exits }
	closesThen := func(delay time.Duration, end proc.State) func(*transfer) {
		return func(x *transfer) {
			if x.size == 0 {
				x.write(x.opener, rows(110), 4096)
			}
			x.processes[x.opener].CatchesInterrupt = false
			x.close(x.opener)
			x.exitAfter(x.opener, delay, end)
		}
	}
	for name, s := range map[string]story{
		"killed": {"bash", func(x *transfer) { x.write(x.opener, rows(110), 11); x.die(x.opener, killed) }, signals},
		"exit 1 with the file open": {"bash", func(x *transfer) { x.write(x.opener, rows(110), 11); x.die(x.opener, failure) },
			func(s sight) bool { return s.descriptors || lateExits(s) }},
		"a command of a group is killed": {"bash", func(x *transfer) {
			x.flush(x.opener)
			x.write(x.opener, rows(110), 11)
			x.die(x.start("psql", x.opener), killed)
			x.close(x.opener)
		}, signals},
		"a job that was handed the file is killed": {"python3", func(x *transfer) {
			job := x.start("sh", x.opener)
			x.close(x.opener)
			cat := x.start("cat", job)
			x.write(cat, rows(110), 4096)
			x.die(cat, success)
			x.die(job, killed)
		}, signals},
		"Ctrl-C":                {"python3", closesThen(10*time.Millisecond, interrupted), lateExits},
		"Ctrl-C, a slow ending": {"python3", closesThen(2*time.Second, interrupted), lateExits},
		"a trap":                {"bash", closesThen(0, proc.State{Code: 143}), lateExits},
		"dd":                    {"dd", closesThen(0, interrupted), signals},
		"rsync":                 {"rsync", closesThen(0, proc.State{Code: 12}), lateExits},
		"SFTP loses its connection": {"sftp-server", func(x *transfer) { x.write(x.opener, rows(110), 4096); x.die(x.opener, success) },
			func(s sight) bool { return s.proc }},
		"SFTP's Ctrl-C at the end of a line": {"sshd", func(x *transfer) { x.write(x.opener, rows(11*openSSHBlock), openSSHBlock); x.close(x.opener) }, always},
		"SMB is cut at the end of a line": {"smbd", func(x *transfer) { x.write(x.opener, rows(11<<16), 1<<16); x.close(x.opener) },
			func(s sight) bool { return s.proc }},
		"killed in mid-line": {"bash", func(x *transfer) { x.write(x.opener, rows(115), 4096); x.die(x.opener, killed) }, always},
		"a loop is killed between two commands": {"bash", func(x *transfer) {
			x.flush(x.opener)
			cat := x.start("cat", x.opener)
			x.write(cat, rows(115), 4096)
			x.die(cat, success)
			x.die(x.opener, interrupted)
		}, always},
		"an exception":                         {"python3", closesThen(0, failure), lateExits},
		"a failure that may be another file's": {"cp", closesThen(0, failure), func(s sight) bool { return lateExits(s) && !s.proc }},
		"SFTP's Ctrl-C with odd blocks":        {"sftp-server", func(x *transfer) { x.write(x.opener, rows(60_000), 20_000); x.close(x.opener) }, always},
		"a pipe is cut":                        {"cat", func(x *transfer) { x.write(x.opener, rows(8192), 4096); x.close(x.opener) }, always},
		"odd blocks, in mid-line":              {"dd", func(x *transfer) { x.write(x.opener, rows(3000), 1000); closesThen(0, interrupted)(x) }, always},
		"a length that was never filled": {"smbd", func(x *transfer) {
			x.file.Truncated(x.caller(x.opener), 220)
			x.write(x.opener, rows(110), 4096)
			x.close(x.opener)
		}, always},
	} {
		t.Run(name, func(t *testing.T) {
			play(t, s.program, s.run, func(t *testing.T, x *transfer, verdict error) {
				if refused := verdict != nil; refused != s.needs(x.sight) {
					t.Errorf("the verdict is %v", verdict)
				}
			})
		})
	}
}

func TestACopyOfAWholeFileMayHaveAnySize(t *testing.T) {
	play(t, "cp", func(x *transfer) {
		x.processes[x.opener].source = 4096
		x.write(x.opener, rows(4096), 4096)
		x.close(x.opener)
	}, func(t *testing.T, x *transfer, verdict error) {
		if (verdict == nil) != x.descriptors || (verdict == nil) != (x.told == nil) {
			t.Errorf("the verdict is %v, and closes returned %v", verdict, x.told)
		}
	})
}

func TestOnlyLinesOfTextCanLookCut(t *testing.T) {
	m := newMachine(sights["another namespace"])
	for _, c := range []struct {
		rowEnds, end string
		cut          bool
	}{{"", "ab", false}, {"\n", "ab", true}, {"\n", "b\x00", true}, {"\n", "\n\x00", false}, {"\n}", "1}", false}} {
		file := m.policy.Open(Caller{}, proc.File{}, c.rowEnds)
		file.Wrote(Caller{}, []byte(rows(1022)+c.end), 0)
		if err := file.Whole(); (err != nil) != c.cut {
			t.Errorf("%+v: %v", c, err)
		}
	}
}

func TestABackgroundProcessCannotUndoAFinishedJob(t *testing.T) {
	play(t, "job", func(x *transfer) {
		x.write(x.opener, rows(110), 4096)
		background := x.start("agent", x.opener)
		x.die(x.opener, success)
		x.clock = x.clock.Add(2 * releaseWait)
		holder := x.advice.Holder
		if x.file.Overdue() {
			holder = x.file.StillOpen()
		}
		if x.descriptors != strings.Contains(holder, `"agent"`) || x.ids && holder == "" || x.file.Patience() != 0 {
			t.Errorf("with %+v the holder is %q", x.sight, holder)
		}
		x.die(background, killed)
	}, func(t *testing.T, x *transfer, verdict error) {
		if verdict != nil && x.ending { // otherwise the job was not seen to finish, and the death was
			t.Error(verdict)
		}
	})
}

func TestAShellThatClosesAfterEachLineIsPreparedAFewTimesAtMost(t *testing.T) {
	play(t, "bash", func(x *transfer) {
		prepared := 0
		for range 100 {
			x.write(x.opener, rows(11), 11)
			if x.flush(x.opener); x.prepared {
				prepared++
			}
			if x.file.Patience() > doubtfulWait {
				t.Errorf("with %+v readers wait for %v", x.sight, x.file.Patience())
			}
		}
		if x.close(x.opener); prepared > mostWrongGuesses || x.descriptors && prepared > 0 || !x.advice.Last {
			t.Errorf("with %+v it was prepared %d times, and the end gives %+v", x.sight, prepared, x.advice)
		}
	}, func(t *testing.T, _ *transfer, verdict error) {
		if verdict != nil {
			t.Error(verdict)
		}
	})
}

func TestTheGraceEndsWhenTheOpenerGoesOn(t *testing.T) {
	for vouch, want := range map[bool]time.Duration{true: 0, false: exitGrace} {
		m := newMachine(sights["everything"])
		x := m.open(m.start("service", 0))
		x.write(x.opener, rows(110), 4096)
		if x.close(x.opener); vouch && x.file.Doubted() {
			x.file.Vouch()
		}
		began := m.clock
		if err := x.release(); err != nil || m.clock.Sub(began) != want {
			t.Errorf("vouched: %v; waited %v: %v", vouch, m.clock.Sub(began), err)
		}
	}
}

func TestASlowMachineGivesALongerGrace(t *testing.T) {
	for slowness, refused := range map[int]bool{1: false, 20: true} {
		m := newMachine(sights["hidepid"])
		m.slowness = slowness
		x := m.open(m.start("python3", 0))
		x.write(x.opener, rows(110), 4096)
		x.close(x.opener)
		m.exitAfter(x.opener, 10*time.Second, interrupted)
		began := m.clock
		if err := x.release(); (err != nil) != refused || x.reminders < int(m.clock.Sub(began)/remindEvery)-1 {
			t.Errorf("%d times slower: %v after %v and %d reminders", slowness, err, m.clock.Sub(began), x.reminders)
		}
	}
}

func TestAStreamsWriterFinishesOnce(t *testing.T) {
	for name, s := range sights {
		m := newMachine(s)
		stream, outcomes := m.policy.OpenStream(proc.File{}), map[Writer][]Outcome{}
		note := func(finished []Finished) {
			for _, f := range finished {
				outcomes[f.Writer] = append(outcomes[f.Writer], f.Outcome)
			}
		}
		shell := m.start("bash", 0)
		first, _ := stream.Wrote(m.caller(shell), []byte("12"))
		note(stream.Closed(m.caller(shell)))
		child := m.start("cat", shell)
		other, _ := stream.Wrote(m.caller(child), []byte("5"))
		m.exit(child, killed, func() { note(stream.Closed(m.caller(child))) })
		if again, mayBeAnother := stream.Wrote(m.caller(shell), []byte("34")); mayBeAnother || again != first || other == first || outcomes[first] != nil {
			t.Errorf("%s: the shell is %d and then %d, its child %d: %v", name, first, again, other, outcomes)
		}
		m.processes[shell].holds = false
		note(stream.Closed(m.caller(shell)))
		note(stream.Released())
		want := map[Writer][]Outcome{first: {Unknown}, other: {Unknown}}
		if s.ending {
			want[first][0] = Clean
		}
		if s.ids && (s.proc || s.exits) {
			want[other][0] = Failed
		}
		if fmt.Sprint(outcomes) != fmt.Sprint(want) || m.watches != 0 {
			t.Errorf("%s: got %v, want %v; %d watches are left", name, outcomes, want, m.watches)
		}
	}
}

func TestAnUnseenWriterThatMayHaveEndedIsNotContinued(t *testing.T) {
	for name, end := range map[string]func(m *machine, id proc.ID, flush func()){
		"killed":          func(m *machine, id proc.ID, flush func()) { m.exit(id, killed, flush) },
		"two descriptors": func(m *machine, id proc.ID, flush func()) { m.exit(id, failure, func() { flush(); flush() }) },
	} {
		m := newMachine(sights["another namespace"])
		stream, id := m.policy.OpenStream(proc.File{}), m.start("sh", 0)
		stream.Wrote(m.caller(id), []byte("12"))
		end(m, id, func() { stream.Closed(m.caller(id)) })
		if _, mayBeAnother := stream.Wrote(m.caller(id), []byte("34\n")); !mayBeAnother {
			t.Errorf("%s: the next process with its descriptors would finish its row", name)
		}
	}
}

func TestARenameVouchesUnlessRsyncIsCleaningUp(t *testing.T) {
	for name, s := range sights {
		m := newMachine(s)
		id := m.start("rsync", 0)
		for _, cutOff := range []bool{false, true} {
			m.processes[id].IgnoresUserSignals = cutOff
			err := m.policy.Renamed(m.caller(id), ".a.csv.Xy12Zq", "a.csv", cutOff)
			if other := m.policy.Renamed(m.caller(id), "a.csv.part", "a.csv", cutOff); (err != nil) != cutOff || other != nil {
				t.Errorf("%s, cut off: %v; got %v and %v", name, cutOff, err, other)
			}
		}
	}
}

func TestABurstIsOneSeenCommandWithoutAPause(t *testing.T) {
	for name, s := range sights {
		m := newMachine(s)
		id := m.start("cp", 0)
		send := func(after, takes time.Duration) uint64 {
			m.clock = m.clock.Add(after)
			command := m.policy.Command(m.caller(id))
			defer command.Sending()()
			m.clock = m.clock.Add(takes)
			return command.Burst()
		}
		first, second, later := send(0, time.Hour), send(time.Millisecond, 0), send(5*time.Second, 0)
		command := m.policy.Command(m.caller(id))
		running := !command.Ended()
		m.exitAfter(id, 0, success)
		if (first == second) != s.ids || later == second || !running || command.Ended() != s.ids {
			t.Errorf("%s: bursts %d, %d and %d; ended: %v", name, first, second, later, command.Ended())
		}
	}
}
