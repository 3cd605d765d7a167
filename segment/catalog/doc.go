// Package catalog gives tables and views their names, in a log that all of a store's processes share.
package catalog
