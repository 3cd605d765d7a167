package e2e

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/tablefs/fs/mounttest"
)

// A codeBlock is the text between two fences of a Markdown page.
type codeBlock struct {
	page    string
	line    int    // of its first line of text
	heading string // the last "## " heading above it
	text    string
}

// codeBlocks returns a page's blocks in one language.
func codeBlocks(t *testing.T, page, language string) (blocks []codeBlock) {
	t.Helper()
	var block codeBlock
	var heading, fence string
	for i, line := range slices.Collect(strings.Lines(readFile(t, page))) {
		switch {
		case fence != "" && strings.TrimSpace(line) == "```":
			if fence == "```"+language {
				blocks = append(blocks, block)
			}
			fence = ""
		case fence != "":
			block.text += line
		case strings.HasPrefix(line, "```"):
			fence, block = strings.TrimSpace(line), codeBlock{page: page, line: i + 2, heading: heading}
		case strings.HasPrefix(line, "## "):
			heading = strings.TrimSpace(line[3:])
		}
	}
	if fence != "" {
		t.Fatalf("%s:%d: the block is never closed", page, block.line)
	}
	return blocks
}

// under keeps the blocks of one section.
func under(heading string, blocks []codeBlock) []codeBlock {
	return slices.DeleteFunc(blocks, func(b codeBlock) bool { return b.heading != heading })
}

// An example is a command of a console block, and what the page shows below it.
type example struct {
	place, command, output string
}

var hereDocument = regexp.MustCompile(`<<'?(\w+)`)

// examples splits console blocks into commands. Each starts with "$ ", and includes its here-document.
func examples(t *testing.T, blocks []codeBlock) (all []example) {
	t.Helper()
	for _, block := range blocks {
		end := "" // the line that ends an open here-document
		for i, line := range slices.Collect(strings.Lines(block.text)) {
			place := fmt.Sprintf("%s:%d", block.page, block.line+i)
			command, isCommand := strings.CutPrefix(line, "$ ")
			switch {
			case end != "":
				all[len(all)-1].command += line
				if line == end {
					end = ""
				}
			case isCommand:
				all = append(all, example{place: place, command: command})
				if match := hereDocument.FindStringSubmatch(command); match != nil {
					end = match[1] + "\n"
				}
			case i == 0:
				t.Fatalf("%s: a console block starts with a command", place)
			default:
				all[len(all)-1].output += line
			}
		}
	}
	return all
}

// TestDocExamples runs the console blocks of each page in one shell, in an empty directory.
// A command must print exactly what the page shows, and must succeed unless it is followed by "# fails".
// A page that does not start by mounting a store continues from the first section of the guide.
func TestDocExamples(t *testing.T) {
	mounttest.Require(t)
	const readme, guide = "../README.md", "../docs/guide.md"
	start := examples(t, under("Load a file", codeBlocks(t, guide, "console")))
	pages, _ := filepath.Glob("../docs/*.md")
	for _, page := range append(pages, readme) {
		session := examples(t, codeBlocks(t, page, "console"))
		if len(session) == 0 {
			if page == readme || page == guide {
				t.Errorf("%s has no examples", page)
			}
			continue
		}
		if !strings.HasPrefix(session[0].command, "tablefs mount ") {
			session = slices.Concat(start, session)
		}
		t.Run(filepath.Base(page), func(t *testing.T) { runExamples(t, session) })
	}
}

func runExamples(t *testing.T, session []example) {
	// Each command's output is followed by its exit status, between NULs.
	var script strings.Builder
	for _, e := range session {
		script.WriteString(e.command + `printf '\0%d\0' $?` + "\n")
	}
	output, err := runAsReader(t, t.TempDir(), script.String())
	results := strings.Split(output, "\x00")
	for i, e := range session {
		if len(results) < 2*i+3 {
			t.Fatalf("%s: $ %sdid not finish (%v), and printed:\n%s", e.place, e.command, err, results[len(results)-1])
		}
		got, status := results[2*i], results[2*i+1]
		if got != e.output {
			t.Fatalf("%s: $ %sprinted:\n%sThe page shows:\n%s", e.place, e.command, got, e.output)
		}
		if strings.Contains(e.command, "# fails") != (status != "0") {
			t.Fatalf(`%s: $ %sexited with %s; "# fails" marks exactly the commands that fail`, e.place, e.command, status)
		}
	}
}

// runAsReader runs a bash script in home, with tablefs on its PATH. What it leaves mounted there is unmounted.
func runAsReader(t *testing.T, home, script string) (string, error) {
	path := filepath.Dir(mounttest.Binary(t)) + string(os.PathListSeparator) + os.Getenv("PATH")
	t.Cleanup(func() { mounttest.DetachUnder(home) })
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	shell := exec.CommandContext(ctx, "bash", "-c", script)
	shell.Dir, shell.WaitDelay = home, time.Second
	shell.Env = append(os.Environ(), "PATH="+path, "LC_ALL=C", "TMPDIR="+home)
	output, err := shell.CombinedOutput()
	return string(output), err
}

// TestDemo runs what the README's `make demo` runs once it has built bin/tablefs.
func TestDemo(t *testing.T) {
	mounttest.Require(t)
	scripts, err := filepath.Abs("../scripts")
	if err != nil {
		t.Fatal(err)
	}
	output, err := runAsReader(t, t.TempDir(), fmt.Sprintf(
		`set -e; ln -s %q scripts; mkdir bin; ln -s "$(command -v tablefs)" bin/; scripts/demo`, scripts))
	if err != nil || !strings.Contains(output, "rows returned: 1 of 200000") {
		t.Errorf("%v: %s", err, output)
	}
}
