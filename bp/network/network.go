package network

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/plait-go/plait/bp"
	"github.com/plait-go/plait/internal/bprog/bthread"
)

// A Network describes some nodes and what may go wrong between them. In the zero value of
// each field, nothing does but that messages overtake one another.
type Network struct {
	// Nodes are the names. There is a link from each to each other one.
	Nodes []string
	// Channel says how the links behave, but for those in Links.
	Channel Channel
	// Links are those that behave otherwise. A node has one to itself only if it is here.
	Links []Link

	// Crashes and Partitions are how many of each a run may have, or [Unlimited]. Any number of
	// nodes may be down at once. There is one partition at a time, into any two sides.
	Crashes, Partitions int
	// Budget, unless it is 0, is how many [Faults] a run may have in all.
	Budget int

	// Outside makes the network part of the world, as [bp.HeldBack] does: Run leaves it out, and it
	// holds up no timer, effect or environment. Unlike those it does not wait for the program to
	// be idle: a crash or a delivery can still come between any two events of a node.
	// A program that has any of those, or priorities, cannot be checked without it.
	Outside bool
}

// Unlimited is a number of crashes or partitions.
const Unlimited = -1

// A Link carries messages one way.
type Link struct {
	From, To string
	Channel  Channel
}

// A Channel is the way in which a link behaves.
type Channel struct {
	// Ordered delivers messages in the order of sending. A duplicate then follows its original at once.
	Ordered bool
	// Lossy and Duplicating let any message be lost, or be delivered any number of times.
	Lossy, Duplicating bool
	// Bound is how many messages may be on their way; 0 means 8. With one more, a check cannot be
	// Verified: it is Incomplete, unless it finds a violation. Run takes no notice.
	Bound int
	// Blocking makes the bound part of what is modelled: a sender waits while the link is full.
	Blocking bool
	// Shown has the link show an [InFlight] for each message, oldest first if it is Ordered.
	Shown bool
}

const (
	defaultBound = 8
	// maxPartitioned keeps the ways to split the nodes, each of which is an event, to 2,047.
	maxPartitioned = 12
)

// AddTo adds the network's b-threads to p. If the description is wrong, it adds none and
// returns an error that wraps [bp.ErrMisuse].
func (n Network) AddTo(p *bp.Program) error {
	if fault := n.fault(); fault != "" {
		return fmt.Errorf("%w: the network %s", bp.ErrMisuse, fault)
	}
	if n.Outside {
		world := bp.New()
		n.addThreads(world, bp.HeldBack())
		bthread.ProgramOf(p).AddAbrupt(bthread.ProgramOf(world))
	} else {
		n.addThreads(p, nil)
		bthread.ProgramOf(p).Close(holdsOffTheWorld)
	}
	return nil
}

func (n Network) addThreads(p *bp.Program, side bp.Option) {
	nodes := slices.Clone(n.Nodes)
	links := n.allLinks()
	for _, link := range links {
		// Where drops are free, they already lose all that a crash could.
		abandons := n.Crashes != 0 && (!link.Channel.Lossy || n.Budget != 0)
		p.Add(link.From+" -> "+link.To, func(t *bp.Thread) { link.carry(t, abandons) }, side)
	}
	p.Add("network: routes", func(t *bp.Thread) { refuseStrays(t, nodes, links) }, side)
	if n.Crashes != 0 {
		for _, node := range nodes {
			p.Add("network: crashes of "+node, func(t *bp.Thread) { crash(t, node) }, side)
			p.Add("network: silence of "+node, func(t *bp.Thread) { silence(t, node) })
		}
	}
	if n.Partitions != 0 {
		p.Add("network: partitions", func(t *bp.Thread) { partition(t, nodes) }, side)
	}
	if n.Crashes != 0 || n.Partitions != 0 || slices.ContainsFunc(links, Link.isFaulty) {
		allowed := budget{Crashes: n.Crashes, Partitions: n.Partitions, Faults: cmp.Or(n.Budget, Unlimited)}
		p.Add("network: budget", allowed.keep, side)
	}
}

// holdsOffTheWorld is why a network that is not Outside would hide runs, such as each in which
// a timer fires while a message is on its way, or a fault strikes a node that Calm outranks.
const holdsOffTheWorld = "the network is part of the program, and busy while a message or a fault is pending\n" +
	"fix: set Outside in the network.Network"

func (l Link) isFaulty() bool { return l.Channel.Lossy || l.Channel.Duplicating }

func (l Link) isBlocking() bool { return l.Channel.Blocking }

// fault says what is wrong with n, or returns "".
func (n Network) fault() string {
	switch {
	case len(n.Nodes) == 0:
		return "has no Nodes"
	case n.Crashes < Unlimited, n.Partitions < Unlimited, n.Budget < 0, n.Channel.Bound < 0:
		return "has a negative Crashes, Partitions, Budget or Bound"
	case n.Outside && slices.ContainsFunc(n.allLinks(), Link.isBlocking):
		return "is Outside and has a Blocking link, but the world cannot block a sender"
	case n.Partitions != 0 && (len(n.Nodes) < 2 || len(n.Nodes) > maxPartitioned):
		return fmt.Sprintf("has Partitions, which need from 2 to %d nodes", maxPartitioned)
	}
	for i, node := range n.Nodes {
		switch {
		case node == Everyone || slices.Contains(n.Nodes[:i], node):
			return fmt.Sprintf("has a node named %q, which is taken", node)
		case n.Partitions != 0 && strings.Contains(node, ","):
			return fmt.Sprintf("has Partitions, and a comma in the name %q", node)
		}
	}
	for i, link := range n.Links {
		switch {
		case !slices.Contains(n.Nodes, link.From) || !slices.Contains(n.Nodes, link.To):
			return fmt.Sprintf("has a link from %q to %q, which are not both among its Nodes", link.From, link.To)
		case joins(n.Links[:i], link.From, link.To):
			return fmt.Sprintf("has two links from %q to %q", link.From, link.To)
		case link.Channel.Bound < 0:
			return fmt.Sprintf("has a negative Bound from %q to %q", link.From, link.To)
		}
	}
	return ""
}

func (n Network) allLinks() []Link {
	links := slices.Clone(n.Links)
	for _, from := range n.Nodes {
		for _, to := range n.Nodes {
			if from != to && !joins(n.Links, from, to) {
				links = append(links, Link{from, to, n.Channel})
			}
		}
	}
	return links
}

func joins(links []Link, from, to string) bool {
	return slices.ContainsFunc(links, func(l Link) bool { return l.From == from && l.To == to })
}

// refuseStrays sees to it that a message to a misspelt name does not just vanish.
func refuseStrays(t *bp.Thread, nodes []string, links []Link) {
	stray := t.Sync(bp.WaitFor(bp.Where(func(s Send) bool {
		if s.To == Everyone {
			return !slices.Contains(nodes, s.From)
		}
		return !joins(links, s.From, s.To)
	}))).(Send)
	t.MarkBad(fmt.Sprintf("there is no link from %q to %q", stray.From, stray.To))
}
