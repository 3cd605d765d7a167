package e2e

import (
	"bufio"
	"cmp"
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"example.com/tablefs/fs/mounttest"
	"example.com/tablefs/internal/stress"
)

// shape describes a table: a column id, a text column s, and the rest numbers and short words.
type shape struct {
	columns, rows int
	longest       int     // bytes of s
	longShare     float64 // of the rows, in which s is at least half that long
	filled        float64 // of the other cells
	repeats       bool    // s has few values, which compress well
}

func (s shape) String() string {
	return fmt.Sprintf("%dx%d,%dB*%.2g,%.2g,%v", s.columns, s.rows, s.longest, s.longShare, s.filled, s.repeats)
}

func randomShape(random *rand.Rand) shape {
	upTo := func(most float64) float64 { return math.Pow(most, min(1, 1.15*random.Float64())) } // often the most
	s := shape{columns: int(upTo(10_000)), longest: int(upTo(32<<20)) - 1, longShare: 1, filled: 1, repeats: random.IntN(3) == 0}
	if random.IntN(2) == 0 {
		s.filled = 1 / upTo(float64(s.columns))
	}
	if random.IntN(2) == 0 {
		s.longShare = 1 / upTo(1000)
	}
	s.longest = min(s.longest, 32<<20-20*s.columns-100)
	const fileBytes = 100 << 20
	s.rows = int(min(300_000, max(3, fileBytes/(float64(s.longest)*s.longShare+float64(s.columns)*(3+12*s.filled)))))
	return s
}

// write saves the rows as in.csv, which is how out.csv prints them, and as in.jsonl.
func (s shape) write(t testing.TB, dir string) {
	csvFile, err1 := os.Create(filepath.Join(dir, "in.csv"))
	jsonFile, err2 := os.Create(filepath.Join(dir, "in.jsonl"))
	if err := errors.Join(err1, err2); err != nil {
		t.Fatal(err)
	}
	csv, json := bufio.NewWriter(csvFile), bufio.NewWriter(jsonFile) // they keep their first error for Flush
	random, names := rand.New(rand.NewPCG(1, uint64(s.rows))), []string{"id", "s"}
	for len(names) < s.columns {
		names = append(names, fmt.Sprint("c", len(names)))
	}
	_, _ = fmt.Fprintln(csv, strings.Join(names[:s.columns], ","))
	var line, object, value []byte
	for row := range s.rows {
		line, object = strconv.AppendInt(line[:0], int64(row), 10), fmt.Appendf(object[:0], `{"id":%d`, row)
		for column := 1; column < s.columns; column++ {
			value, line = s.appendValue(value[:0], random, row, column), append(line, ',')
			if line = append(line, value...); len(value) > 0 && column%4 == 1 {
				object = fmt.Appendf(object, `,"%s":"%s"`, names[column], value)
			} else if len(value) > 0 {
				object = fmt.Appendf(object, `,"%s":%s`, names[column], value)
			} else if row == 0 { // which puts the columns in order
				object = fmt.Appendf(object, `,"%s":null`, names[column])
			}
		}
		_, _ = csv.Write(append(line, '\n'))
		_, _ = json.Write(append(object, "}\n"...))
	}
	if err := errors.Join(csv.Flush(), json.Flush(), csvFile.Close(), jsonFile.Close()); err != nil {
		t.Fatal(err)
	}
}

func (s shape) appendValue(dst []byte, random *rand.Rand, row, column int) []byte {
	switch {
	case column == 1:
		length := min(s.longest, 8)
		if row == 1 || random.Float64() < s.longShare {
			length = s.longest - random.IntN(2)*random.IntN(s.longest/2+1)
		}
		for letter := random.Uint64N(3); len(dst) < length; letter /= 16 {
			if letter == 0 && !s.repeats {
				letter = random.Uint64()
			}
			dst = append(dst, "ghjkmpqrsuvwxzbc"[letter%16])
		}
		return dst
	case random.Float64() >= s.filled:
		return dst
	case column%4 == 1:
		return append(dst, 'k', byte('a'+random.IntN(26)))
	}
	return strconv.AppendInt(dst, random.Int64N(100_000), 10)
}

// A step is a command of tablefs. Its output must be what the script in want prints, if there is one.
type shapeStep struct{ name, command, want string }

