package main

import (
	"strings"
	"testing"
	"time"
)

// answering is an attempt that takes longer in each round.
func answering(base time.Duration, csv string) attempt {
	return attempt{
		run:    func(round int) (timing, error) { return timing{Elapsed: base + time.Duration(round)}, nil },
		answer: func() (answer, error) { return comparison{}.digest(strings.NewReader(csv)) },
	}
}

func TestPanelKeepsBestTimesOfAgreeingAnswers(t *testing.T) {
	var p panel
	p.change("task", attempts{productName: answering(10, "a\n1.50\n2\n"), duckDBName: answering(30, "a\n2\n1.5\n")})
	if p.err != nil || len(p.found.Rows) != 1 {
		t.Fatalf("got %v, %v", p.found.Rows, p.err)
	}
	if times := p.found.Rows[0].Times; times[productName] != 10 || times[duckDBName] != 30 {
		t.Errorf("got %v, want 10ns and 30ns", times)
	}
}

func TestPanelStopsAtAnUnprovenAnswer(t *testing.T) {
	for complaint, answers := range map[string][2]string{"differ": {"a\n1\n", "a\n2\n"}, "no row": {"a\n", "a\n"}} {
		var p panel
		p.change("bad", attempts{productName: answering(10, answers[0]), polarsName: answering(30, answers[1])})
		p.change("good", attempts{productName: answering(10, "a\n1\n")})
		if p.err == nil || !strings.Contains(p.err.Error(), complaint) || len(p.found.Rows) > 0 {
			t.Errorf("got %v, %v; want no row and %q", p.found.Rows, p.err, complaint)
		}
	}
}
