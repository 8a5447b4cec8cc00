// Package label compares the actions that users type in formulas with those of an LTS.
package label

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/plait-go/plait/lts"
)

// Canonical returns the same text for actions that differ only in blanks around
// punctuation, in the order of a multi-action's parts, or in how accents are encoded.
func Canonical(action string) string {
	parts := lts.Parts(norm.NFC.String(action))
	for i, part := range parts {
		parts[i] = squeezed(part)
	}
	slices.Sort(parts)
	return strings.Join(parts, "|")
}

func squeezed(text string) string {
	var out strings.Builder
	var last rune
	blank, quoted := false, false
	for _, r := range text {
		if unicode.IsSpace(r) && !quoted {
			blank = true
			continue
		}
		if blank && !isPunctuation(last) && !isPunctuation(r) {
			out.WriteByte(' ')
		}
		out.WriteRune(r)
		last, blank, quoted = r, false, quoted != (r == '"')
	}
	return out.String()
}

func isPunctuation(r rune) bool { return strings.ContainsRune("()[]{},:!?", r) }
