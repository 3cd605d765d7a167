package main

import (
	"embed"
	"regexp"
	"strings"
	"text/template"

	"github.com/urfave/cli/v2"
)

//go:embed templates
var templates embed.FS

// generateCommand serves `make install`. The files come from the definitions
// of the commands, so they cannot fall behind them.
var generateCommand = &cli.Command{
	Name:      "generate",
	Usage:     "print a man page or a completion script",
	ArgsUsage: "FILE",
	Hidden:    true,
	Before:    checkArguments,
	Action:    generate,
}

// manual is what the templates are given.
type manual struct {
	Release, Usage string
	Commands       []commandEntry
	Helper         commandEntry
	FstabFlags     []flagEntry
	IdleOptions    []string
}

type commandEntry struct {
	Names            []string
	Usage, Arguments string
	Flags            []flagEntry
}

type flagEntry struct {
	Name      string
	Spellings []string // with their dashes
	Value     string   // the placeholder, if it takes a value
	Usage     string
	Default   string
}

func generate(c *cli.Context) error {
	all, err := template.New("").Funcs(template.FuncMap{
		"join": strings.Join,
		"roff": strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "`", `\(ga`, `"`, `\(dq`).Replace,
		// These three go between single quotes.
		"zsh":     strings.NewReplacer("'", `'\''`).Replace,
		"zshFlag": strings.NewReplacer("'", `'\''`, `\`, `\\`, "[", `\[`, "]", `\]`).Replace,
		"fish":    strings.NewReplacer("'", `\'`, `\`, `\\`).Replace,
	}).ParseFS(templates, "templates/*")
	if err != nil {
		return err
	}
	page := manual{
		Release: release(), Usage: c.App.Usage,
		Helper: describeCommand(helperCommand), FstabFlags: describeFlags(fstabFlags()), IdleOptions: idleOptions,
	}
	for _, command := range c.App.VisibleCommands() {
		page.Commands = append(page.Commands, describeCommand(command))
	}
	return all.ExecuteTemplate(c.App.Writer, c.Args().First(), page)
}

func describeCommand(command *cli.Command) commandEntry {
	return commandEntry{command.Names(), command.Usage, command.ArgsUsage, describeFlags(command.VisibleFlags())}
}

func describeFlags(flags []cli.Flag) []flagEntry {
	placeholder := regexp.MustCompile("`([^`]+)`")
	var entries []flagEntry
	for _, flag := range flags {
		described, ok := flag.(cli.DocGenerationFlag)
		if !ok || flag == cli.HelpFlag {
			continue
		}
		entry := flagEntry{Name: flag.Names()[0], Usage: placeholder.ReplaceAllString(described.GetUsage(), "$1")}
		for _, name := range flag.Names() {
			entry.Spellings = append(entry.Spellings, strings.Repeat("-", min(len(name), 2))+name)
		}
		if described.TakesValue() {
			entry.Value, entry.Default = "VALUE", described.GetValue()
			if match := placeholder.FindStringSubmatch(described.GetUsage()); match != nil {
				entry.Value = match[1]
			}
		}
		entries = append(entries, entry)
	}
	return entries
}
