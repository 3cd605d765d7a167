// Package handover passes a mount from one daemon to the next, with no moment at which it is not there.
//
// Nothing is mounted anew. The new daemon gets the old one's connection to the kernel, and from then on
// reads every request. It passes those for files that the old one has open over a [Link]. The old daemon
// answers them straight to the kernel, tells the new one what else it knows, and exits when it has no file left.
//
//	new                                  old
//	Find       -- connects -->           Listener.Accept
//	           <-- Offer, descriptors --
//	Adopt
//	Link.Take  -- take -->               Device.StopReading
//	           <-- Answer --
//	Link.Ask   -- Question -->           Link.Serve
//	           <-- Answer --
//
// Daemons of different releases meet here, so fields may be added, but none may change its meaning.
package handover
