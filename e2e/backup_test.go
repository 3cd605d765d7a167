package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"example.com/tablefs/fs/mounttest"
	"example.com/tablefs/internal/stress"
)

// TestBackupsDuringTraffic backs up a store that is loading, compacting, cleaning and
// purging, into a new directory each time and into one whose mount stays up throughout.
func TestBackupsDuringTraffic(t *testing.T) {
	m, tablefs := mounttest.Start(t, t.TempDir()), mounttest.Binary(t)
	m.Run("mkdir mnt/t; printf 'batch,n,noise\n-1,0,0\n' > mnt/t/incoming/first.csv; cat mnt/t/query/out.csv")
	m.Run(tablefs + ` sql store "CREATE MATERIALIZED VIEW sizes AS SELECT batch, count(*) AS size FROM t GROUP BY batch"`)
	// SIGQUIT makes a run that hangs print its goroutines.
	backUp := func(home string) { m.Run(fmt.Sprintf("timeout -s QUIT 50 %s backup store '%s/store'", tablefs, home)) }
	backUp(m.Home + "/lasting")
	lasting := mounttest.Start(t, m.Home+"/lasting", "--read-only")

	traffic := startTraffic(t, m.Path("t"))
	defer traffic.abandon()
	traffic.epoch.Add(1)
	traffic.running.Go(func() {
		for !traffic.ending.Load() {
			for _, statement := range []string{"ALTER TABLE t COMPACT 'major'", "PURGE TABLE t"} {
				output, err := m.Try(fmt.Sprintf(`%s sql store "%s" 2>&1`, tablefs, statement))
				if err != nil && !strings.Contains(output, "run PURGE again") {
					t.Errorf("%s: %v: %s", statement, err, output)
					return
				}
			}
		}
	})
	for range stress.Pick(4, 25) { // each round checks a larger table
		traffic.awaitDrops(10)
		want, home := traffic.acknowledgedFrom(0), t.TempDir()
		backUp(home)
		backUp(lasting.Home)
		fresh := mounttest.Start(t, home)
		verifyBackup(t, fresh, want)
		fresh.Stop()
		verifyBackup(t, lasting, want)
	}
}

func verifyBackup(t *testing.T, m *mounttest.Mount, acknowledged []int64) {
	t.Helper()
	tablefs := mounttest.Binary(t)
	m.Expect(tablefs+" check store", "no damage found\n")
	all, err := os.ReadFile(m.Path("t/query/batch>=0/out.csv"))
	if err == nil {
		err = verifyBatches(all, acknowledged)
	}
	if err != nil {
		t.Fatalf("%s: %v", m.Home, err)
	}
	m.Expect(tablefs+` sql store "SELECT sum(size) AS n FROM sizes"`, fmt.Sprintf("n\n%d\n", strings.Count(string(all), "\n")))
}

func TestBackupRefusesTheMount(t *testing.T) {
	m := mounttest.Start(t, t.TempDir())
	m.Expect("ln -s mnt link; "+mounttest.Binary(t)+" backup store link/copy 2>&1 | grep -c 'inside the tablefs mount'; test ! -e mnt/copy", "1\n")
}
