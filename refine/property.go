package refine

import (
	"fmt"
	"slices"

	"github.com/plait-go/plait/lts"
	"github.com/plait-go/plait/lts/mucalc"
)

// A Property is what a transformation must keep. The zero value is all that an
// observer of every visible action can see.
type Property struct {
	// Formula, if not nil, is all that matters, and every action in its hiding set
	// is hidden. It must pass mucalc's RespectsBranching.
	Formula *mucalc.Formula
	// Hide names actions that do not matter, as lts.LTS.Hide does. With a Formula
	// they must be in its hiding set.
	Hide []string
}

// hiding returns what the property makes of each of the actions. It fails if the
// theorem does not cover the property.
func (p Property) hiding(actions []string) (map[string]string, error) {
	if p.Formula != nil {
		if err := p.Formula.RespectsBranching(); err != nil {
			return nil, err
		}
		actions = slices.Concat(actions, p.Formula.Actions(), p.Hide)
	}
	// A network of lone laws lets lts say what hiding does to a multi-action.
	var named lts.Network
	for _, action := range actions {
		named.Laws = append(named.Laws, lts.Law{Result: action})
	}
	seen := map[string]string{}
	for i, law := range named.Hide(p.Hide...).Laws {
		action := actions[i]
		switch seen[action] = law.Result; {
		case p.Formula == nil:
		case law.Result != action && (!p.Formula.CanHide(action) || !p.Formula.CanHide(law.Result)):
			return nil, fmt.Errorf("%s cannot be hidden: the formula tells it from the internal action", action)
		case p.Formula.CanHide(action):
			seen[action] = lts.Tau
		}
	}
	return seen, nil
}

// hidden returns a network as a property sees it.
func hidden(n *lts.Network, seen map[string]string) *lts.Network {
	return n.Relabel(func(action string) (string, bool) { return seen[action], true })
}

func (s *System) results() (actions []string) {
	for _, law := range slices.Concat(s.Old, s.New) {
		actions = append(actions, law.Result)
	}
	return actions
}
