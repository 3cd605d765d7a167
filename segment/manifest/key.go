package manifest

import (
	"fmt"
	"strings"

	"github.com/zeebo/xxh3"

	"example.com/tablefs/segment/internal/codec"
)

// Key names a transaction, a spool or the files of a segment. It needs no lock
// to be unique, and tells anyone who finds it which process to ask about.
type Key struct {
	Owner  int64 // claimed for as long as the process has the store open
	Serial uint64
}

func (k Key) hash() uint32 { return uint32(xxh3.Hash(codec.Encode(k.Code))) }

func (k Key) String() string { return fmt.Sprintf("%016x-%d", k.Owner, k.Serial) }

// ParseKey splits a file name into the key that it starts with and the rest.
func ParseKey(name string) (k Key, suffix string, ok bool) {
	_, err := fmt.Sscanf(name, "%x-%d", &k.Owner, &k.Serial)
	suffix, ok = strings.CutPrefix(name, k.String())
	return k, suffix, ok && err == nil
}

func (k *Key) Code(c *codec.Coder) {
	codec.Number(c, &k.Owner)
	codec.Number(c, &k.Serial)
}
