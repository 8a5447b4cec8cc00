package tccp

import (
	"fmt"
	"slices"
	"strings"

	"github.com/plait-go/plait/lts"
	"github.com/plait-go/plait/tccp/internal/constraint"
)

// FromNetwork returns the source of a tccp program whose goal, network(Events),
// tells the network's visible actions on a stream, as symbols. The sequences that
// the stream can hold are exactly the network's traces.
//
// Each process is an agent with a stream of its own. In each state it tells there
// which of its actions it offers, and waits. A scheduler picks a law whose parties
// all offer their actions, and tells each which one to take. So the text grows with
// the processes and the laws, and not with their product.
func FromNetwork(n *lts.Network) (string, error) {
	if err := n.Validate(); err != nil {
		return "", err
	}
	w := &networkWriter{Network: n, laws: slices.Clone(n.Laws)}
	for i, p := range n.Processes {
		var offered []string
		for t := range p.LTS.Transitions() {
			offered = append(offered, t.Action)
		}
		slices.Sort(offered)
		w.actions = append(w.actions, slices.Compact(offered))
		w.laws = append(w.laws, lts.Law{Parties: []lts.Party{{Process: i, Action: lts.Tau}}, Result: lts.Tau})
	}
	w.writeNetwork()
	w.writeScheduler()
	for i := range n.Processes {
		w.writeProcess(i)
	}
	w.printf("\nnetwork(Events).\n")
	return w.text.String(), nil
}

type networkWriter struct {
	*lts.Network
	laws    []lts.Law  // with one for each process's internal steps
	actions [][]string // of each process, in order
	text    strings.Builder
}

func (w *networkWriter) printf(format string, args ...any) { fmt.Fprintf(&w.text, format, args...) }

// each returns the format filled in with the number of each process.
func (w *networkWriter) each(format string) []string {
	list := make([]string, len(w.Processes))
	for i := range list {
		list[i] = fmt.Sprintf(format, i)
	}
	return list
}

func schedulerCall(events string, streams []string) string {
	return "scheduler(" + strings.Join(append([]string{events}, streams...), ", ") + ")"
}

func (w *networkWriter) writeNetwork() {
	w.printf("%% Events gets the network's actions, one by one.\nnetwork(Events) :- ")
	if len(w.Processes) > 0 {
		w.printf("exists %s ", strings.Join(w.each("P%d"), ", "))
	}
	agents := append(w.each("p%d_0(P%[1]d)"), schedulerCall("Events", w.each("P%d")))
	w.printf("(\n  %s).\n", strings.Join(agents, " ||\n  "))
}

func (w *networkWriter) writeScheduler() {
	var branches []string
	for _, law := range w.laws {
		absent := func(p lts.Party) bool { return !slices.Contains(w.actions[p.Process], p.Action) }
		if !slices.ContainsFunc(law.Parties, absent) {
			branches = append(branches, w.branch(law))
		}
	}
	w.printf("\n%% When every process has made its offer, take a law whose parties agree.\n%s :-", schedulerCall("Events", w.each("P%d")))
	if len(branches) == 0 {
		w.printf(" skip.\n")
		return
	}
	w.printf("\n  ask(%s) -> (\n    %s).\n", strings.Join(w.each("P%d=[_|_]"), " and "), strings.Join(branches, "\n  + "))
}

func (w *networkWriter) branch(law lts.Law) string {
	var guard, agents []string
	streams := w.each("P%d")
	for _, party := range law.Parties {
		i := party.Process
		offers := w.offers(i, "_", func(action string) bool { return action == party.Action })
		guard = append(guard, fmt.Sprintf("P%d=[offer(%sTake%d)|Rest%d]", i, offers, i, i))
		agents = append(agents, fmt.Sprintf("tell(Take%d=%s)", i, constraint.Quote(party.Action)))
		streams[i] = fmt.Sprintf("Rest%d", i)
	}
	head := "ask(" + strings.Join(guard, " and ") + ") ->\n      "
	if law.Result == lts.Tau {
		return head + "(" + strings.Join(append(agents, schedulerCall("Events", streams)), " || ") + ")"
	}
	agents = append(agents, "tell(Events=["+constraint.Quote(law.Result)+"|Later])", schedulerCall("Later", streams))
	return head + "exists Later (" + strings.Join(agents, " || ") + ")"
}

// offers has a word and a comma for each action of a process: yes, or the other.
func (w *networkWriter) offers(process int, other string, yes func(action string) bool) string {
	var text strings.Builder
	for _, action := range w.actions[process] {
		if yes(action) {
			text.WriteString("yes,")
		} else {
			text.WriteString(other + ",")
		}
	}
	return text.String()
}

func (w *networkWriter) writeProcess(i int) {
	l := w.Processes[i].LTS
	w.printf("\n%% p%d is %q. Its offers speak of %q.\n", i, w.Processes[i].Name, w.actions[i])
	for state := range l.NumStates() {
		var branches []string
		enabled := map[string]bool{}
		for t := l.First[state]; t < l.First[state+1]; t++ {
			action := l.Actions[l.Action[t]]
			enabled[action] = true
			branches = append(branches, fmt.Sprintf("ask(Take=%s) -> p%d_%d(Rest)", constraint.Quote(action), i, l.To[t]))
		}
		offers := w.offers(i, "no", func(action string) bool { return enabled[action] })
		w.printf("p%d_%d(P) :- exists Take, Rest (tell(P=[offer(%sTake)|Rest])", i, state, offers)
		if len(branches) > 0 {
			w.printf(" ||\n    %s", strings.Join(branches, "\n  + "))
		}
		w.printf(").\n")
	}
}
