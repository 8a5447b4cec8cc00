package feature

import (
	"encoding/json"
	"fmt"
	"math/big"
	"slices"
	"strings"
)

// A Model is a feature model: it says which products are valid. The zero value
// allows all. A feature that only guards mention is unconstrained.
type Model struct {
	Constraint *Expr
	// Features declares features whether or not anything mentions them.
	Features []string
	// Auxiliary lists variables of Constraint that are no features. A product is
	// valid if some values of them satisfy it. One that a guard mentions is a
	// feature after all.
	Auxiliary []string
}

// Declaring returns m with more features, so that they outlast the guards that
// mention them. One that was auxiliary no longer is.
func (m Model) Declaring(features []string) Model {
	missing := map[string]bool{}
	for _, name := range features {
		missing[name] = true
	}
	m.Auxiliary = slices.DeleteFunc(slices.Clone(m.Auxiliary), func(name string) bool { return missing[name] })
	for _, name := range slices.Concat(m.Features, Names(m.Constraint)) {
		delete(missing, name)
	}
	m.Features = slices.Concat(m.Features, slices.DeleteFunc(slices.Clone(features), func(name string) bool { return !missing[name] }))
	return m
}

// A Product is the features that are selected. All others are not.
type Product []string

// Has reports whether the product has a feature.
func (p Product) Has(feature string) bool { return slices.Contains(p, feature) }

// String returns "{a, b}". Past 40 features it says only how many more there are.
func (p Product) String() string {
	const shown = 40
	if len(p) > shown {
		p = append(p[:shown:shown], fmt.Sprintf("and %d more", len(p)-shown))
	}
	return "{" + strings.Join(p, ", ") + "}"
}

// Products describes a set of valid products.
type Products struct {
	// Expr holds in just these among the valid products or, if Partial, in some of
	// them and no others: the set has no short expression.
	Expr    *Expr
	Partial bool
	// Count is their number, or nil if counting would cost too much.
	Count *big.Int
	// Example is one of them. It is nil if there are none.
	Example Product
}

// Empty reports whether there is no product in the set.
func (p Products) Empty() bool { return p.Example == nil }

// String returns a phrase such as "3 products: tea and not soda".
func (p Products) String() string {
	number := "the products"
	switch {
	case p.Empty():
		return "no product"
	case p.Count == nil && p.Expr.IsTrue():
		return "all products"
	case p.Count == nil:
	case p.Count.Cmp(big.NewInt(1)) == 0:
		number = "1 product"
	default:
		number = p.Count.String() + " products"
	}
	switch {
	case p.Partial:
		return fmt.Sprintf("%s, among them: %s", number, p.Expr)
	case p.Expr.IsTrue() && number == "1 product":
		return "the only product"
	case p.Expr.IsTrue():
		return "all " + number
	}
	return fmt.Sprintf("%s: %s", number, p.Expr)
}

// MarshalJSON gives "expression", and those of "partial", "count" (a decimal
// string) and "example" that apply.
func (p Products) MarshalJSON() ([]byte, error) {
	count := ""
	if p.Count != nil {
		count = p.Count.String()
	}
	return json.Marshal(struct {
		Expression string  `json:"expression"`
		Partial    bool    `json:"partial,omitempty"`
		Count      string  `json:"count,omitempty"`
		Example    Product `json:"example,omitzero"`
	}{p.Expr.String(), p.Partial, count, p.Example})
}
