package e2e

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"example.com/tablefs/fs/mounttest"
)

// startOnSmallDisk mounts a store that lives on a tmpfs of 4 MiB.
func startOnSmallDisk(t *testing.T) *mounttest.Mount {
	t.Parallel()
	home := t.TempDir()
	store := filepath.Join(home, "store")
	if err := os.Mkdir(store, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := syscall.Mount("tmpfs", store, "tmpfs", 0, "size=4m,mode=700"); err != nil {
		t.Skip("cannot mount a tmpfs: ", err)
	}
	t.Cleanup(func() { _ = syscall.Unmount(store, syscall.MNT_DETACH) })
	return mounttest.Start(t, home)
}

// fillDisk stands for another program that takes all the space there is.
const fillDisk = "cat /dev/zero >> store/.other 2>/dev/null || true\n"

func TestDiskThatFillsInMidRowLoadsNothing(t *testing.T) {
	m := startOnSmallDisk(t)
	m.Run(`mkdir mnt/t; printf 'n\n1\n' > mnt/t/incoming/a.csv; cat mnt/t/query/out.csv`)
	file, err := os.Create(m.Path("t/incoming/b.csv"))
	if err != nil {
		t.Fatal(err)
	}
	// Space is given out by the page, so the 23 of 2345 ends one.
	if _, err := file.WriteString("n\n" + strings.Repeat("1\n", (os.Getpagesize()-10)/2) + "10\n10\n23"); err != nil {
		t.Fatal(err)
	}
	m.Run(fillDisk)
	if _, err := file.WriteString("45\n"); !errors.Is(err, syscall.ENOSPC) {
		t.Errorf("the write gave %v", err)
	}
	m.Run("rm store/.other") // so that nothing but the failed write stops the load
	if file.Close() == nil {
		t.Error("the close succeeded")
	}
	m.Expect(`cat mnt/t/query/out.csv; grep -q 'b.csv.*/store/tables/.*no space left' mnt/_errors.log`, "n\n1\n")
}

func TestFullDiskCanBeMountedReadAndFreed(t *testing.T) {
	m := startOnSmallDisk(t)
	tablefs := mounttest.Binary(t)
	m.Run(`mkdir mnt/t mnt/gone mnt/empty; printf 'n\n1\n' > mnt/t/incoming/a.csv
		for i in $(seq 20); do seq 9000 > mnt/t/incoming/$i.part; done
		seq 9000 > mnt/gone/incoming/x.part; rm mnt/gone/incoming/x.part; rmdir mnt/gone
		seq 5000000 > big.csv; ! cp big.csv mnt/t/incoming/ || exit 1`)
	m.Kill()
	m.Run(fillDisk)
	m.Run(tablefs + " mount store mnt")
	m.Expect(fillDisk+`! cp big.csv mnt/t/incoming/ 2>/dev/null || exit 1; ! mkdir mnt/u 2>/dev/null || exit 1; cat mnt/t/query/out.csv`, "n\n1\n")
	m.Run(fillDisk + "rm mnt/t/incoming/*.part; rmdir mnt/empty\n" + fillDisk)
	m.Expect(tablefs+" clean store", "deleted 0 removed files (0 B); kept 21 removed files (900 KiB) from the last 30 days, which --now deletes\n")
	m.Expect(tablefs+" clean --now store", "deleted 21 removed files (900 KiB)\n")
	m.Expect(`printf 'n\n2\n' > c.csv; cp c.csv mnt/t/incoming/; cat mnt/t/query/out.csv; `+tablefs+" check store", "n\n1\n2\nno damage found\n")
	m.Run(tablefs + " unmount mnt")
}

func TestDamageFailsOnlyItsOwnTable(t *testing.T) {
	m := start(t)
	m.Run(`mkdir mnt/bad mnt/good; printf 'n\n1\n' > mnt/good/incoming/a.csv`)
	if err := os.WriteFile(m.Path("bad/incoming/a.csv"), batchCSV(7), 0o600); err != nil {
		t.Fatal(err)
	}
	m.Stop()
	path := m.Run(`f=$(echo store/tables/*/segments/*.data); printf damage | dd of=$f bs=1 seek=50000 conv=notrunc status=none; printf $f`)
	m = mounttest.Start(t, m.Home)
	if output, err := m.Try("cat mnt/bad/query/out.csv > /dev/null"); err == nil || !strings.Contains(output, "Input/output error") {
		t.Errorf("reading gave %v: %s", err, output)
	}
	m.Expect(`grep -qF `+path+` mnt/_errors.log; printf 'n\n2\n' > mnt/good/incoming/b.csv; cat mnt/good/query/out.csv`, "n\n1\n2\n")
	if output, err := m.Try(mounttest.Binary(t) + " check store"); err == nil || !strings.Contains(output, path) {
		t.Errorf("check gave %v: %s", err, output)
	}
}
