package loader

import (
	"context"
	"slices"

	"example.com/tablefs/format/vector"
	jobs "example.com/tablefs/internal/job"
	"example.com/tablefs/loader/infer"
)

// firstPass encodes each block with the best reading known so far, and gathers the evidence for the final one.
type firstPass struct {
	*load
	started int // blocks
	running *jobs.Job
	last    []*infer.Chunk
}

func (p *firstPass) await(ctx context.Context) (int64, error) {
	bytes, err := p.reader.await(ctx)
	if bytes == 0 || err != nil {
		return 0, err
	}
	if bytes > 2*p.Options.blockBytes()+vector.BatchBytes {
		err = p.longRows()
	}
	return jobBytes(bytes, len(p.columns)), err
}

func (p *firstPass) read(j *job) error {
	b, last, err := p.reader.next(j.block)
	if isMalformed(err) && b != nil {
		j.malformed = err // a row before it may be bad too
	} else if err != nil {
		return err
	}
	j.block, j.Extent, j.number = b, b.extent(), p.started
	j.alone = p.started == 0 && last
	p.started++
	return nil
}

func (p *firstPass) convert(j *job) error {
	j.widen(len(p.columns))
	guesses := make([]infer.Chunk, len(p.columns))
	j.guesses = make([]*infer.Chunk, len(guesses))
	for column := range guesses {
		guesses[column], j.guesses[column] = p.evidence.Chunk(column), &guesses[column]
	}
	stale := make([]bool, len(p.columns))
	lanes := newLanes(j)
	convertPage := func(lane *job, column int) { stale[column] = !p.convertPage(lane, column) }
	j.block.rewind()
	for pageRows := p.Options.Format.RowsPerPage(); ; {
		rows, err := j.block.nextPage(pageRows)
		if rows > 0 {
			if err := lanes.eachColumn(convertPage); err != nil {
				return err
			}
			j.rows += rows
		}
		if err != nil {
			j.malformed = err
		}
		if rows < pageRows || err != nil {
			break
		}
	}
	j.skipped, j.faults = j.block.skipped(), faultsOf(j.block)
	if j.malformed != nil || j.rows == 0 {
		return nil
	}
	err := lanes.eachColumn(func(_ *job, column int) {
		if !stale[column] {
			j.chunks[column] = j.encoders[column].Finish()
		}
	})
	if err != nil || !j.alone {
		return err
	}
	return p.settleAlone(j)
}

// convertPage encodes one column of the page, unless its chunk has gone stale.
func (p *firstPass) convertPage(j *job, column int) (ok bool) {
	if p.direct[column] {
		p.readValues(j, column)
	} else {
		p.readCells(j, column)
		if hasStrings(j.block, column) {
			j.guesses[column].SawStrings()
		}
		if !j.guesses[column].Page(&j.values, &j.cells, position(j.number, j.rows)) {
			return false
		}
	}
	if j.rows == 0 {
		j.encoders[column].Reset(p.columns[column].ID, j.values.Type, p.Options.Format.For(p.columns[column].Name))
	}
	j.encoders[column].AppendPage(&j.values)
	return true
}

// settleAlone spares a file of one block the second pass: it is corrected while it is still in memory.
func (p *firstPass) settleAlone(j *job) error {
	p.blocklets = []blocklet{j.blocklet}
	defer func() { p.blocklets = nil }()
	if err := p.decide(); err != nil {
		return err
	}
	err := p.reconvert(j, j.staleColumns(p.decision))
	j.guesses = nil
	return err
}

// share lets a block's guesses be those of the last one where they agree, since a wide file has millions.
func (p *firstPass) share(guesses []*infer.Chunk) []*infer.Chunk {
	for column, guess := range guesses {
		if p.last != nil && *p.last[column] == *guess {
			guesses[column] = p.last[column]
		} else {
			guesses[column] = new(*guess)
		}
	}
	if !slices.Equal(p.last, guesses) {
		p.last = guesses
	}
	return p.last
}

func (p *firstPass) write(j *job) error {
	if j.rows > 0 && !j.alone {
		j.guesses = p.share(j.guesses)
	} else if j.rows == 0 {
		j.guesses = nil
	}
	p.blocklets = append(p.blocklets, j.blocklet)
	p.skipped.Add(j.skipped)
	p.running.Count(j.rows)
	if j.malformed != nil || j.rows == 0 {
		return j.malformed
	}
	return p.output.write(j.blocklet, j.chunks)
}
