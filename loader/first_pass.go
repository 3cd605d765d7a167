package loader

import (
	"context"
	"errors"

	"example.com/tablefs/format/csv"
	"example.com/tablefs/loader/infer"
)

// firstPass encodes each block with the best reading known so far, and gathers the evidence for the final one.
type firstPass struct {
	*load
	started int // blocks
}

func (p *firstPass) await(ctx context.Context) (int64, error) {
	if p.reader.Done() {
		return 0, nil
	}
	p.input.ctx = ctx
	textBytes := p.reader.NextBytes()
	if err := p.input.await(p.reader.Layout.MostFileBytes(textBytes)); err != nil {
		return 0, err
	}
	if p.input.complete && !p.reader.Layout.Decoded() {
		textBytes = int(min(int64(textBytes), p.input.size))
	}
	return jobBytes(textBytes, len(p.columns)), nil
}

func (p *firstPass) read(j *job) error {
	err := p.reader.Next(&j.block)
	j.Extent, j.number = j.block.Extent, p.started
	j.alone = p.started == 0 && p.reader.Done()
	p.started++
	if isMalformed(err) {
		j.malformed, err = err, nil // a row before it may be bad too
	}
	return err
}

func isMalformed(err error) bool {
	_, is := errors.AsType[*csv.Error](err)
	return is
}

func (p *firstPass) convert(j *job) error {
	j.widen(len(p.columns))
	j.guesses = make([]infer.Chunk, len(p.columns))
	for column := range j.guesses {
		j.guesses[column] = p.evidence.Chunk(column)
	}
	stale := make([]bool, len(p.columns))
	j.scanner.Reset(&j.block, p.reader.Layout)
	for pageRows := p.Options.Format.RowsPerPage(); ; {
		rows, err := j.scanner.NextPage(pageRows)
		if rows > 0 {
			p.convertPage(j, stale)
			j.rows += rows
		}
		if err != nil {
			j.malformed = err
		}
		if rows < pageRows || err != nil {
			break
		}
	}
	if j.malformed != nil || j.rows == 0 {
		return nil
	}
	for column := range j.chunks {
		if !stale[column] {
			j.chunks[column] = j.encoders[column].Finish()
		}
	}
	if j.alone {
		return p.settleAlone(j)
	}
	return nil
}

func (p *firstPass) convertPage(j *job, stale []bool) {
	for column := range p.columns {
		j.scanner.Column(column, &j.cells)
		if stale[column] = !j.guesses[column].Page(&j.values, &j.cells, position(j.number, j.rows)); stale[column] {
			continue
		}
		if j.rows == 0 {
			j.encoders[column].Reset(p.columns[column].ID, j.values.Type, p.Options.Format)
		}
		j.encoders[column].AppendPage(&j.values)
	}
}

// settleAlone spares a file of one block the second pass: it is corrected while it is still in memory.
func (p *firstPass) settleAlone(j *job) error {
	p.blocklets = []blocklet{j.blocklet}
	defer func() { p.blocklets = nil }()
	if err := p.decide(); err != nil {
		return err
	}
	skipped := j.scanner.Skipped
	err := p.reconvert(j, j.staleColumns(p.decision))
	j.guesses, j.scanner.Skipped = nil, skipped
	return err
}

func (p *firstPass) write(j *job) error {
	p.blocklets = append(p.blocklets, j.blocklet)
	p.skipped.Add(j.scanner.Skipped)
	if j.malformed != nil || j.rows == 0 {
		return j.malformed
	}
	return p.output.write(j)
}
