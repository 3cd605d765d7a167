package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/signal"
	"syscall"
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("bench: ")
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err := run(ctx, os.Args[1:])
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, args []string) error {
	o, err := parseOptions(args)
	if err != nil {
		return err
	}
	for _, e := range o.engines {
		if err := e.install(ctx, o.folders); err != nil {
			return fmt.Errorf("cannot install %s: %w", e.name, err)
		}
	}
	r := newReport(ctx, o)
	fmt.Print(r.heading())
	var mismatches error
	for _, s := range o.suites {
		result, err := measureSuite(ctx, o, s)
		// What was measured before a failure took minutes, so it is kept.
		if len(result.Engines)+len(result.Studies) > 0 {
			fmt.Print(result.text())
			r.Suites = append(r.Suites, result)
		}
		if err != nil {
			return errors.Join(mismatches, fmt.Errorf("%s: %w", s, err), r.save(o.jsonPath))
		}
		mismatches = errors.Join(mismatches, result.checkAnswers())
	}
	return errors.Join(mismatches, r.save(o.jsonPath))
}
