package infer

import (
	"fmt"
	"slices"
	"strings"

	"example.com/tablefs/format/types"
	"example.com/tablefs/format/vector"
)

// page lays cells out as a file does, each between bytes that are not its own.
func page(cells []string) *vector.Vector {
	v := &vector.Vector{Type: types.Of(types.String), Data: []byte("12345678")}
	for _, cell := range cells {
		start := len(v.Data)
		v.Data = append(append(v.Data, cell...), '7')
		v.Spans = append(v.Spans, vector.Span{Start: uint32(start), End: uint32(start + len(cell))})
	}
	return v
}

// loaded is a file's outcome. A null prints as ∅ and a bad cell as !.
type loaded struct {
	Decision
	values    [][]string
	redone    int
	explained []string
}

type plan struct {
	pageRows, chunkPages int
	shuffle              func(chunks []int) []int
}

// load drives a File as the loader does.
func load(columns []types.Column, options Options, cells [][]string, p plan) (loaded, error) {
	file := NewFile(columns, options)
	type job struct {
		Chunk
		column, first int
		cells, values []string
	}
	var jobs []*job
	var order []int
	for column := range columns {
		first := 0
		for run := range slices.Chunk(cells[column], p.pageRows*p.chunkPages) {
			order, jobs = append(order, len(jobs)), append(jobs, &job{Chunk: file.Chunk(column), column: column, first: first, cells: run})
			first += len(run)
		}
	}
	if p.shuffle != nil {
		order = p.shuffle(order)
	}
	var dst vector.Vector
	for _, i := range order {
		j := jobs[i]
		for run := range slices.Chunk(j.cells, p.pageRows) {
			j.Page(&dst, page(run), int64(j.first+len(j.values)))
			j.values = append(j.values, texts(&dst)...)
		}
	}
	result := loaded{values: make([][]string, len(columns))}
	var err error
	if result.Decision, err = file.Decide(); err != nil {
		return loaded{}, err
	}
	for _, j := range jobs {
		if reading := result.Readings[j.column]; !j.Matches(reading) {
			bad := reading.Convert(&dst, page(j.cells), nil)
			j.values = texts(&dst)
			for _, i := range bad {
				j.values[i] = "!"
				result.explained = append(result.explained, reading.Explain([]byte(j.cells[i])))
			}
			result.redone++
		}
		result.values[j.column] = append(result.values[j.column], j.values...)
	}
	return result, nil
}

func texts(v *vector.Vector) []string {
	out := make([]string, v.Len())
	for i := range out {
		if out[i] = types.Text(v.Type, v.Value(i)); v.IsNull(i) {
			out[i] = "∅"
		}
	}
	return out
}

func describe(c types.Column) string {
	text := strings.TrimSpace(c.Type.String() + " " + c.Unit)
	if c.Odd != "" {
		text += fmt.Sprintf(" odd(%s)", c.Odd)
	}
	return text
}
