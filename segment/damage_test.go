package segment_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/disk/simdisk"
	"example.com/tablefs/internal/fault"
	"example.com/tablefs/internal/stress"
	"example.com/tablefs/segment"
	"example.com/tablefs/segment/internal/dirs"
	"example.com/tablefs/segment/manifest"
	"example.com/tablefs/segment/reclaim"
	"example.com/tablefs/segment/verify"
)

// TestEveryDamage flips each byte, cuts at each length and deletes each file of a
// store that has every kind of file. Reading must give the truth or name the file.
func TestEveryDamage(t *testing.T) {
	t.Parallel()
	d := simdisk.New()
	r := run{process: d.Start(nil)}
	check(r.resume())
	r.process.Kill()
	d, want := d.Clone(), r.allowed()[0]
	vandal, unused := d.Start(nil), map[string]bool{}
	files, _, err := reclaim.UnusedFiles(ctx, openTable(d.Clone().Start(nil)))
	check(err)
	for _, f := range files {
		unused[f.Path] = true
	}
	for path, original := range d.Files() {
		try := func(what string, content []byte, mustBeFound bool) {
			check(disk.WriteFile(vandal, path, content))
			verifyDamage(t, d, path, what, want, mustBeFound)
		}
		sealed := !strings.HasSuffix(path, ".log") && !strings.Contains(path, dirs.KeptDir) // these have slack that is never read
		for i := range original {
			if isPadding(original, i) && i%stress.Pick(61, 1) != 0 {
				continue
			}
			flipped := slices.Clone(original)
			flipped[i] ^= 1 << (i % 8)
			try(fmt.Sprint("byte ", i, " flipped"), flipped, sealed)
			try(fmt.Sprint("cut at ", i), original[:i], !strings.HasSuffix(path, ".log"))
		}
		check(vandal.Remove(path))
		verifyDamage(t, d, path, "deleted", want, !unused[path])
		check(disk.WriteFile(vandal, path, original))
	}
}

// isPadding reports whether a byte is deep inside a run of zeros.
func isPadding(data []byte, i int) bool {
	return !slices.ContainsFunc(data[max(i-64, 0):min(i+64, len(data))], func(b byte) bool { return b != 0 })
}

func verifyDamage(t *testing.T, d *simdisk.Disk, path, what, want string, mustBeFound bool) {
	process := d.Start(nil)
	defer process.Kill()
	var got string
	var found error
	s, err := openSmall(process, dirs.Options{ReadOnly: true})
	if found = err; err == nil {
		got, err = describe(s)
		found = errors.Join(verify.Store(ctx, s)...)
	}
	if err == nil && got != want {
		t.Fatalf("%s, %s: got %q, want %q", path, what, got, want)
	}
	if found == nil && (err != nil || mustBeFound) {
		t.Fatalf("%s, %s: Check found nothing; reading gave %v", path, what, err)
	}
	for _, err := range []error{err, found} {
		if err != nil && (!errors.Is(err, fault.Damaged) || !strings.Contains(err.Error(), path)) {
			t.Fatalf("%s, %s: %q is not damage that names the file", path, what, err)
		}
	}
}

func TestDamageStaysInItsTableAndIsNotWrittenOver(t *testing.T) {
	d := simdisk.New()
	process := d.Start(nil)
	s, table := newTable(process)
	check(load(table, "a", 1, 2))
	must(s.CreateTable(ctx, "sound", oneColumn, nil))
	log := must(process.Open(table.Dir.Path(dirs.LogDir, "00000001.log"), disk.Update))
	check(log.Truncate(table.Log.Journal.End().Offset - manifest.DecisionBytes))
	process.Kill()

	before := d.Files()
	damaged := openTable(d.Start(nil))
	wantError(t, damaged.Apply(ctx, segment.Write{}), fault.Damaged)
	wantEqual(t, "files", d.Files(), before)

	sound := must(damaged.Store.Table("sound"))
	check(load(sound, "b", 3))
	wantEqual(t, "rows", rowsOf(sound), []int64{3})
	wantEqual(t, "problems", len(verify.Store(ctx, damaged.Store)), 1)
	check(damaged.Store.Catalog.Drop(ctx, "t"))
	wantEqual(t, "problems after the drop", len(verify.Store(ctx, damaged.Store)), 1)
}

func TestLostCatalogIsNotReplaced(t *testing.T) {
	process := simdisk.New().Start(nil)
	newTable(process)
	check(process.Rename(storeDir+"/catalog", "/data/elsewhere"))
	_, err := openSmall(process, dirs.Options{Create: true})
	wantError(t, err, fault.Damaged)
}
