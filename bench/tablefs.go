package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
)

// tablefs is the product, used only as its users use it: through a mount.
type tablefs struct {
	ctx            context.Context
	program, store string
	flags          []string // for the next mount; none but in a study
	mount          *mount   // nil if a remount failed
	earlierPeak    int64    // of the daemons before this one
}

func buildTablefs(ctx context.Context, f folders) error {
	return goBuild(ctx, f.checkout, "./cmd/tablefs", f.cached("bin", productName))
}

func startTablefs(ctx context.Context, f folders, store string) (engine, error) {
	t := newTablefs(ctx, f, store)
	return t, t.open()
}

func newTablefs(ctx context.Context, f folders, store string) *tablefs {
	return &tablefs{ctx: ctx, program: f.cached("bin", productName), store: store}
}

func (t *tablefs) open() (err error) {
	t.mount, err = startMount(t.ctx, t.program, t.store, t.flags)
	return err
}

func (t *tablefs) close() error {
	m := t.mount
	if m == nil {
		return nil
	}
	t.mount = nil
	return m.unmount()
}

// suspend unmounts, remembering the daemon's peak memory.
func (t *tablefs) suspend() (err error) {
	t.earlierPeak, err = t.peakMemory()
	return errors.Join(err, t.close())
}

// clear starts again with a new store, since a store keeps what was removed from it.
func (t *tablefs) clear([]input) error {
	if err := t.suspend(); err != nil {
		return err
	}
	if err := os.RemoveAll(t.store); err != nil {
		return err
	}
	return t.open()
}

func (t *tablefs) load(in input) (timing, error) {
	return stopwatch(func() error { return t.mount.explain(t.drop(in)) })
}

func (t *tablefs) drop(in input) error {
	if err := os.Mkdir(t.mount.path(in.table.name), 0o755); err != nil {
		return err
	}
	for _, property := range [][2]string{{"sort_columns", in.table.sortColumn}, {"compression", in.table.compression}} {
		if property[1] == "" {
			continue
		}
		if _, err := t.statement(fmt.Sprintf("ALTER TABLE %s SET TBLPROPERTIES ('%s'='%s')", in.table.name, property[0], property[1])); err != nil {
			return err
		}
	}
	if err := execute(t.ctx, "cp", in.path, t.mount.path(in.table.name, "incoming")); err != nil {
		return err
	}
	// A load is one transaction, so if one row can be read, all can.
	var first bytes.Buffer
	if _, err := readResult(t.mount.path(in.table.name, "query/limit:1/out.csv"), &first); err != nil {
		return err
	}
	if bytes.Count(first.Bytes(), []byte("\n")) < 2 {
		return fmt.Errorf("%s has no rows after cp returned", in.table.name)
	}
	return nil
}

func (t *tablefs) statement(sql string) (timing, error) {
	return stopwatch(func() error { return t.mount.explain(os.WriteFile(t.mount.path("_sql"), []byte(sql+";\n"), 0o600)) })
}

func (t *tablefs) query(w workload, destination string) (timing, error) {
	if destination == os.DevNull {
		return t.read(w, io.Discard)
	}
	out, err := os.Create(destination)
	if err != nil {
		return timing{}, err
	}
	result, err := t.read(w, out)
	return result, errors.Join(err, out.Close())
}

func (t *tablefs) read(w workload, out io.Writer) (timing, error) {
	folder := w.query
	if w.view {
		folder = "_views/" + w.name
	}
	result, err := readResult(t.mount.path(folder, "out."+w.format().name), out)
	return result, t.mount.explain(err)
}

func (t *tablefs) pid() int { return t.mount.daemon.Process.Pid }

func (t *tablefs) peakMemory() (int64, error) {
	peak, err := peakResident(t.pid())
	return max(peak, t.earlierPeak), err
}
