package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"syscall"
	"time"
)

const (
	guestID       = 65534 // nobody
	guestQueries  = 50
	guestSlowdown = 5 // at most
	ownerTasks    = 200
)

// guestScript starts cross joins, opens exports that it does not read on, and stays until it is ended.
const guestScript = `for i in $(seq $0); do cat "_views/pairs/n>$i/out.csv" & done >/dev/null
for i in $(seq $0); do exec {file}< "lineitem/query/l_orderkey>$i/out.csv"; read -r -u $file; done
echo; wait`

// studyGuests times the owner's drops and lookups, alone and while a reader does their worst. Only root can be both.
func studyGuests(t *tablefs, _ options, s suite, inputs []input) (found findings, err error) {
	if os.Geteuid() != 0 {
		return findings{Figures: [][]string{{"guests"}, {"needs root"}}}, nil
	}
	t.flags = []string{"--readers", strconv.Itoa(guestID)}
	if err := t.clear(inputs); err != nil {
		return found, err
	}
	f, err := readFeed(inputs[0].path, 2*ownerTasks)
	if err != nil {
		return found, err
	}
	_, loadErr := t.load(inputs[0])
	_, viewErr := t.statement("create view pairs as select count(*) as n from lineitem a, lineitem b where a.l_orderkey + b.l_partkey <> 7")
	if err := errors.Join(loadErr, viewErr, os.Mkdir(t.mount.path("feed"), 0o700)); err != nil {
		return found, err
	}
	dropped := 0
	names, tasks := []string{"a drop", "a lookup"}, []func() error{
		func() error { dropped++; return t.dropFile("feed", strconv.Itoa(dropped), f.file(dropped-1)) },
		func() error { _, err := t.query(s.workload("orderkey"), os.DevNull); return err },
	}
	alone, err := meanTimes(tasks)
	if err != nil {
		return found, err
	}
	stop, err := t.startGuest()
	if err != nil {
		return found, err
	}
	defer stop()
	beside, err := meanTimes(tasks)
	found.Figures = [][]string{{"guests", "alone", "beside a guest"}}
	for i := 0; i < len(names) && err == nil; i++ {
		found.Figures = append(found.Figures, []string{names[i], milliseconds(alone[i]), milliseconds(beside[i])})
		found.Limits = append(found.Limits, limit{names[i] + ", times as long beside a guest", float64(beside[i]) / float64(alone[i]), guestSlowdown})
	}
	return found, errors.Join(err, t.expectRows("feed", dropped*dropRows))
}

// meanTimes pauses between tasks, as their senders do, and leaves out the slowest twentieth.
func meanTimes(tasks []func() error) (means []time.Duration, err error) {
	for _, task := range tasks {
		times := make([]time.Duration, ownerTasks)
		for i := range times {
			time.Sleep(10 * time.Millisecond)
			took, err := stopwatch(task)
			if err != nil {
				return nil, err
			}
			times[i] = took.Elapsed
		}
		slices.Sort(times)
		var sum time.Duration
		for _, took := range times[:ownerTasks*19/20] {
			sum += took
		}
		means = append(means, sum/(ownerTasks*19/20))
	}
	return means, nil
}

// startGuest returns once all of the guest's queries have begun.
func (t *tablefs) startGuest() (stop func(), err error) {
	ctx, cancel := context.WithCancel(t.ctx)
	guest := exec.CommandContext(ctx, "bash", "-ec", `cd "$1"; `+guestScript, strconv.Itoa(guestQueries), t.mount.folder)
	guest.Stderr = os.Stderr
	guest.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Credential: &syscall.Credential{Uid: guestID, Gid: guestID}}
	guest.Cancel = func() error { return syscall.Kill(-guest.Process.Pid, syscall.SIGKILL) }
	stop = func() {
		cancel()
		_ = guest.Wait() // it was killed
		for guest.Process != nil && syscall.Kill(-guest.Process.Pid, 0) == nil && t.ctx.Err() == nil {
			time.Sleep(10 * time.Millisecond) // its children still hold the mount
		}
	}
	ready, err := guest.StdoutPipe()
	if err == nil {
		err = guest.Start()
	}
	if err == nil {
		_, err = ready.Read(make([]byte, 1))
	}
	if err != nil {
		stop()
		return nil, fmt.Errorf("the guest's queries did not start: %w", err)
	}
	return stop, nil
}
