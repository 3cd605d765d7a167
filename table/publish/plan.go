package publish

import (
	"example.com/tablefs/internal/work"
	"example.com/tablefs/table/publish/delta"
)

// plan is the difference between a snapshot and its copy.
type plan struct {
	stale  []string // files to remove
	wanted []span   // files to write
}

func (s *source) plan(log *delta.Log, fileBytes int64) (p plan, err error) {
	covered := make([]bool, len(s.pieces))
	for _, path := range log.Paths() {
		found, valid, err := s.match(log.Files[path].Tags)
		if err != nil {
			return p, err
		}
		if !valid {
			p.stale = append(p.stale, path)
			continue
		}
		for i := found.start; i < found.end; i++ {
			covered[i] = true
		}
	}
	for start := 0; start < len(s.pieces); {
		if covered[start] {
			start++
			continue
		}
		run, bytes := s.run(start, covered, fileBytes/smallFileShare)
		p.wanted, start = append(p.wanted, s.divide(run, bytes, fileBytes)...), run.end
	}
	return p, nil
}

// smallFileShare is how many times smaller than the largest file a small one is.
const smallFileShare = 8

// run gathers the uncovered pieces from start on that may share files. Only small
// segments share, since compacting any of them means writing the whole file again.
func (s *source) run(start int, covered []bool, smallBytes int64) (run span, bytes int64) {
	run = span{start, start}
	for run.end < len(s.pieces) && !covered[run.end] {
		end, added := run.end, int64(0)
		for ; end < len(s.pieces) && !covered[end] && s.pieces[end].segment == s.pieces[run.end].segment; end++ {
			added += s.pieces[end].bytes
		}
		if bytes > 0 && bytes+added > smallBytes {
			break
		}
		run.end, bytes = end, bytes+added
	}
	return run, bytes
}

// divide cuts a run into files of about equal size: enough to keep every core busy, unless they would be small.
func (s *source) divide(run span, bytes, fileBytes int64) (files []span) {
	cores, fewest := int64(work.Cores()), (bytes+fileBytes-1)/fileBytes
	count := max(fewest, min((fewest+cores-1)/cores*cores, bytes/max(fileBytes/smallFileShare, 1)))
	var passed, last int64
	for i := run.start; i < run.end; i++ {
		size := s.pieces[i].bytes
		if file := (passed + size/2) / (bytes/count + 1); len(files) == 0 || file != last {
			files, last = append(files, span{start: i}), file
		}
		files[len(files)-1].end, passed = i+1, passed+size
	}
	return files
}