func (s shape) steps() []shapeStep {
	const all, rows = "cat ../in.csv", "tail -n +2 ../in.csv"
	count := fmt.Sprintf("printf 'n\n%d\n'", s.rows)
	steps := []shapeStep{{"load", "load store t ../in.csv", ""}, {"csv", "cat store t/query/out.csv", all}}
	add := func(name, command, want string) { steps = append(steps, shapeStep{name, command, want}) }
	add("load jsonl", "load store j ../in.jsonl", "")
	add("its rows", "cat store j/query/out.csv", all)
	for i, format := range []string{"parquet", "xlsx", "csv.gz", "csv.zst", "jsonl", "tsv", "json", "txt"} {
		path, want := "t/query", all
		if most := 1 + 300_000/s.columns; format == "xlsx" && s.rows > most { // XML is slow to read
			path, want = fmt.Sprint("t/query/limit:", most), fmt.Sprint(all, " | head -n ", most+1)
		}
		add(format, fmt.Sprintf("cat store %s/out.%s > out.%[2]s", path, format), "")
		if format != "json" && format != "txt" {
			add("load "+format, fmt.Sprintf("load store f%d out.%s", i, format), "")
			add("its rows", fmt.Sprintf("cat store f%d/query/out.csv", i), want)
		}
	}
	add("sort", "sql store 'SELECT * FROM t ORDER BY -id' | tail -n +2", rows+" | tac")
	add("top", "sql store 'SELECT * FROM t ORDER BY id LIMIT 20'", all+" | head -n 21")
	add("join", "sql store 'SELECT b.* FROM t a JOIN t b ON a.id = b.id ORDER BY a.id'", all)
	add("distinct", "sql store 'SELECT DISTINCT * FROM t'", all)
	if s.columns > 1 {
		text := "CAST(s AS STRING)"
		add("group", "sql store 'SELECT sum(n) AS n FROM (SELECT count(*) AS n, max(s) FROM t GROUP BY s)'", count)
		add("max", "sql store 'SELECT count(*) AS n FROM (SELECT id, max(s) AS m FROM t GROUP BY id) WHERE m IS NULL OR length(m) >= 0'", count)
		add("sort by text", "sql store 'SELECT id, s FROM t ORDER BY "+text+"' | wc -l", all+" | wc -l")
		add("multiply", "cat store 't/query/limit:2048/select:repeat("+text+","+fmt.Sprint(max(2, 50_000/(s.longest+8)))+") as r/select:r,r as a,r as b/out.csv' >/dev/null", "")
		add("filter", "sql store \"SELECT count(*) AS n FROM t WHERE length(replace(concat(s, 'g'), 'g', 'ggg')) > 0\"", count)
		add("cross", "sql store 'SELECT a.s, b.id FROM (SELECT s FROM t WHERE id = 1) a, (SELECT id FROM t LIMIT "+fmt.Sprint(max(2, 200<<20/(s.longest+8)))+") b' >/dev/null", "")
	}
	add("copy", "sql store \"CREATE TABLE sorted TBLPROPERTIES ('sort_columns' = 'id') AS SELECT * FROM t\" >/dev/null", "")
	add("its rows", "cat store sorted/query/out.csv", all)
	add("update", "sql store 'UPDATE t SET id = id WHERE id % 2 = 0' >/dev/null", "")
	add("compact", "sql store \"ALTER TABLE t COMPACT 'major'\" >/dev/null", "")
	add("in order", "cat store t/query/order:id/out.csv", all)
	add("check", "check store >/dev/null", "")
	return steps
}

var (
	namesLimit   = regexp.MustCompile(`the [\d.]+( MiB)? that --memory allows|the limit of \d+ MiB`)
	formatsLimit = regexp.MustCompile(`fixed-width rows would have|a cell holds|characters`)
	tableName    = regexp.MustCompile(`store (\w+)`)
)

// The usual run, which may be under the race detector, checks only the rows.
var measures = stress.Pick(false, true)

const awaitAll = `for job in ${jobs[@]}; do wait $job; done`

// try runs every step on a shape. Each must end within the limit with the right rows, or be refused at once.
func (s shape) try(t *testing.T, dir string, limitMiB int) {
	home := filepath.Join(dir, fmt.Sprint(limitMiB))
	if err := os.Mkdir(home, 0o700); err != nil {
		t.Fatal(err)
	}
	m, lacking := mounttest.Start(t, home, fmt.Sprintf("--memory=%dMiB", limitMiB)), map[string]bool{}
	defer m.Stop()
	for _, step := range s.steps() {
		table, _ := strings.CutPrefix(tableName.FindString(step.command), "store ")
		if lacking[table] || lacking[strings.TrimPrefix(step.name, "load ")] && strings.HasPrefix(step.name, "load ") {
			lacking[table] = true
			continue
		}
		script := fmt.Sprintf("set -o pipefail; env time -q -o cost -f '%%M %%U %%S' %s %s", mounttest.Binary(t),
			strings.Replace(strings.Replace(step.command, "store", "alone", 1), " ", fmt.Sprintf(" --memory=%dMiB ", limitMiB), 1))
		if step.want != "" {
			script += " > got && cmp got <(" + step.want + ")"
		}
		output, err := m.Try(script)
		var peak int
		var user, system float64
		if _, err := fmt.Sscan(m.Run("cat cost"), &peak, &user, &system); err != nil {
			t.Fatal(err)
		}
		t.Logf("%-14s %5d MiB %6.2f s %.150s", step.name, peak>>10, user+system, strings.Join(namesLimit.FindAllString(output, 1), ""))
		if measures && peak > limitMiB<<10 {
			t.Errorf("%s took %d MiB", step.name, peak>>10)
		}
		if err == nil {
			continue
		}
		if measures && user+system > 1 {
			t.Errorf("%s was refused only after %.1f s", step.name, user+system)
		}
		// Such rows are within every limit, even when a step makes them six times as long.
		if fits := s.longest*66 < limitMiB<<20 && s.longest*6 < 32<<20 && s.columns < 12*limitMiB; !formatsLimit.MatchString(output) && (fits || !namesLimit.MatchString(output)) {
			t.Errorf("%s: %v: %.500s", step.name, err, output)
		}
		if step.name == "load" {
			return
		}
		if lacking[step.name] = true; strings.HasPrefix(step.name, "load ") {
			lacking[table] = true
		}
		lacking["sorted"] = lacking["copy"]
	}
	m.Run(`mkdir mnt/t mnt/u mnt/v; cp ../in.csv mnt/t/incoming/
		for table in u v; do cp ../in.csv mnt/$table/incoming/ & jobs+=($!); done
		for i in 1 2 3 4; do cmp "mnt/t/query/id>-$i/out.csv" ../in.csv & jobs+=($!); done
		for path in order:id/out.jsonl out.parquet; do cat mnt/t/query/$path >/dev/null 2>&1 & done;` + awaitAll + "; wait")
	peak := residentKiB(t, m, "VmHWM") >> 10
	if t.Logf("%-14s %5d MiB", "all at once", peak); measures && peak > limitMiB {
		t.Errorf("the daemon took %d MiB", peak)
	}
}

