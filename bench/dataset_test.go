package main

import (
	"bufio"
	"bytes"
	"os"
	"slices"
	"strings"
	"testing"
)

func smallFile(t *testing.T, g *generator) (path string, text []byte) {
	t.Helper()
	path, err := g.file(folders{cache: t.TempDir()}, g.small)
	if err == nil {
		text, err = os.ReadFile(path)
	}
	if err != nil {
		t.Fatal(err)
	}
	return path, text
}

func TestTheSeedDecidesTheQuestions(t *testing.T) {
	for _, d := range datasets {
		if d.generator == nil {
			continue
		}
		path, _ := smallFile(t, d.generator)
		draw := func(seed uint64) []workload {
			workloads, err := d.drawFrom(path, options{seed: seed}.random())
			if err != nil {
				t.Fatal(err)
			}
			return workloads
		}
		first := draw(1)
		if !slices.Equal(first, draw(1)) {
			t.Errorf("%s: one seed gave two sets of questions", d.name)
		}
		for i, w := range first {
			if strings.Contains(w.sql, " where ") && w == draw(2)[i] && w == draw(3)[i] {
				t.Errorf("%s: three seeds gave %q", d.name, w.sql)
			}
		}
	}
}

func TestGeneratedFilesHaveWhatMakesThemHard(t *testing.T) {
	for g, parts := range map[*generator][]string{
		&weblogGenerator:  {`,"Mozilla`, `""service""`, "café", ",,"},
		&doublesGenerator: {",,", "e-", "e+", ",0.30000000000000004,", ".0,"},
	} {
		_, text := smallFile(t, g)
		if a := mustDigest(t, string(text)); a.Rows != int64(g.small) || len(text) < 0.9e6 || len(text) > 1.1e6 {
			t.Errorf("%s has %d bytes: %v", g.name, len(text), a)
		}
		for _, part := range parts {
			if !bytes.Contains(text, []byte(part)) {
				t.Errorf("%s lacks %s", g.name, part)
			}
		}
	}
}

func TestCopiesGiveTheAnswerThatWasForetold(t *testing.T) {
	path, text := smallFile(t, &weblogGenerator)
	var all bytes.Buffer
	out := bufio.NewWriter(&all)
	if err := writeCopies(t.Context(), out, path); err != nil || out.Flush() != nil {
		t.Fatal(err)
	}
	want := mustDigest(t, string(text))
	want.repeatInCopies("id")
	for key, equal := range map[string]bool{"\n90000007,": true, "\n80000007,": false, "\n90000008,": false} {
		got, err := comparison{key: "id"}.digest(strings.NewReader(strings.Replace(all.String(), "\n90000007,", key, 1)))
		if err != nil || got.equals(*want, false) != equal {
			t.Errorf("with the key %q: got %v (%v), foretold %v", key, got, err, want)
		}
	}
}
