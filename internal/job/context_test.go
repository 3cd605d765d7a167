package job

import (
	"context"
	"errors"
	"testing"
)

func TestStepContextEndsWithAnError(t *testing.T) {
	for _, ending := range []string{"first", "other", "release"} {
		for _, watched := range []bool{false, true} {
			first, endFirst := context.WithCancel(t.Context())
			other, endOther := context.WithCancel(t.Context())
			either := &stepContext{Context: first, job: &Job{ended: other}}
			if watched {
				either.Done()
			}
			if err := either.Err(); err != nil {
				t.Fatalf("ended early: %v", err)
			}
			map[string]func(){"first": endFirst, "other": endOther, "release": either.release}[ending]()
			if <-either.Done(); !errors.Is(either.Err(), context.Canceled) {
				t.Errorf("after %s, Err is %v", ending, either.Err())
			}
			endFirst()
			endOther()
		}
	}
}
