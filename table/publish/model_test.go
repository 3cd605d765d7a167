package publish_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"example.com/tablefs/internal/fault"
	"example.com/tablefs/table/publish"
	"example.com/tablefs/table/statements"
)

// randomStatement may be one that the table refuses, as when a column is missing.
func randomStatement(t *rapid.T, f *fixture) string {
	number := func(most int) int { return rapid.IntRange(1, max(most, 1)).Draw(t, "number") }
	pick := func(among ...string) string { return rapid.SampledFrom(among).Draw(t, "choice") }
	column, alter, id := pick("a", "b"), "ALTER TABLE "+f.name, number(f.nextID)
	return pick(
		fmt.Sprintf("DELETE FROM %s WHERE id BETWEEN %d AND %d", f.name, id, id+number(40)-1),
		fmt.Sprintf(`UPDATE %s SET %s = %d WHERE id %% 7 = %d`, f.name, pick(column, `"the text"`), id, id%7),
		fmt.Sprintf("INSERT INTO %s (id) VALUES (%d)", f.name, id),
		fmt.Sprintf("INSERT OVERWRITE %s SELECT * FROM %[1]s WHERE id > %d", f.name, id),
		fmt.Sprintf("UNDO LOAD %d ON %s", number(6), f.name),
		fmt.Sprintf("RESTORE TABLE %s TO VERSION %d", f.name, number(10)),
		alter+" COMPACT "+pick("'minor'", "'major'"),
		alter+" ADD COLUMN "+column+" INT"+pick("", " DEFAULT 1", " DEFAULT 2"),
		alter+" DROP COLUMN "+column,
		alter+" RENAME COLUMN "+pick("a TO b", "b TO a"),
		alter+" ALTER COLUMN "+column+" TYPE "+pick("BIGINT", "DECIMAL(20,2)", "STRING"),
		alter+" SET TBLPROPERTIES "+pick("('primary_key'='id')", "('sort_columns'='the text')"),
	)
}

func TestCopyFollowsAnyHistory(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		f := newFixture(t, createTable)
		for range rapid.IntRange(5, 25).Draw(t, "steps") {
			switch step := rapid.IntRange(0, 11).Draw(t, "step"); {
			case step < 2:
				f.load(rapid.IntRange(1, 100).Draw(t, "rows"))
			case step < 8:
				if err := statements.Execute(ctx, f.store, randomStatement(t, f)); errors.Is(err, fault.Internal) {
					t.Fatal(err)
				}
			case step < 11:
				publishAndCheck(t, f)
			default:
				f.check(statements.RenameTable(ctx, f.store, f.name, f.name+"x"))
				f.name += "x"
			}
		}
		publishAndCheck(t, f)
	})
}

func publishAndCheck(t *rapid.T, f *fixture) {
	options := publish.Options{
		FileBytes: rapid.SampledFrom([]int64{0, 600, 4000}).Draw(t, "file bytes"),
		Retain:    rapid.SampledFrom([]time.Duration{0, -1}).Draw(t, "retain"),
	}
	f.publish(options)
	if again, err := f.try(f.place, options); err != nil || again.Committed {
		t.Fatalf("publishing again gave %+v, %v", again, err)
	}
	if files := f.names("part-"); options.Retain < 0 && !slices.Equal(files, f.log().Paths()) {
		t.Fatalf("with nothing retained, the destination has %q", files)
	}
}
