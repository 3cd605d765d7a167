package publish

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"example.com/tablefs/internal/work"
	"example.com/tablefs/table/publish/delta"
)

// plan is the difference between a snapshot and its copy.
type plan struct {
	stale  []string // files to remove
	wanted []span   // files to write
}

func (s *source) plan(log *delta.Log, fileBytes int64) (p plan, err error) {
	kept := map[string]span{}
	for _, path := range log.Paths() {
		found, valid, err := s.match(log.Files[path].Tags)
		if err != nil {
			return p, err
		}
		if valid {
			kept[path] = found
		} else {
			p.stale = append(p.stale, path)
		}
	}
	if path, needed := s.toWiden(log, kept); needed {
		p.stale = append(p.stale, path)
		delete(kept, path)
	}
	covered := make([]bool, len(s.pieces))
	for _, found := range kept {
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

// toWiden picks the smallest file to write again if the newest would otherwise lack an
// added column. Readers of the manifest have only the files to learn the columns from.
func (s *source) toWiden(log *delta.Log, kept map[string]span) (path string, needed bool) {
	unwritten := len(s.pieces)
	for _, found := range kept {
		unwritten -= found.end - found.start
	}
	paths := slices.Sorted(maps.Keys(kept))
	if unwritten > 0 || len(paths) == 0 || log.Files[paths[len(paths)-1]].Tags[columnsTag] == strconv.Itoa(len(s.Schema())) {
		return "", false
	}
	return slices.MinFunc(paths, func(a, b string) int { return cmp.Compare(log.Files[a].Size, log.Files[b].Size) }), true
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
