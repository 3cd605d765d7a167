package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
)

// A large table is ten copies of the usual one, each with its keys shifted past those of the copy before.
// That is quick to write, and its answers follow from the usual table with no need for a peer to load it.
const (
	copies   = 10
	keyShift = 10_000_000
	keyZeros = "0000000"
)

func (r *suiteResult) measureLarge(ctx context.Context, o options, s suite, original input) (err error) {
	if err := installDuckDB(ctx, o.folders); err != nil {
		return err
	}
	log.Printf("%s: the answers to expect", s)
	expected, err := runTrial(ctx, o, engineKinds[0], s, func(t *trial) error { return t.foretell(original) })
	if err != nil {
		return fmt.Errorf("working out the answers: %w", err)
	}
	scratch, err := os.MkdirTemp(o.cache, "run-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	inputs := []input{{original.table, original.form, filepath.Join(scratch, filepath.Base(original.path))}}
	log.Printf("generating %s", inputs[0].path)
	if err := writeBuffered(inputs[0].path, func(out *bufio.Writer) error { return writeCopies(ctx, out, original.path) }); err != nil {
		return err
	}
	if r.InputBytes, err = inputBytes(inputs); err != nil {
		return err
	}
	r.compare(ctx, o, s, inputs)
	r.checkAnswers(expected, r.Engines)
	return nil
}

func writeCopies(ctx context.Context, out *bufio.Writer, path string) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	_, rows, _ := bytes.Cut(text, []byte("\n"))
	_, err = out.Write(text)
	for number := 1; number < copies && err == nil && ctx.Err() == nil; number++ {
		for line := range bytes.Lines(rows) {
			digits := bytes.IndexByte(line, ',')
			if digits < 1 || digits > len(keyZeros) {
				return fmt.Errorf("%s has a row that does not start with a key below %d: %q", path, keyShift, line)
			}
			shifted := append(append(out.AvailableBuffer(), byte('0'+number)), keyZeros[digits:]...)
			_, err = out.Write(append(shifted, line...))
		}
	}
	return errors.Join(err, ctx.Err())
}

// foretell has DuckDB work out the large table's answers from the usual one. A query that goes row by row must give
// each of its rows once from every copy. Any other is asked of a view that has all the copies.
func (t *trial) foretell(original input) error {
	name, key := original.table.name, original.table.firstColumn
	if _, err := t.engine.load(original); err != nil {
		return err
	}
	workloads := t.chosen(t.suite)
	if len(workloads) == 0 {
		workloads = append(workloads, t.suite.dataset.check)
		workloads[0].name = loadName
	}
	var parts []string
	for number := range copies {
		parts = append(parts, fmt.Sprintf("select * replace (%s + %d as %[1]s) from main.%[3]s", key, number*keyShift, name))
	}
	for _, w := range workloads {
		asked := w
		if !w.rowByRow {
			asked.sql = fmt.Sprintf("with %s as not materialized (%s) %s", name, strings.Join(parts, " union all "), w.sql)
		}
		a, err := t.answer(asked)
		if err != nil {
			return fmt.Errorf("%s: %w", w.name, err)
		}
		if w.rowByRow {
			a.repeatInCopies(key)
		}
		t.result.Workloads = append(t.result.Workloads, workloadResult{Name: w.name, SQL: w.sql, Answer: a})
	}
	return nil
}

func (a *answer) repeatInCopies(key string) {
	one := a.rowSums
	for number := int64(1); number < copies; number++ {
		if strings.HasPrefix(a.Header+",", key+",") {
			one.Copies = number * one.Rows
		}
		a.add(one)
	}
}
