// Package function holds the scalar SQL functions. To add one, write its file and list it in Functions.
package function
