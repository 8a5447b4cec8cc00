package labels

import (
	"runtime"
	"slices"
	"strings"

	"github.com/plait-go/plait/internal/bprog/bthread"
	"github.com/plait-go/plait/internal/gocode/proof/report"
)

// Observe adds to what Judge speaks of. An Observer with no code is none of the user's.
func (p *Proof) Observe(observers ...bthread.Observer) {
	for _, o := range observers {
		if o.Code != 0 && !slices.ContainsFunc(p.observers, func(other bthread.Observer) bool {
			return other.Code == o.Code && slices.Equal(other.Given, o.Given)
		}) {
			p.observers = append(p.observers, o)
		}
	}
}

// ObserveNames adds the methods by which the b-threads' events print, for a check that tells events by their text.
func (p *Proof) ObserveNames() { p.names = true }

// printers counts the findings of those methods.
func (j *judge) printers() {
	for id, t := range j.Threads {
		if j.present[id] {
			j.findings("the text of an event", t.Printers)
		}
	}
}

// observersLike returns the threads of the report that an observer may be.
func (m *matcher) observersLike(o bthread.Observer) (ids []int) {
	if o.Given != nil {
		return m.bodyOf(&bthread.Spec{Code: o.Code, Added: o.Given}).ids
	}
	name := runtime.FuncForPC(o.Code).Name()
	for id := range m.Threads {
		if t := &m.Threads[id]; t.Observes && (isBody(t, o.Code) || t.Method != "" && strings.HasSuffix(name, "."+t.Method)) {
			ids = append(ids, id)
		}
	}
	return ids
}

func (j *judge) observer(o bthread.Observer) {
	ids := j.observersLike(o)
	if len(ids) == 0 {
		file, line := runtime.FuncForPC(o.Code).FileLine(o.Code)
		j.count(o.What, &report.Finding{
			At: report.Position{File: file, Line: line}, Message: "the proof cannot follow this function to the check",
			Assumption: j.assumptionAt(o.Given, bthread.Stack{o.Code + 1}), // a stack has the address after a call
		})
	}
	j.findings(o.What, ids)
}
