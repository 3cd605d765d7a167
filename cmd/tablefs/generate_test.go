package main

import (
	"strings"
	"testing"
)

func TestGeneratedFilesNameEveryCommandAndFlag(t *testing.T) {
	for _, name := range []string{"tablefs.1", "tablefs.bash", "tablefs.zsh", "tablefs.fish"} {
		var out strings.Builder
		app := newApp()
		app.Writer = &out
		if err := app.Run([]string{"tablefs", "generate", name}); err != nil {
			t.Fatal(err)
		}
		text := strings.NewReplacer(`\-`, "-", "-l ", "--").Replace(out.String())
		for _, command := range app.VisibleCommands() {
			words := []string{command.Name}
			for _, flag := range command.VisibleFlags() {
				words = append(words, "--"+flag.Names()[0])
			}
			for _, word := range words {
				if !strings.Contains(text, word) {
					t.Errorf("%s lacks %s of %s", name, word, command.Name)
				}
			}
		}
		if strings.Contains(text, "--"+daemonFlag) {
			t.Errorf("%s shows a hidden flag", name)
		}
	}
}
