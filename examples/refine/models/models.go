// Package models holds the rule systems and networks of the refinement examples and
// benchmarks. The files beside it also suit the plait command.
package models

import (
	"embed"
	"fmt"
	"strings"

	"github.com/plait-go/plait/lts"
	"github.com/plait-go/plait/lts/mucalc"
	"github.com/plait-go/plait/refine"
)

//go:embed *.rules
var files embed.FS

// Rules returns the system in the file NAME.rules. It panics if there is none.
func Rules(name string) *refine.System {
	file, err := files.Open(name + ".rules")
	if err != nil {
		panic(err)
	}
	defer file.Close()
	s, err := refine.Read(file, name+".rules", refine.ReadOptions{})
	if err != nil {
		panic(err)
	}
	return s
}

// A Model is a network and a formula that holds in it.
type Model struct {
	Network *lts.Network
	Formula *mucalc.Formula
}

// A drawing is a network whose laws name their parties as "process.action".
type drawing struct {
	lts.Network
	number map[string]int
}

// ring adds a process that does the actions in turn, for ever, from the given state on.
func (d *drawing) ring(name string, from int, actions ...string) {
	var b lts.Builder
	for i, action := range actions[:len(actions)-1] {
		b.Add(i, action, i+1)
	}
	b.Add(len(actions)-1, actions[len(actions)-1], from)
	if d.number == nil {
		d.number = map[string]int{}
	}
	d.number[name], d.Processes = len(d.Processes), append(d.Processes, lts.Process{Name: name, LTS: b.Build()})
}

func (d *drawing) law(result string, parties ...string) {
	law := lts.Law{Result: result}
	for _, party := range parties {
		name, action, _ := strings.Cut(party, ".")
		law.Parties = append(law.Parties, lts.Party{Process: d.number[name], Action: action})
	}
	d.Laws = append(d.Laws, law)
}

// Counters is two objects that each count and then meet, for renaming.rules.
func Counters() Model {
	var d drawing
	d.ring("a", 0, "incM", "sendS")
	d.ring("b", 0, "incN", "recS")
	d.law("incM", "a.incM")
	d.law("incN", "b.incN")
	d.law("comS", "a.sendS", "b.recS")
	return Model{&d.Network, mucalc.MustParse("[true*]<true>true")}
}

// Pairs is n producers, each with its consumer, for handshake.rules.
func Pairs(n int) Model {
	var d drawing
	for i := range n {
		producer, consumer := fmt.Sprint("producer", i), fmt.Sprint("consumer", i)
		d.ring(producer, 0, "make", "send")
		d.ring(consumer, 0, "recv", "use")
		d.law(fmt.Sprintf("make(%d)", i), producer+".make")
		d.law("com", producer+".send", consumer+".recv")
		d.law(fmt.Sprintf("use(%d)", i), consumer+".use")
	}
	return Model{&d.Network, mucalc.MustParse("[true*.make(0)]<true*.use(0)>true")}
}

// Broadcasts is n speakers, each with two listeners, for broadcast.rules. Nobody acts
// on the news before there has been a broadcast.
func Broadcasts(n int) Model {
	var d drawing
	for i := range n {
		speaker, first, second := fmt.Sprint("speaker", i), fmt.Sprint("first", i), fmt.Sprint("second", i)
		d.ring(speaker, 0, "think", "say")
		d.ring(first, 1, "wake", "hear1", "act")
		d.ring(second, 0, "hear2", "act")
		d.law("think", speaker+".think")
		d.law("wake", first+".wake")
		d.law("broadcast", speaker+".say", first+".hear1", second+".hear2")
		d.law("act", first+".act")
		d.law("act", second+".act")
	}
	return Model{&d.Network, mucalc.MustParse("[(!broadcast)*.act]false && [true*]<true*.broadcast>true")}
}
