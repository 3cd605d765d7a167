package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/signal"
	"syscall"
	"time"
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
	if o.publish != "" {
		return publish(o.publish, o.checkout)
	}
	for _, e := range o.engines {
		if err := e.install(ctx, o.folders); err != nil {
			return fmt.Errorf("cannot install %s: %w", e.name, err)
		}
	}
	r := newReport(ctx, o)
	fmt.Print(r.heading())
	for _, s := range o.suites {
		result := measureSuite(ctx, o, s)
		if len(result.Engines)+len(result.Studies)+len(result.Failures) > 0 {
			fmt.Print(result.text())
			r.Suites = append(r.Suites, result)
		}
		if err := errors.Join(r.save(o.jsonPath), context.Cause(ctx)); err != nil {
			return errors.Join(r.failures(), err)
		}
	}
	fmt.Print("### Verdict\n\n", r.verdict().text())
	log.Printf("the run took %s, and its results are in %s", time.Since(r.Started).Round(time.Second), o.jsonPath)
	return r.failures()
}
