// Package lts holds labelled transition systems and networks of them.
//
//   - An [LTS] comes from a [Builder] or from [ReadAUT].
//   - [LTS.Hide], [LTS.Cut] and [LTS.Rename] change its actions.
//   - A [Network] is process LTSs with the laws by which they synchronise.
package lts
