package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"example.com/tablefs/fs/mounttest"
	"example.com/tablefs/internal/stress"
)

// TestKillsDuringTraffic kills the daemon again and again under writers that
// retry and readers that check what they see.
func TestKillsDuringTraffic(t *testing.T) {
	home := t.TempDir()
	m := mounttest.Start(t, home)
	m.Run("mkdir mnt/t; printf 'batch,n,noise\n-1,0,0\n' > mnt/t/incoming/first.csv; cat mnt/t/query/out.csv")
	traffic := startTraffic(t, m.Path("t"))
	defer traffic.abandon()

	random, kills := rand.New(rand.NewPCG(1, 1)), stress.Pick(15, 1000)
	for kill := 0; kill < kills && !t.Failed(); kill++ {
		traffic.epoch.Add(1)
		if random.IntN(4) == 0 { // so that there is progress however slow the machine is
			traffic.awaitDrops(1)
		}
		time.Sleep(time.Duration(random.IntN(60_000)) * time.Microsecond)
		traffic.epoch.Add(1)
		m.Kill()
		if output := m.Output(); strings.Contains(output, "DATA RACE") || strings.Contains(output, "panic") {
			t.Fatal(output)
		}
		m = mounttest.Start(t, home)
	}
	traffic.epoch.Add(1)
	traffic.awaitDrops(stress.Pick[int64](30, 200)) // for the last daemon to leak on
	traffic.finish()
	if t.Failed() {
		return
	}

	all, err := os.ReadFile(m.Path("t/query/batch>=0/out.csv"))
	if err == nil {
		err = verifyBatches(all, traffic.acknowledgedFrom(0))
	}
	if err != nil || traffic.drops.Load() != traffic.next.Load() || traffic.reads.Load() == 0 {
		t.Errorf("%d of %d files were acknowledged, with %d reads: %v", traffic.drops.Load(), traffic.next.Load(), traffic.reads.Load(), err)
	}
	t.Logf("%d kills, %d files, %d rows, %d retries, %d whole reads", kills, traffic.drops.Load(),
		strings.Count(string(all), "\n")-1, traffic.retries.Load(), traffic.reads.Load())
	m.Expect(mounttest.Binary(t)+" check store", "no damage found\n")
	verifyNoLeaks(t, m)
}

var (
	// A daemon at rest may hold its logs, and a bounded pool of files that it has read.
	logDescriptor    = regexp.MustCompile(`/(catalog|log|head)$`)
	pooledDescriptor = regexp.MustCompile(`\.(log|history|data|index)$`)
	busyGoroutine    = regexp.MustCompile(`example\.com/tablefs/(table|segment|loader|query|views|format)`)
	// The mount command starts a few workers that last as long as it does, and wait while there is nothing to do.
	standingWorker = regexp.MustCompile(`(?s)\[select.*\.(FollowViews|WatchFeeds|KeepClean|KeepCompact\w*)\(`)
)

func verifyNoLeaks(t *testing.T, m *mounttest.Mount) {
	var held []string
	defer func() {
		if t.Failed() {
			t.Logf("the daemon held %q", held)
		}
	}()
	mounttest.Eventually(t, "staging is empty and its files are closed", func() bool {
		held, _ = filepath.Glob(m.Home + "/store/tables/*/staging/*")
		descriptors, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", m.PID()))
		const fixed = 24 // the runtime's, the mount's and the logs'
		others, copies := 0, map[string]int{}
		for _, descriptor := range descriptors {
			target, _ := os.Readlink(descriptor)
			var leaked bool
			if pooledDescriptor.MatchString(target) {
				copies[target]++
				leaked = copies[target] > 2 // the current log is open for writing too
			} else {
				others++
				leaked = others > fixed || strings.Contains(target, "/store/") && !logDescriptor.MatchString(target)
			}
			if leaked {
				held = append(held, target)
			}
		}
		return len(held) == 0
	})
	time.Sleep(2 * time.Second) // a file that was only looked up is held for a second
	stacks := m.Goroutines()
	standing := map[string]int{}
	for _, stack := range stacks {
		if worker := standingWorker.FindStringSubmatch(stack); worker != nil {
			if standing[worker[1]]++; standing[worker[1]] == 1 {
				continue
			}
		}
		if busyGoroutine.MatchString(stack) {
			t.Errorf("an idle daemon still runs goroutine %s", stack)
		}
	}
	if len(stacks) == 0 || len(stacks) > 64+4*runtime.NumCPU() {
		t.Errorf("an idle daemon has %d goroutines: %s", len(stacks), stacks)
	}
}
