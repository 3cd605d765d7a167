// Package undo works out what taking back a load must bring back.
package undo
