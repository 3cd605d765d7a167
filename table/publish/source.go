package publish

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"

	"example.com/tablefs/format"
	"example.com/tablefs/format/types"
	"example.com/tablefs/segment"
	"example.com/tablefs/segment/manifest"
)

// piece is a stored blocklet of which some rows show.
type piece struct {
	name     string // the same in every snapshot that has the segment
	segment  *manifest.Segment
	file     int
	blocklet int
	bytes    int64    // a rough share of the Parquet file
	hidden   [16]byte // a digest of the rows that do not show
}

// source is a snapshot as pieces, in stored order.
type source struct {
	*segment.Snapshot
	pieces    []piece
	positions map[string]int
	// columnDigests has, at n, the digest of the first n columns.
	columnDigests [][sha256.Size]byte
}

func newSource(snapshot *segment.Snapshot) (*source, error) {
	s := &source{Snapshot: snapshot, positions: map[string]int{}, columnDigests: make([][sha256.Size]byte, 1)}
	for i, c := range snapshot.Schema() {
		described := fmt.Appendf(nil, "%x %d %q %q %t %q", s.columnDigests[i], c.ID, c.Name, c.Type, c.HasDefault, c.Default)
		s.columnDigests = append(s.columnDigests, sha256.Sum256(described))
	}
	for _, stored := range snapshot.Segments() {
		files, err := snapshot.Files(stored)
		if err != nil {
			return nil, err
		}
		for number, file := range files {
			if err := s.addPieces(stored, number, file); err != nil {
				return nil, err
			}
		}
	}
	return s, nil
}

func (s *source) addPieces(stored *manifest.Segment, number int, file *format.File) error {
	mask, err := s.Hidden(stored, number)
	if err != nil {
		return err
	}
	for blocklet := range file.Blocklets() {
		first, rows := file.FirstRow(blocklet), int64(file.BlockletRows(blocklet))
		hidden := mask.CountIn(first, first+rows)
		if hidden == rows {
			continue
		}
		p := piece{name: fmt.Sprintf("%s.%d.%d", stored.Identity(), number, blocklet), segment: stored, file: number, blocklet: blocklet}
		p.bytes = (file.Size()/file.Rows() + 1) * (rows - hidden)
		if hidden > 0 {
			p.hidden = digestBits(mask.Words, first, first+rows)
		}
		s.positions[p.name], s.pieces = len(s.pieces), append(s.pieces, p)
	}
	return nil
}

// digestBits covers the bits from one position up to another.
func digestBits(words []uint64, from, to int64) [16]byte {
	words = slices.Clone(words[from/64 : (to+63)/64])
	words[0] &= ^uint64(0) << (from % 64)
	words[len(words)-1] &= ^uint64(0) >> (-to & 63)
	encoded, _ := binary.Append(nil, binary.LittleEndian, words) // cannot fail for a fixed-size type
	sum := sha256.Sum256(encoded)
	return [16]byte(sum[:])
}

// span is the pieces from start up to end, which make one Parquet file.
type span struct{ start, end int }

// The tags of a file in the log.
const (
	firstTag   = "tablefs.first"     // the name of its first piece
	piecesTag  = "tablefs.blocklets" // how many pieces it has
	columnsTag = "tablefs.columns"   // how many columns the table had
	digestTag  = "tablefs.digest"
)

func (s *source) tags(of span) map[string]string {
	columns := len(s.Schema())
	return map[string]string{
		firstTag: s.pieces[of.start].name, piecesTag: strconv.Itoa(of.end - of.start),
		columnsTag: strconv.Itoa(columns), digestTag: s.digest(of, columns),
	}
}

func (s *source) digest(of span, columns int) string {
	hash := sha256.New()
	hash.Write(s.columnDigests[columns][:])
	for _, p := range s.pieces[of.start:of.end] {
		hash.Write(append([]byte(p.name), p.hidden[:]...))
	}
	return hex.EncodeToString(hash.Sum(nil)[:16])
}

// match finds the pieces of a published file, and reports whether it still holds just what they show.
func (s *source) match(tags map[string]string) (found span, valid bool, err error) {
	start, known := s.positions[tags[firstTag]]
	count, _ := strconv.Atoi(tags[piecesTag])
	columns, _ := strconv.Atoi(tags[columnsTag])
	if !known || count <= 0 || count > len(s.pieces)-start || columns <= 0 || columns > len(s.Schema()) {
		return span{}, false, nil
	}
	if found = (span{start, start + count}); s.digest(found, columns) != tags[digestTag] {
		return span{}, false, nil
	}
	// Readers take a column that a file lacks for nulls.
	valid, err = s.allNull(found, s.Schema()[columns:])
	return found, valid, err
}

func (s *source) allNull(of span, columns types.Schema) (bool, error) {
	for _, p := range s.pieces[of.start:of.end] {
		files, err := s.Files(p.segment)
		if err != nil || slices.ContainsFunc(columns, files[p.file].HasValuesOf) {
			return false, err
		}
	}
	return true, nil
}
