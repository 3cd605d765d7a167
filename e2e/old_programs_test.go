package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"example.com/tablefs/fs/mounttest"
)

// startWithLateFault mounts a table whose row 130,000 suits few formats and expressions.
func startWithLateFault(t *testing.T) *mounttest.Mount {
	m := start(t)
	m.Run(`mkdir mnt/t; awk 'BEGIN { print "n,word"; for (n = 1; n <= 140000; n++) print n "," (n == 130000 ? "\"far, too wide €\"" : n % 9 ".") }' > a.csv
		cp a.csv mnt/t/incoming/`)
	return m
}

func TestAFaultInALateRowFailsTheOpen(t *testing.T) {
	m := startWithLateFault(t)
	for _, path := range []string{
		"with:widths=7,4/out.txt", "with:encoding=shift_jis/out.csv", "with:quote=none/out.csv", "with:quote=none/out.csv.gz",
		"select:word::double/out.csv", "word::double>=0/out.jsonl", "select:word::double/out.parquet", "select:sum(word::double)/out.csv",
		"select:word::double/follow.csv",
	} {
		if file, err := os.Open(m.Path("t/query/" + path)); err == nil {
			t.Errorf("%s opens: %v", path, file.Close())
		}
		m.Run(`: < 'mnt/t/query/n<130000/` + path + `'`)
	}
	// head is spared the wait, and says so if it meets the fault.
	m.Expect(`head -n 2 mnt/t/query/select:word::double/out.csv 2>&1 | grep -c 'error reading'`, "1\n")
}

const countingCOBOL = `IDENTIFICATION DIVISION. PROGRAM-ID. counting.
ENVIRONMENT DIVISION. INPUT-OUTPUT SECTION. FILE-CONTROL.
  SELECT feed ASSIGN TO path ORGANIZATION LINE SEQUENTIAL FILE STATUS outcome.
DATA DIVISION. FILE SECTION. FD feed. 01 rec PIC X(40).
WORKING-STORAGE SECTION. 01 path PIC X(200). 01 outcome PIC XX. 01 total PIC 9(6) VALUE 0.
PROCEDURE DIVISION.
  ACCEPT path FROM COMMAND-LINE. OPEN INPUT feed.
  IF outcome NOT = "00" DISPLAY "cannot open" STOP RUN END-IF.
  PERFORM UNTIL outcome NOT = "00" READ feed NOT AT END ADD 1 TO total END-READ END-PERFORM.
  CLOSE feed. DISPLAY total. STOP RUN.
`

func TestCOBOLReadsAllRecordsOrNone(t *testing.T) {
	mounttest.RequirePrograms(t, "cobc")
	startWithLateFault(t).Expect("cat > counting.cob <<'END'\n"+countingCOBOL+`END
		cobc -x -free counting.cob 2> /dev/null
		./counting mnt/t/query/with:widths=7,20,header=false/out.txt
		./counting mnt/t/query/with:widths=7,4,header=false/out.txt`, "140000\ncannot open\n")
}

// oldStat makes the stat call of programs without large-file support.
const oldStat = `package main
import ("os"; "syscall"; "unsafe")
func main() {
	for _, name := range os.Args[1:] {
		var status [16]uint32
		path, _ := syscall.BytePtrFromString(name)
		if _, _, err := syscall.Syscall(syscall.SYS_STAT, uintptr(unsafe.Pointer(path)), uintptr(unsafe.Pointer(&status)), 0); err != 0 {
			println(name, err.Error())
		} else if _, _, err := syscall.Syscall(syscall.SYS_OPEN, uintptr(unsafe.Pointer(path)), 0, 0); err != 0 {
			println(name, err.Error())
		} else {
			println(status[5])
		}
	}
}`

func TestExactSizeServesA32BitProgram(t *testing.T) {
	m := mounttest.Start(t, t.TempDir(), "--exact-size")
	m.Run(`mkdir mnt/t; printf 'n\n1\n' > mnt/t/incoming/a.csv`)
	m.Expect("find mnt -inum +2147483647", "")
	if runtime.GOARCH != "amd64" {
		t.Skip("the old call is that of x86")
	}
	m.Run("cat > old.go <<'END'\n" + oldStat + "\nEND\nCGO_ENABLED=0 GOFLAGS= GOARCH=386 go build -o old old.go")
	if err := exec.Command(filepath.Join(m.Home, "old")).Run(); err != nil && strings.Contains(err.Error(), "exec format") {
		t.Skip("this kernel runs no 32-bit programs")
	}
	m.Expect("./old mnt/t mnt/t/query/out.csv mnt/t/query/follow.csv", "0\n4\n4\n")
}
