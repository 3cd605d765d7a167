package engine_test

import (
	"context"
	"fmt"
	"io"
	"strings"
	"syscall"
	"testing"

	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/disk/simdisk"
	"example.com/tablefs/segment/manifest"
	"example.com/tablefs/table/drop"
	"example.com/tablefs/table/engine"
)

func redirect(process *simdisk.Process) error {
	const content = "n,s\n3,three\nfour,4\n5\n"
	defer process.Kill()
	s, err := engine.Open(context.Background(), simulatedStore, engine.Options{Create: true, FS: process})
	if err != nil {
		return err
	}
	defer disk.Release(s)
	t, err := s.Table("t")
	if err != nil {
		return err
	}
	to, err := t.Destination(0, drop.Properties{"bad_records": "redirect"})
	if err == nil {
		_, err = to.Load(context.Background(), drop.File{Name: "b.csv", Content: strings.NewReader(content), Size: int64(len(content))})
	}
	return err
}

// rowsAndRejects recovers a store, and returns its rows followed by its rejected files.
func rowsAndRejects(t *testing.T, d *simdisk.Disk) string {
	process := d.Start(nil)
	defer process.Kill()
	s, err := engine.Open(context.Background(), simulatedStore, engine.Options{Create: true, FS: process})
	must(t, err)
	defer disk.Release(s)
	all, err := outCSV(s)
	must(t, err)
	must(t, s.Check(context.Background()))
	stored, err := s.Table("t")
	must(t, err)
	rejected, err := stored.Files().List(manifest.AreaRejected)
	must(t, err)
	for _, kept := range rejected {
		file, err := stored.Files().Open(kept)
		must(t, err)
		content, err := io.ReadAll(file)
		must(t, err)
		must(t, file.Close())
		all += fmt.Sprintf("%d causes: %s", len(kept.Details), content)
	}
	return all
}

func TestBadRowsShareTheFateOfTheirLoad(t *testing.T) {
	const before = "n,s\n1,one\n2,two\n"
	const after = before + "3,three\n2 causes: n,s\nfour,4\n5\n"
	start := func() *simdisk.Disk {
		d := simdisk.New()
		process := d.Start(nil)
		defer process.Kill()
		_, err := tell(process, 0, 2)
		must(t, err)
		return d
	}
	whole := start().Start(nil)
	must(t, redirect(whole))
	for step := range whole.Steps() + 1 {
		for i, failing := range []simdisk.Fault{
			simdisk.KillAt(step), simdisk.FailAt(step, 1, syscall.EIO), simdisk.FailAt(step, 1<<30, syscall.EIO), simdisk.FullFrom(step),
		} {
			d := start()
			err := redirect(d.Start(failing))
			for _, survivor := range []*simdisk.Disk{d.AfterPowerCut(uint64(step), 0.5), d} {
				if got := rowsAndRejects(t, survivor); got != after && (err == nil || got != before) {
					t.Fatalf("fault %d at step %d gave %v, and left %q", i, step, err, got)
				}
				must(t, redirect(survivor.Start(nil)))
				if got := rowsAndRejects(t, survivor); got != after {
					t.Fatalf("fault %d at step %d, then a retry, left %q", i, step, got)
				}
			}
		}
	}
}
