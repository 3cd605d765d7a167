package format

import "example.com/tablefs/internal/memory"

// Derived returns what build works out from a file, such as an index over its
// footer. The result is kept with the file, under the key, for as long as the
// cache has room; build also returns its size. Each type of key must go with one type of result.
func Derived[K comparable, T any](f *File, key K, build func() (*T, int64, error)) (*T, error) {
	found, ok := f.derived.Load(key)
	if !ok {
		found, _ = f.derived.LoadOrStore(key, new(memory.Slot[T]))
	}
	slot := found.(*memory.Slot[T])
	if value := slot.Get(); value != nil {
		return value, nil
	}
	value, size, err := build()
	if err != nil {
		return nil, err
	}
	return slot.Put(f.cache, value, size), nil
}
