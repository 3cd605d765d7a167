//go:build matrix

package e2e

import (
	"flag"
	"os"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"example.com/tablefs/fs/mounttest"
)

var filesFlag = flag.Int("files", 20, "how many good files, and how many interrupted ones, each writer sends")

// setup is one row of the matrix.
type setup struct {
	name   string
	launch func(testing.TB, string, []string) mounttest.Daemon
	// Without a writer and a reader, the mount is private and the owner is both.
	owner, writer, reader mounttest.User
	hidepid               bool
	// blindOn lists the kernels on which the daemon has no full source of exits.
	blindOn []string
	// warns says that the daemon reports that, although it sees the ends that these tests bring about.
	warns bool
	// signals are those that interrupt writers, if not all.
	signals []syscall.Signal
	// tests run besides commonTests.
	tests testList
}

var setups = []setup{
	{name: "unit-owner", launch: underUnit, owner: theOwner, tests: slices.Concat(accessTests, exitTests)},
	{name: "unit-member", launch: underUnit, owner: theOwner, writer: aWriter, reader: aReader, tests: exitTests},
	{name: "unit-hidepid", launch: underUnit, owner: theOwner, writer: aWriter, reader: aReader, hidepid: true,
		tests: slices.Concat(accessTests, exitTests)},
	{name: "fstab-owner", launch: throughFstab, owner: theOwner, tests: slices.Concat(accessTests, exitTests)},
	{name: "fstab-member", launch: throughFstab, owner: theOwner, writer: aWriter, reader: aReader, tests: exitTests},
	{name: "fstab-hidepid", launch: throughFstab, owner: theOwner, writer: aWriter, reader: aReader, hidepid: true,
		tests: slices.Concat(accessTests, exitTests)},
	// As for a container whose /etc/group does not list the host's users.
	{name: "container-outside", launch: inContainer, writer: byPrimaryGroup(aWriter), reader: byPrimaryGroup(aReader),
		blindOn: []string{"6.1", "6.12"}},
	{name: "container-inside", launch: inContainer, owner: inside(mounttest.User{}), writer: inside(aWriter), reader: inside(aReader),
		warns: true, signals: []syscall.Signal{syscall.SIGKILL}, tests: accessTests},
	{name: "plain", launch: byCommand, owner: theOwner, blindOn: []string{"6.1"}, tests: accessTests},
}

type testList []func(*testing.T)

var (
	commonTests = testList{
		TestEveryWriterLoadsOnce, TestEveryKilledWriterLoadsNothing, TestEveryWriterFailsOnABadFile,
		TestResultsReadLikeRealFiles, TestGrowingResultHoldsWholeLoads, TestWalksOfTheMountFinish,
		testBlindnessIsReported, testStreamJoinsARowsWrites, testPipeFromADyingProgramLoadsNothing, testThreadedProgramLoads,
	}
	// accessTests choose their own users, so a set-up for members would only repeat its owner's.
	accessTests = testList{
		TestMountAndStoreArePrivate, TestStrangerGetsNothing, TestReaderOnlyQueries, TestWriterOnlyDrops,
		TestWritersSeeOnlyTheirOwnFilesAndErrors, TestWriterReplacesOnlyTheirOwnRows, TestBatchHasOneSender,
		TestReadOnlyMountChangesNothing, TestExactSizeNeedsNoStat,
	}
	// exitTests send whole rows, so that only the writer's end tells that the file is not whole.
	exitTests = testList{testFailedShellLoadsNothing, testCtrlCBetweenRowsLoadsNothing, testStoppedDaemonLoadsNoUnfinishedGroup}
)

// run makes each test a subtest, named as its function is.
func (list testList) run(t *testing.T) {
	for _, test := range list {
		name := runtime.FuncForPC(reflect.ValueOf(test).Pointer()).Name()
		t.Run(name[strings.LastIndex(name, ".")+len(".Test"):], test)
	}
}

// TestMatrix runs tests of this package in each set-up. scripts/matrix runs it in an emulated machine.
func TestMatrix(t *testing.T) {
	kernel := prepareMachine(t)
	var counts tally
	for _, s := range setups {
		counts.run(t, s.name, func(t *testing.T) {
			s.enter(t, kernel, counts.add)
			slices.Concat(commonTests, s.tests).run(t)
		})
	}
	counts.run(t, "servers", testServers)
	if len(counts.rows) == 0 {
		t.Error("no set-up has that name")
	}
	if err := counts.print(os.Stdout, kernel); err != nil {
		t.Error(err)
	}
}

// enter puts the set-up in force until the test ends.
func (s setup) enter(t *testing.T, kernel string, count func(outcome)) {
	mounttest.Use(t, mounttest.Setup{Binary: installedBinary, Launch: s.launch, Owner: s.owner})
	if s.hidepid {
		mustRun(t, "mount -o remount,hidepid=invisible /proc")
		t.Cleanup(func() { mustRun(t, "mount -o remount,hidepid=off /proc") })
	}
	usual := site
	t.Cleanup(func() { site = usual })
	site = conditions{
		writer: s.owner, reader: s.owner, blind: slices.Contains(s.blindOn, kernel), warns: s.warns, slow: true,
		goodFiles: *filesFlag, interruptions: *filesFlag, signals: usual.signals, readerRows: 10_000, readerRounds: 2,
		pollPause: 3 * time.Millisecond, count: count,
	}
	if s.writer.Credential != nil {
		site.flags, site.writer, site.reader = sharingFlags, s.writer, s.reader
	}
	if s.signals != nil {
		site.signals = s.signals
	}
}
