// Package segfile reads the data files and side files of a committed segment.
package segfile
