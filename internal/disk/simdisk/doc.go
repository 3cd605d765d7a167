// Package simdisk is a disk in memory for tests. It keeps no promise beyond those
// of disk.FS: a power cut keeps any subset of the unsynced sectors and directory
// entries, and a failed sync forgets which sectors it did not write, as Linux does.
package simdisk
