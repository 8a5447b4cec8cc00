package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/plait-go/plait/lts"
)

func newLTSInfoCommand() *cobra.Command {
	var in ltsFlags
	cmd := &cobra.Command{
		Use:     "info F.aut",
		Short:   "Count an LTS's states, transitions, actions and deadlocks",
		Example: "  plait lts info abp.aut\n  plait lts info --json --internal i --hide c2,c3 abp.aut",
		Args:    exactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			info, err := describeLTS(cmd, &in, args[0])
			if err != nil {
				return err
			}
			return report(cmd, info, info.String())
		},
	}
	in.register(cmd)
	return cmd
}

// An ltsInfo has the file's own size, and other figures of its reachable part.
type ltsInfo struct {
	ltsSize
	Initial   int      `json:"initial"`
	Reachable ltsSize  `json:"reachable"`
	Actions   []string `json:"actions"` // the visible ones
	Deadlocks int      `json:"deadlocks"`
	// These two are left out if they depend on what i is.
	Internal  *int  `json:"internal_transitions,omitempty"`
	Divergent *bool `json:"divergent,omitempty"`
}

func describeLTS(cmd *cobra.Command, in *ltsFlags, path string) (info ltsInfo, err error) {
	var l *lts.LTS
	ambiguous := false
	if isNetwork(path) {
		if l, err = in.load(cmd, path, true); err != nil {
			return info, err
		}
		info.ltsSize = sizeOfLTS(l)
	} else {
		var header lts.Header
		l, err = readInput(cmd, path, func(r io.Reader, name string) (l *lts.LTS, err error) {
			l, header, err = lts.ReadAUTWithHeader(r, name)
			return l, err
		})
		if err != nil {
			return info, err
		}
		info.ltsSize, info.Initial = ltsSize{int(header.States), int(header.Transitions)}, int(header.Initial)
		ambiguous = in.ambiguous(l)
		in.warnUnmatched(cmd, l.Actions)
		l = in.conceal(in.applyInternal(l))
	}
	if info.measure(l.Reachable()); ambiguous {
		info.Internal, info.Divergent = nil, nil
	}
	return info, nil
}

func (info *ltsInfo) measure(l *lts.LTS) {
	info.Reachable, info.Actions = sizeOfLTS(l), []string{}
	counts := make([]int, len(l.Actions))
	for _, action := range l.Action {
		if counts[action]++; counts[action] == 1 && action != lts.Internal {
			info.Actions = append(info.Actions, l.Actions[action])
		}
	}
	slices.Sort(info.Actions)
	for s := range l.NumStates() {
		if l.First[s] == l.First[s+1] {
			info.Deadlocks++
		}
	}
	info.Internal, info.Divergent = &counts[lts.Internal], new(!l.DivergenceFree().Holds)
}

func (info ltsInfo) String() string {
	var text strings.Builder
	row := func(name string, value any) { fmt.Fprintf(&text, "%-22s%v\n", name+":", value) }
	row("states", info.States)
	row("transitions", info.Transitions)
	row("initial state", info.Initial)
	if info.Reachable != info.ltsSize {
		row("reachable, distinct", info.Reachable)
	}
	row("visible actions", fmt.Sprint(len(info.Actions), someNames(info.Actions)))
	row("deadlock states", info.Deadlocks)
	if info.Internal == nil {
		row("internal transitions", "unknown: there is i and no tau; say --internal i or --internal tau")
	} else {
		row("internal transitions", *info.Internal)
		row("divergent", map[bool]string{true: "yes", false: "no"}[*info.Divergent])
	}
	return text.String()
}

// someNames lists the first few names that --hide could be given.
func someNames(actions []string) string {
	const shown = 12
	var names []string
	for _, action := range actions {
		for _, part := range lts.Parts(action) {
			names = append(names, fmt.Sprintf("%.40q", lts.Name(part)))
		}
	}
	slices.Sort(names)
	if names = slices.Compact(names); len(names) == 0 {
		return ""
	}
	if len(names) > shown {
		names = append(names[:shown], "...")
	}
	return ", named " + strings.Join(names, ", ")
}
