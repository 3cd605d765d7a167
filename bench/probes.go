package main

// probes are the figures that only a file system has.
type probes struct {
	Head      runs   `json:"head"` // these three are real commands on the whole table's out.csv
	Stat      runs   `json:"stat"`
	Cat       runs   `json:"cat"`
	PagesRead string `json:"pages_read"` // by the lookup, as explain.txt puts it
}

func (t *tablefs) probe(o options, s suite) (*probes, error) {
	var p probes
	var err error
	whole := t.mount.path(s.workload("export").query, "out.csv")
	if p.Head, err = t.timeCommand(o, "head", "-1", whole); err != nil {
		return nil, err
	}
	if p.Stat, err = t.timeCommand(o, "stat", whole); err != nil {
		return nil, err
	}
	if p.Cat, err = t.timeCommand(o, "cat", whole); err != nil {
		return nil, err
	}
	if p.PagesRead, err = lineAfter(t.mount.path(s.workload("orderkey").query, "explain.txt"), "pages read"); err != nil {
		return nil, t.mount.explain(err)
	}
	return &p, nil
}

func (t *tablefs) timeCommand(o options, program string, args ...string) (runs, error) {
	return o.repeat(func() (timing, error) {
		return stopwatch(func() error { return t.mount.explain(execute(t.ctx, program, args...)) })
	})
}

// remount times a new daemon from its start until it answers.
func (t *tablefs) remount() (timing, error) {
	if err := t.suspend(); err != nil {
		return timing{}, err
	}
	return stopwatch(t.open)
}
