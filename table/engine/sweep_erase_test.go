package engine_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"example.com/tablefs/internal/disk/simdisk"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/stress"
	"example.com/tablefs/table/engine"
	"example.com/tablefs/table/upkeep"
)

func cleaning(s *engine.Store) error {
	_, err := upkeep.Clean(context.Background(), s, 0)
	return err
}

// A clean-up erases an expired table and a dropped materialized view, beside t and a dropped u that is still retained.
func TestErasingAfterAFaultAtEveryStep(t *testing.T) {
	prepared := simdisk.New()
	must(t, running(prepared.Start(nil), groundwork...))
	must(t, running(prepared.Start(nil), executing(`
		CREATE TABLE u AS SELECT n FROM t WHERE n = 1; DROP TABLE u;
		CREATE TABLE gone TBLPROPERTIES (retention='0 days') AS SELECT * FROM t; CREATE INDEX i ON gone (n) USING btree; DROP TABLE gone;
		CREATE MATERIALIZED VIEW m AS SELECT sum(n) AS n FROM t; DROP MATERIALIZED VIEW m`)))
	whole := prepared.Clone().Start(nil)
	must(t, running(whole, cleaning))
	for name, failing := range sweptFaults {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			stride := stress.Pick(3, 1)
			for step := len(name) % stride; step <= whole.Steps(); step += stride {
				d := prepared.Clone()
				failure := running(d.Start(failing(step)), cleaning)
				for survivor, d := range []*simdisk.Disk{d.AfterPowerCut(uint64(step), 0.5), d} {
					if err := verifyErasure(d); err != nil {
						t.Fatalf("step %d gave %v; power cut: %v; %v", step, failure, survivor == 0, err)
					}
				}
			}
		})
	}
}

// verifyErasure wants a sound store, in which the next clean-up finishes the job and spares the rest.
func verifyErasure(d *simdisk.Disk) error {
	if rows, err := checkedRows(d); err != nil || rows != groundRows {
		return errors.Join(err, fmt.Errorf("the rows are %.200q", rows))
	}
	if err := running(d.Start(nil), executing("UNDROP TABLE gone")); !errors.Is(err, fault.NotFound) {
		return errors.Join(err, errors.New("the expired table was not refused as gone"))
	}
	if err := running(d.Start(nil), cleaning, executing("UNDROP TABLE u")); err != nil {
		return err
	}
	if rows, err := checkedRows(d); err != nil || rows != groundRows+"u: n\n1\n" {
		return errors.Join(err, fmt.Errorf("after another clean-up, the rows are %.200q", rows))
	}
	left, err := d.Start(nil).List(simulatedStore + "/tables")
	if len(left) != 2 {
		return errors.Join(err, fmt.Errorf("the tables' directories are %s", strings.Join(left, ", ")))
	}
	return err
}
