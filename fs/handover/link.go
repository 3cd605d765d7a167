package handover

import (
	"encoding/gob"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hanwen/go-fuse/v2/fuse"

	"example.com/tablefs/internal/disk"
	"example.com/tablefs/internal/fault"
)

// Question goes from a daemon to the one before it.
type Question struct {
	ID uint64
	// Request, if set, is one of the kernel's, for the old daemon to answer if it has the node, or if Insists.
	Request []byte
	Insists bool
	// Forget, if set, is how many lookups of the Node the kernel has given up.
	Node, Forget uint64
	// With neither, the old daemon waits for the files that have been closed, as for a request about Path from this caller.
	Caller fuse.Caller
	Path   string
	// Empties asks besides whether anyone is writing at or under Path, and Removes has the caller's file there given up.
	Empties, Removes bool
}

// Answer comes back for each Question, and also unasked.
type Answer struct {
	ID uint64
	// Mine says that the old daemon dealt with the request or the node, or has the file that was asked about.
	Mine bool
	// Writing says that the old daemon may yet commit a file.
	Writing bool
	// Bequest is what the new daemon must know from now on.
	Bequest []byte
}

// Link is the connection between a daemon and the next.
type Link struct {
	conn *net.UnixConn
	in   *gob.Decoder

	sending sync.Mutex
	out     *gob.Encoder

	// Of the new daemon:
	mu      sync.Mutex
	lastID  uint64
	waiting map[uint64]chan bool
	writing atomic.Bool
	ended   chan struct{}
}

func newLink(conn *net.UnixConn) *Link {
	return &Link{conn: conn, in: gob.NewDecoder(conn), out: gob.NewEncoder(conn), waiting: map[uint64]chan bool{}, ended: make(chan struct{})}
}

func (l *Link) send(message any) error {
	l.sending.Lock()
	defer l.sending.Unlock()
	return l.out.Encode(message)
}

// Close ends the link for both daemons.
func (l *Link) Close() { disk.Release(l.conn) }

// End tells the old daemon, if there is one, that no more requests will come.
func (l *Link) End() {
	if l != nil {
		l.Close()
	}
}

// Take returns once the old daemon has stopped reading requests. It calls inherit with each bequest, in order.
func (l *Link) Take(inherit func([]byte)) error {
	receive := func() error {
		var a Answer
		if err := l.in.Decode(&a); err != nil {
			return err
		}
		if l.writing.Store(a.Writing); len(a.Bequest) > 0 {
			inherit(a.Bequest)
		}
		l.mu.Lock()
		defer l.mu.Unlock()
		if answered := l.waiting[a.ID]; answered != nil {
			answered <- a.Mine
			delete(l.waiting, a.ID)
		}
		return nil
	}
	if l.send(true) != nil || receive() != nil {
		return fault.Busy.Errorf("the running daemon did not hand the mount over; its log may say why")
	}
	go func() {
		defer close(l.ended)
		defer l.Close()
		for receive() == nil {
		}
	}()
	return nil
}

// Ended reports whether there is no old daemon, or no longer. The link may be nil.
func (l *Link) Ended() bool {
	if l == nil {
		return true
	}
	select {
	case <-l.ended:
		return true
	default:
		return false
	}
}

// Writing is as of the last Answer.
func (l *Link) Writing() bool { return !l.Ended() && l.writing.Load() }

// Ask returns the Mine of the answer, or false if the old daemon has gone. It passes an interrupt on to the request.
func (l *Link) Ask(q Question, interrupt <-chan struct{}) bool {
	if l.Ended() {
		return false
	}
	answered := make(chan bool, 1)
	l.mu.Lock()
	l.lastID++
	q.ID, l.waiting[l.lastID] = l.lastID, answered
	l.mu.Unlock()
	_ = l.send(q) // a failure ends the link
	var again <-chan time.Time
	for {
		select {
		case mine := <-answered:
			return mine
		case <-l.ended:
			return len(answered) > 0 && <-answered
		case <-interrupt:
		case <-again: // the first may have overtaken its request
		}
		if interrupt, again = nil, time.After(100*time.Millisecond); q.Request != nil {
			_ = l.send(Question{Request: interruption(q.Request), Insists: true})
		}
	}
}

// Serve answers the new daemon's questions, side by side, until the link ends.
func (l *Link) Serve(answer func(Question)) {
	for {
		var q Question
		if l.in.Decode(&q) != nil {
			return
		}
		go answer(q)
	}
}

// Tell sends the answer that compose returns, so that bequests arrive in the order in which they were made.
func (l *Link) Tell(compose func() Answer) {
	l.sending.Lock()
	defer l.sending.Unlock()
	_ = l.out.Encode(compose()) // a failure ends the link
}

// IsInterrupt reports whether the question only tells of a signal.
func (q Question) IsInterrupt() bool {
	return q.Request != nil && headerOf(q.Request).Opcode == interruptCode
}

// Pass sends a question that has no answer on to the daemon before.
func (l *Link) Pass(q Question) {
	if !l.Ended() {
		_ = l.send(q) // a failure ends the link
	}
}
