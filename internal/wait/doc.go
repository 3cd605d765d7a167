// Package wait is how the users of a store wait for each other. Every wait ends
// with its context, has a limit, and is cut short if the other side has stopped.
//
// Whoever holds something that others may need shows a heartbeat: four times a second
// it claims a number, on the file concerned, that stands for the present time. A
// waiter that sees no recent one for some seconds gives up. Unlike a look at
// /proc, this needs no privilege, crosses containers, and also notices a
// debugger or a frozen cgroup. /proc only supplies the name in the error.
package wait
