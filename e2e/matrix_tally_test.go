//go:build matrix

package e2e

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"testing"
	"text/tabwriter"
	"time"
)

var outcomes = []outcome{goodLoaded, goodRefused, nothingLoaded, signalDeferred, wholeRowsLoaded, cutRowLoaded}

// tally counts what became of the files of each set-up.
type tally struct {
	mutex  sync.Mutex
	counts map[outcome]int
	rows   []string
}

func (c *tally) add(o outcome) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.counts[o]++
}

// run runs a set-up's tests, and makes a row of the table if -test.run chose them.
func (c *tally) run(t *testing.T, name string, tests func(*testing.T)) {
	c.counts = map[outcome]int{}
	began, chosen, result := time.Now(), false, "ok"
	if !t.Run(name, func(t *testing.T) { chosen = true; tests(t) }) {
		result = "FAIL"
	}
	if !chosen {
		return
	}
	seconds := int(time.Since(began).Seconds())
	fmt.Printf("%s: %s after %d s\n", name, result, seconds)
	row := fmt.Sprintf("%s\t%s\t%d", name, result, seconds)
	for _, o := range outcomes {
		row += fmt.Sprint("\t", c.counts[o])
	}
	c.rows = append(c.rows, row)
}

func (c *tally) print(to io.Writer, kernel string) error {
	header := "\nLinux " + kernel + "\tresult\tseconds"
	for _, o := range outcomes {
		header += "\t" + string(o)
	}
	table := tabwriter.NewWriter(to, 0, 0, 2, ' ', 0)
	if _, err := fmt.Fprintf(table, "%s\n%s\n", header, strings.Join(c.rows, "\n")); err != nil {
		return err
	}
	return table.Flush()
}
