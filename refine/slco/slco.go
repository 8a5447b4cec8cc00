// Package slco connects the processes of a network by the three kinds of channel
// of SLCO, the Simple Language of Communicating Objects: synchronous, asynchronous
// and lossless, and asynchronous and lossy. A two-way channel is two of these.
package slco

import (
	"fmt"
	"slices"

	"github.com/plait-go/plait/lts"
)

// A Channel carries signals from one process to another. A signal with arguments is
// one signal for each value, such as "Q(0)" and "Q(1)".
type Channel struct {
	Name     string
	From, To int // processes, by their index in the network
	Signals  []string
	// Capacity is how many signals an asynchronous channel holds; 0 means 1.
	Capacity int
}

// MaxStates is the size of the largest buffer that a channel may need.
const MaxStates = 1 << 20

// Send is the action by which the sender sends a signal: "send_NAME(signal)".
func (c Channel) Send(signal string) string { return c.action("send", signal) }

// Receive is the action by which the receiver takes a signal: "receive_NAME(signal)".
func (c Channel) Receive(signal string) string { return c.action("receive", signal) }

// Com is what the network does when a signal passes a synchronous channel: "com_NAME(signal)".
func (c Channel) Com(signal string) string { return c.action("com", signal) }

func (c Channel) action(verb, signal string) string { return verb + "_" + c.Name + "(" + signal + ")" }

// Synchronous adds the laws by which Send and Receive happen together, as Com.
func Synchronous(n *lts.Network, c Channel) error {
	if err := c.validate(n); err != nil {
		return err
	}
	if c.From == c.To {
		return fmt.Errorf("channel %s is synchronous, so it needs two processes", c.Name)
	}
	for _, signal := range c.Signals {
		parties := []lts.Party{{Process: c.From, Action: c.Send(signal)}, {Process: c.To, Action: c.Receive(signal)}}
		n.Laws = append(n.Laws, lts.Law{Parties: parties, Result: c.Com(signal)})
	}
	return nil
}

// Lossless adds a first-in first-out buffer, named as the channel is, and its laws.
// The network's actions are Send and Receive. A full buffer blocks the sender.
func Lossless(n *lts.Network, c Channel) error { return c.addBuffer(n, false) }

// Lossy is Lossless with a buffer that may drop its oldest signal, by an internal step.
func Lossy(n *lts.Network, c Channel) error { return c.addBuffer(n, true) }

func (c Channel) validate(n *lts.Network) error {
	switch {
	case min(c.From, c.To) < 0 || max(c.From, c.To) >= len(n.Processes):
		return fmt.Errorf("channel %s joins processes %d and %d, but there are %d", c.Name, c.From, c.To, len(n.Processes))
	case len(c.Signals) == 0:
		return fmt.Errorf("channel %s has no signal", c.Name)
	case len(slices.Compact(slices.Sorted(slices.Values(c.Signals)))) < len(c.Signals):
		return fmt.Errorf("channel %s lists a signal twice", c.Name)
	case c.Capacity < 0:
		return fmt.Errorf("channel %s has a negative capacity", c.Name)
	}
	return nil
}

func (c Channel) addBuffer(n *lts.Network, lossy bool) error {
	if err := c.validate(n); err != nil {
		return err
	}
	for states, length := 1, 0; length < max(1, c.Capacity); length++ {
		if states = states*len(c.Signals) + 1; states > MaxStates {
			return fmt.Errorf("the buffer of channel %s would have more than %d states", c.Name, MaxStates)
		}
	}
	own := len(n.Processes)
	n.Processes = append(n.Processes, lts.Process{Name: c.Name, LTS: c.buffer(lossy)})
	meet := func(process int, action string) lts.Law {
		return lts.Law{Parties: []lts.Party{{Process: process, Action: action}, {Process: own, Action: action}}, Result: action}
	}
	for _, signal := range c.Signals {
		n.Laws = append(n.Laws, meet(c.From, c.Send(signal)), meet(c.To, c.Receive(signal)))
	}
	return nil
}

// buffer numbers the contents as a tree does its nodes: with k signals, putting signal
// i after the contents s gives k*s+i+1.
func (c Channel) buffer(lossy bool) *lts.LTS {
	type contents struct{ length, oldest, rest int }
	var b lts.Builder
	k, states := len(c.Signals), []contents{{}}
	for s := 0; s < len(states); s++ {
		held := states[s]
		if held.length > 0 {
			b.Add(s, c.Receive(c.Signals[held.oldest]), held.rest)
			if lossy {
				b.Add(s, lts.Tau, held.rest)
			}
		}
		if held.length == max(1, c.Capacity) {
			continue
		}
		for i, signal := range c.Signals {
			longer := contents{held.length + 1, held.oldest, k*held.rest + i + 1}
			if held.length == 0 {
				longer = contents{1, i, 0}
			}
			b.Add(s, c.Send(signal), len(states))
			states = append(states, longer)
		}
	}
	return b.Build()
}
