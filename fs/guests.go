package fs

import (
	"slices"

	"example.com/tablefs/internal/access"
	"example.com/tablefs/views"
)

// The kernel checks no permission here: it would ask for the size at every open,
// and modes cannot tell one writer's files from another's. Instead, every request
// that names a node passes through permit. Those on an open file do not, so a
// descriptor can be handed to another user as with any file.

func (f *fileSystem) shared() bool { return len(f.options.Grants) > 0 }

func (r *request) byGuest() bool { return !access.IsOwner(r.caller.UID) }

// permit judges the request's action on a path.
func (r *request) permit(path string) error {
	if !r.byGuest() {
		return nil
	}
	if r.role == 0 {
		r.role = r.fs.options.Grants.RoleOf(append(r.thread.Groups(), r.caller.GID))
	}
	sharer, ok := r.fs.tree.(views.Sharer)
	if !ok || r.role == 0 {
		// Unlogged, or anyone could flush the log.
		return errNoAccess
	}
	return sharer.Permit(r, r.role, r.action, path)
}

// permitNode also keeps a guest off a file that was found or made for another
// user: what a name holds depends on who asks.
func (r *request) permitNode(state *node) error {
	if !r.byGuest() {
		return nil
	}
	if err := r.permit(state.path); err != nil {
		return err
	}
	user := r.caller.UID
	if state.drop != nil {
		opener, _ := views.CallerOf(state.drop.ctx)
		user = opener.UID
	} else if state.kind == readable {
		user = state.user
	}
	if user != r.caller.UID {
		return errLookAgain
	}
	return nil
}

// visible leaves out of a listing what the caller may not read.
func (r *request) visible(entries []views.Entry) []views.Entry {
	return slices.DeleteFunc(entries, func(entry views.Entry) bool { return r.permit(join(r.path, entry.Name)) != nil })
}
