package main

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// execute runs a program with its output going to the null device. A failure carries what it complained of.
func execute(ctx context.Context, program string, args ...string) error {
	var complaint bytes.Buffer
	command := exec.CommandContext(ctx, program, args...)
	command.Stderr = &complaint
	if err := command.Run(); err != nil {
		return fmt.Errorf("%s: %w\n%s", command, err, bytes.TrimSpace(complaint.Bytes()))
	}
	return nil
}

func goBuild(ctx context.Context, module, pkg, output string) error {
	return execute(ctx, "go", "build", "-C", module, "-o", output, pkg)
}

func requireProgram(program, advice string) error {
	if _, err := exec.LookPath(program); err != nil {
		return fmt.Errorf("%s is not on PATH; %s, or leave this peer out with -engines", program, advice)
	}
	return nil
}

// installOnce runs a command that fills folder, unless it has done so before.
func installOnce(ctx context.Context, folder, program string, args ...string) error {
	marker := filepath.Join(folder, ".installed")
	if exists(marker) {
		return nil
	}
	log.Printf("installing %s", folder)
	if err := os.RemoveAll(folder); err != nil {
		return err
	}
	if err := execute(ctx, program, args...); err != nil {
		return err
	}
	return os.WriteFile(marker, nil, 0o644)
}

func installConda(ctx context.Context, folder string, packages ...string) error {
	if err := requireProgram("micromamba", "install it (https://mamba.readthedocs.io)"); err != nil {
		return err
	}
	create := []string{"create", "--yes", "--prefix", folder, "--override-channels", "--channel", "conda-forge"}
	return installOnce(ctx, folder, "micromamba", append(create, packages...)...)
}

// fileBytes sums the lengths of the files at or under root.
func fileBytes(root string) (total int64, err error) {
	err = filepath.WalkDir(root, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			total += info.Size()
		}
		return err
	})
	return total, err
}

// lineAfter returns the rest of the first line of a file that begins with prefix.
func lineAfter(path, prefix string) (string, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	for line := range strings.Lines(string(text)) {
		if rest, ok := strings.CutPrefix(strings.TrimSpace(line), prefix); ok {
			return strings.TrimLeft(rest, ": \t"), nil
		}
	}
	return "", fmt.Errorf("%s has no %q line", path, prefix)
}

func peakResident(pid int) (int64, error) { return memoryStatus(pid, "VmHWM") }

// memoryStatus is in bytes.
func memoryStatus(pid int, field string) (int64, error) {
	value, err := lineAfter(fmt.Sprintf("/proc/%d/status", pid), field)
	if err != nil {
		return 0, err
	}
	var kibibytes int64
	_, err = fmt.Sscanf(value, "%d kB", &kibibytes)
	return kibibytes << 10, err
}

// cpuTime reads a process's CPU clock, which is far finer than the ticks in /proc.
func cpuTime(pid int) (time.Duration, error) {
	clock := int32(^pid<<3 | 2) // as clock_getcpuclockid(3) computes it
	var used unix.Timespec
	err := unix.ClockGettime(clock, &used)
	return time.Duration(used.Nano()), err
}
