package pointsto

import "golang.org/x/tools/go/ssa"

// What sync.OnceValue returns is a closure whose one cell has the functions that it was given.
// Each of those has one frame, as a part of the setup, so all its callers share what it makes.

func (a *Analysis) makeOnce(in *invocation, t *Target) {
	o := a.newObject(Closure, t.Fn.Signature.Results().At(0).Type(), anyLeaf, in.frame, nil)
	o.Fn = a.Program.Models.Func("remembered")
	o.madeBy = in
	a.flow(o.Cells[0].Holds, in.args[0][0])
	a.add(in.results[0], o.Cells[0])
}

// watchOnce calls visit with the frame of each function behind such a closure, or with nil if it is not followed.
func (a *Analysis) watchOnce(o *Object, visit func(*Frame)) {
	watch(o.Cells[0].Holds, func(c *Cell) {
		closure := c.Object
		if closure.onceFrame == nil && a.Followed(closure.Fn) {
			closure.onceFrame = a.rootFor(Setup, closure.Fn, o.Frame, o.madeBy.site)
			a.bind(closure.onceFrame, closure)
		}
		visit(closure.onceFrame)
	})
}

func (a *Analysis) callOnce(in *invocation, t *Target, o *Object) {
	a.watchOnce(o, func(f *Frame) {
		if f == nil {
			t.Unfollowed = true
			a.fill(in.results, a.external)
			return
		}
		addOnce(&t.Callbacks, f)
		if in.frame.Root.Kind < Body {
			_, detached := in.site.(*ssa.Go)
			f.Root.anyTime = f.Root.anyTime || detached
			f.Root.askers = append(f.Root.askers, start{in.frame, in.site})
		}
		a.assign(in.results, f.Results)
	})
}

func (a *Analysis) escapeOnce(o *Object, when timing) {
	a.watchOnce(o, func(f *Frame) {
		if f != nil {
			f.Root.anyTime = f.Root.anyTime || when == anyTime
			for _, s := range f.Results {
				a.flow(a.escaped[when], s)
			}
		}
	})
}
