package lts

import (
	"errors"
	"fmt"
	"strconv"
)

// A Network is processes that run side by side. A process takes its internal
// steps alone, and a visible one only as a party to a law; an action that is in
// no law never happens.
type Network struct {
	Processes []Process
	Laws      []Law
}

// A Process is a part of a Network. Several may share one LTS.
type Process struct {
	Name string // for traces and file names; may be empty or repeated
	LTS  *LTS
}

// A Law lets its parties take their actions together, as one step of the network
// with the action Result, which may be Tau. The other processes stay put.
type Law struct {
	Parties []Party
	Result  string
}

// A Party is a process, by its index in the network, and what it does in a law.
type Party struct {
	Process int
	Action  string
}

// Validate reports the first fault of a malformed network. The internal action
// never synchronises, so it is in no law, with one exception: a law may say what
// holds anyway, that one process's Tau gives Tau.
func (n *Network) Validate() error {
	if len(n.Processes) == 0 {
		return errors.New("the network has no process")
	}
	for p, process := range n.Processes {
		if process.LTS == nil || process.LTS.NumStates() < 1 {
			return fmt.Errorf("process %s has no LTS", n.name(p))
		}
	}
	lastLaw := make([]int, len(n.Processes))
	for i, law := range n.Laws {
		if len(law.Parties) == 0 {
			return fmt.Errorf("law %d (%q) has no party", i+1, law.Result)
		}
		for _, party := range law.Parties {
			switch p := party.Process; {
			case p < 0 || p >= len(n.Processes):
				return fmt.Errorf("law %d (%q) names process %d, but there are %d", i+1, law.Result, p, len(n.Processes))
			case lastLaw[p] == i+1:
				return fmt.Errorf("law %d (%q) names process %s twice", i+1, law.Result, n.name(p))
			case party.Action == Tau && (len(law.Parties) > 1 || law.Result != Tau):
				return fmt.Errorf("law %d (%q) names the internal action, which can be neither synchronised nor renamed", i+1, law.Result)
			}
			lastLaw[party.Process] = i + 1
		}
	}
	return nil
}

// name returns what to call a process: its name, or else P1, P2 and so on.
func (n *Network) name(process int) string {
	if name := n.Processes[process].Name; name != "" {
		return name
	}
	return "P" + strconv.Itoa(process+1)
}

// Relabel is [LTS.Relabel] on the results of the laws.
func (n *Network) Relabel(f func(action string) (name string, keep bool)) *Network {
	out := &Network{Processes: n.Processes}
	for _, law := range n.Laws {
		keep := true
		if law.Result != Tau {
			law.Result, keep = f(law.Result)
		}
		if keep {
			out.Laws = append(out.Laws, law)
		}
	}
	return out
}

// Hide is [LTS.Hide] on the results of the laws.
func (n *Network) Hide(names ...string) *Network { return n.Relabel(hiding(names)) }

// Cut is [LTS.Cut] on the results of the laws.
func (n *Network) Cut(names ...string) *Network { return n.Relabel(cutting(names)) }

// Rename is [LTS.Rename] on the results of the laws.
func (n *Network) Rename(names map[string]string) *Network { return n.Relabel(renaming(names)) }
