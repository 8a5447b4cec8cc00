package explorer

import (
	"fmt"
	"slices"

	"github.com/plait-go/plait/bp"
	"github.com/plait-go/plait/internal/bprog/bthread"
	"github.com/plait-go/plait/internal/bprog/value"
)

// A refusal says why one b-thread's request, timer or outcome of a call is no candidate.
type refusal struct {
	Event  string   `json:"event"`
	By     string   `json:"by"`
	Thread int      `json:"thread"` // the index of the one that By names
	Tone   string   `json:"tone"`
	Reason string   `json:"reason"`
	Names  []string `json:"names,omitempty"` // they complete the reason
	Named  []int    `json:"named,omitempty"` // the index of each, if they are b-threads
}

func (r *refusal) blockedBy(blockers []*bthread.Member) {
	r.Tone, r.Reason, r.Names = "bad", "blocked by", names(blockers)
	for _, m := range blockers {
		r.Named = append(r.Named, m.Index)
	}
}

const fromOutside = "from outside, so it waits until the program has no candidate"

// refusals explains each request that is not among the choices.
func (s *tour) refusals(choices []choice) (refusals []refusal) {
	x, chosen := s.walk.Execution, map[bp.Event]bool{}
	var offerers []*bthread.Member
	for _, c := range choices {
		chosen[c.event], offerers = true, append(offerers, x.Offerers(c.event)...)
	}
	winners := best(offerers)
	for _, m := range x.Members() {
		p, told := m.Point(), map[bp.Event]bool{}
		var preferred []string // the unblocked events of its first clause that has any
		for tier := range p.Tiers {
			var unblocked []string
			for _, event := range p.Tier(tier) {
				blockers := x.Blockers(event, m.Spec().Environment)
				if len(blockers) == 0 {
					unblocked = append(unblocked, value.Describe(event))
				}
				if !chosen[event] && !told[event] {
					told[event], refusals = true, append(refusals, refuse(m, event, blockers, preferred, winners))
				}
			}
			if preferred == nil {
				preferred = unblocked
			}
		}
		for _, event := range slices.Concat(p.Debts()...) {
			if !chosen[event] && !told[event] {
				told[event] = true
				refusals = append(refusals, refuseDebt(m, event, x.Blockers(event, false)))
			}
		}
	}
	return refusals
}

// refuseDebt says why a timer cannot fire, or a call cannot return an outcome.
func refuseDebt(m *bthread.Member, event bp.Event, blockers []*bthread.Member) refusal {
	r := refusal{Event: value.Describe(event), By: offerer(m, event), Thread: m.Index, Tone: "muted", Reason: fromOutside}
	if len(blockers) > 0 {
		r.blockedBy(blockers)
	}
	return r
}

// refuse gives the first rule of selection that keeps m's request out.
func refuse(m *bthread.Member, event bp.Event, blockers []*bthread.Member, preferred []string, winners []*bthread.Member) refusal {
	r := refusal{Event: value.Describe(event), By: m.Spec().Name, Thread: m.Index, Tone: "muted"}
	switch {
	case len(blockers) > 0:
		r.blockedBy(blockers)
	case preferred != nil:
		r.Reason, r.Names = "a fallback, and nothing blocks", preferred
	case m.Spec().Environment:
		r.Reason = fromOutside
	default:
		r.Tone, r.Reason = "warn", "outranked by"
		for _, w := range winners {
			r.Names = append(r.Names, fmt.Sprintf("%s (priority %v against %v)", w.Spec().Name, w.Spec().Priority, m.Spec().Priority))
			r.Named = append(r.Named, w.Index)
		}
	}
	return r
}

// best returns those of the b-threads that have the best priority.
func best(members []*bthread.Member) (winners []*bthread.Member) {
	for _, m := range members {
		switch {
		case m.Spec().Environment: // which knows no priorities
		case winners == nil || m.Spec().Priority < winners[0].Spec().Priority:
			winners = []*bthread.Member{m}
		case m.Spec().Priority == winners[0].Spec().Priority && !slices.Contains(winners, m):
			winners = append(winners, m)
		}
	}
	return winners
}
