package labels

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/plait-go/plait/internal/bprog/bthread"
	"github.com/plait-go/plait/internal/bprog/learn"
	"github.com/plait-go/plait/internal/bprog/value"
	"github.com/plait-go/plait/internal/gocode/proof/report"
)

// A Judgement says how far the tables can be taken for the real b-threads.
type Judgement struct {
	// Unproved is empty if they can. If not, it says what stands in the way, and what to do.
	Unproved string
	// Assumed lists what the user has vouched for.
	Assumed []string
}

// Trusted is the Judgement that needs no proof.
func Trusted() Judgement {
	return Judgement{Assumed: []string{"Options.TrustLabels: the labels are true, and the b-threads are deterministic and share nothing"}}
}

// Beside adds the b-threads of a program that this one is compared with. The two may share nothing either.
func (p *Proof) Beside(other *bthread.Program) {
	if d, err := other.Definition(); err == nil {
		p.beside = d.Specs
	}
}

// Judge applies the proof to all that has been learned. The error is ctx's.
func (p *Proof) Judge(ctx context.Context, tables []*learn.Table) (Judgement, error) {
	m, err := p.await(ctx)
	if err != nil {
		if p.Pending() {
			return Judgement{}, err
		}
		return Judgement{Unproved: "the labels cannot be proved: " + err.Error() +
			"\nfix: run the check where the go command and the binary's source are, or set Options.TrustLabels"}, nil
	}
	j := &judge{matcher: m, present: map[int]bool{}, judged: map[*body]bool{}}
	for _, table := range tables {
		for _, id := range m.bodyOf(table.Spec).ids {
			j.present[id] = true
		}
	}
	for _, spec := range p.beside {
		for _, id := range m.bodyOf(spec).ids {
			j.present[id] = true
		}
	}
	for _, o := range p.observers {
		for _, id := range m.observersLike(o) {
			j.present[id] = true
		}
	}
	for _, table := range tables {
		j.table(table)
	}
	for _, spec := range p.beside {
		j.findings(nameOf(spec), m.bodyOf(spec).ids)
	}
	for _, o := range p.observers {
		j.observer(o)
	}
	if p.names {
		j.printers()
	}
	slices.Sort(j.assumed)
	return Judgement{Unproved: summary(j.faults), Assumed: slices.Compact(j.assumed)}, nil
}

// A judge gathers the findings that count for one search.
type judge struct {
	*matcher
	present map[int]bool // the report's threads that the program may have
	judged  map[*body]bool
	seen    []report.Finding
	faults  []string
	assumed []string
}

func (j *judge) table(table *learn.Table) {
	spec := table.Spec
	if spec.Code == 0 { // no code of the user's runs in it
		return
	}
	b := j.bodyOf(spec)
	if !j.judged[b] {
		j.judged[b] = true
		j.body(b, spec)
	}
	if spec.Effect != nil || len(b.ids) == 0 {
		return
	}
	for _, site := range table.Sites() {
		if site.Merged || site.IsLoop {
			j.site(b, spec, site)
		}
	}
}

func (j *judge) body(b *body, spec *bthread.Spec) {
	if len(b.ids) == 0 {
		j.unknown(spec, spec.Added, "the proof cannot follow the calls that add it")
	}
	j.findings(nameOf(spec), b.ids)
}

// findings counts those of some threads that do not depend on what is merged.
func (j *judge) findings(who string, ids []int) {
	for _, id := range ids {
		j.assumed = append(j.assumed, j.Threads[id].Assumptions...)
		for _, f := range j.Threads[id].Findings {
			if f.With == nil || slices.ContainsFunc(f.With, func(other int) bool { return j.present[other] }) {
				j.count(who, &f)
			}
		}
	}
}

func (j *judge) site(b *body, spec *bthread.Spec, site *learn.Site) {
	stops := b.stopsAt(site.Stack, site.IsLoop)
	if len(stops) == 0 {
		j.unknown(spec, site.Stack, "the proof cannot follow the calls that lead here; if they are recursive, make a loop of them")
	}
	for _, stop := range stops {
		j.count(nameOf(spec), stop.Restart)
		switch {
		case !site.Merged || stop.Free:
		case !spec.Stateless:
			j.count(nameOf(spec), stop.Labelled)
		case stop.NotStateless:
			j.unknown(spec, spec.Added, "the proof cannot follow the option bp.Stateless to this call")
		default:
			j.count(nameOf(spec), stop.Stateless)
		}
	}
}

// unknown is for what the report does not cover.
func (j *judge) unknown(spec *bthread.Spec, at bthread.Stack, message string) {
	position := at.Position()
	j.count(nameOf(spec), &report.Finding{
		At: report.Position{File: position.File, Line: position.Line}, Message: message, Assumption: j.assumptionAt(at, spec.Added),
	})
}

func (j *judge) count(who string, f *report.Finding) {
	switch {
	case f == nil:
	case f.Assumption != "":
		j.assumed = append(j.assumed, f.Assumption)
	case !slices.ContainsFunc(j.seen, func(g report.Finding) bool { return g.At == f.At && g.Message == f.Message }):
		j.seen = append(j.seen, *f)
		j.faults = append(j.faults, describe(who, f))
	}
}

func nameOf(spec *bthread.Spec) string { return fmt.Sprintf("b-thread %q", spec.Name) }

func describe(who string, f *report.Finding) string {
	text := fmt.Sprintf("%s at %s: %s", who, f.At.Short(), f.Message)
	if f.Fix != nil {
		text += "\nfix: " + strings.Join(f.Fix.Lines, "; ") + " (plait vet --fix does that)"
	}
	return text
}

// maxFaults is how many are told.
const maxFaults = 10

func summary(faults []string) string {
	if len(faults) == 0 {
		return ""
	}
	text := "the labels are not proved\n" + strings.Join(faults[:min(maxFaults, len(faults))], "\n")
	if more := len(faults) - maxFaults; more > 0 {
		text += "\nand " + value.Number(more) + " more, which plait vet lists"
	}
	return text
}

// WhyEndless says what the source shows of a b-thread that has been refused for having no label, or "".
func (p *Proof) WhyEndless(ctx context.Context, table *learn.Table) string {
	m, err := p.await(ctx)
	if err != nil {
		return "a loop that carries nothing needs no label, but that cannot be proved: " + err.Error()
	}
	for _, site := range table.Sites() {
		for _, stop := range m.bodyOf(table.Spec).stopsAt(site.Stack, site.IsLoop) {
			if stop.Endless != nil {
				return describe(nameOf(table.Spec), stop.Endless)
			}
		}
	}
	return ""
}