var shapesSeed = flag.Uint64("shapes", 0, "the seed of the first random shape; 0 for a new one")

func TestShapesStayWithinMemory(t *testing.T) {
	mounttest.RequirePrograms(t, "time")
	type trial struct {
		shape
		limits []int
	}
	both := []int{128, 1024}
	trials := stress.Pick([]trial{
		{shape{columns: 3, rows: 5, longest: 2_500_000, longShare: 0.5, filled: 1}, []int{128}},
		{shape{columns: 600, rows: 2200, longest: 8, filled: 0.01}, []int{128}},
	}, []trial{
		{shape{columns: 2, rows: 3000, longest: 50_000, longShare: 1}, both},
		{shape{columns: 3, rows: 16, longest: 10_000_000, longShare: 1, filled: 1}, both},
		{shape{columns: 2, rows: 5, longest: 32<<20 - 100, longShare: 1}, both},
		{shape{columns: 2, rows: 100_000, longest: 2_000_000, longShare: 0.0005, repeats: true}, both},
		{shape{columns: 2000, rows: 1500, longest: 8, filled: 0.5}, both},
		{shape{columns: 5000, rows: 20_000, longest: 8, filled: 0.001}, []int{256}},
		{shape{columns: 5100, rows: 1000, longest: 8, filled: 1}, []int{128}},
		{shape{columns: 10_000, rows: 600, longest: 8, filled: 1}, both},
	})
	seed := cmp.Or(*shapesSeed, rand.Uint64N(1e9))
	t.Log("-shapes", seed)
	for i := range uint64(stress.Pick(0, 4)) {
		trials = append(trials, trial{randomShape(rand.New(rand.NewPCG(seed+i, 0))), both})
	}
	for _, s := range trials {
		t.Run(s.String(), func(t *testing.T) {
			dir := t.TempDir()
			s.write(t, dir)
			for _, limit := range s.limits {
				t.Run(fmt.Sprint(limit), func(t *testing.T) { s.try(t, dir, limit) })
			}
		})
	}
}

// BenchmarkWideTables shows how the processor time of some work grows with ten times the columns.
func BenchmarkWideTables(b *testing.B) {
	for _, columns := range []int{500, 5000} {
		dir := b.TempDir()
		shape{columns: columns, rows: 2000, longest: 8, filled: 1}.write(b, dir)
		tablefs := func(b *testing.B, arguments ...string) time.Duration {
			command := exec.CommandContext(b.Context(), mounttest.Binary(b), arguments...)
			if command.Dir = dir; command.Run() != nil {
				b.Fatal(arguments, "failed")
			}
			return command.ProcessState.UserTime() + command.ProcessState.SystemTime()
		}
		tablefs(b, "load", "store", "t", "in.csv")
		for _, arguments := range [][]string{
			{"cat", "store", "t/query/out.parquet"}, {"sql", "store", "UPDATE t SET id = id + 1 WHERE id % 2 = 0"}, {"sql", "store", "ALTER TABLE t COMPACT 'major'"},
		} {
			b.Run(fmt.Sprint(columns, "/", arguments[2]), func(b *testing.B) {
				b.ReportMetric(float64(tablefs(b, arguments...).Milliseconds()), "cpu-ms")
			})
		}
	}
}

func residentKiB(t *testing.T, m *mounttest.Mount, field string) int {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", m.PID()))
	if err != nil {
		t.Fatal(err)
	}
	_, rest, _ := strings.Cut(string(status), field+":")
	value, _, _ := strings.Cut(rest, "kB")
	return number(t, value)
}

func number(t *testing.T, text string) int {
	n, err := strconv.Atoi(strings.TrimSpace(text))
	if err != nil {
		t.Fatal(err)
	}
	return n
}
