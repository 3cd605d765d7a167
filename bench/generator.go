package main

import (
	"bufio"
	"errors"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
)

// A generator writes a table as CSV. The rows never change, so a file can be kept between runs.
// Each row is one line, and starts with its number.
type generator struct {
	name         string
	header       string
	appendRow    func(line []byte, row int) []byte
	small, usual int // rows
}

// file returns the path of the first so many rows, generating them if they are not in the cache.
func (g generator) file(f folders, rows int) (string, error) {
	path := f.cached("data", fmt.Sprintf("%s-%d.csv", g.name, rows))
	if exists(path) {
		return path, nil
	}
	log.Printf("generating %s", path)
	return path, saveWhole(path, func(partial string) error {
		return writeBuffered(partial, func(out *bufio.Writer) error {
			_, err := out.WriteString(g.header)
			for row := 0; row < rows && err == nil; row++ {
				_, err = out.Write(g.appendRow(out.AvailableBuffer(), row))
			}
			return err
		})
	})
}

func writeBuffered(path string, write func(*bufio.Writer) error) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out := bufio.NewWriterSize(file, 1<<20)
	if err = write(out); err == nil {
		err = out.Flush()
	}
	return errors.Join(err, file.Close())
}

// randomFor gives the same numbers whenever it is asked about one item of one kind.
func randomFor(kind uint64, item int) *rand.Rand {
	return rand.New(rand.NewPCG(kind, uint64(item)*0x9e3779b97f4a7c15))
}

// zipf returns a rank below n. A rank's share falls in proportion to it.
func zipf(random *rand.Rand, n int) int {
	return min(int(math.Pow(float64(n+1), random.Float64())), n) - 1
}

// skewed picks earlier choices more often.
func skewed(random *rand.Rand, choices []string) string { return choices[zipf(random, len(choices))] }
