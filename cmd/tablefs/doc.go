// Command tablefs mounts a store of columnar tables as directories, and loads,
// reads and checks a store without mounting it. Each subcommand has its own file.
package main
