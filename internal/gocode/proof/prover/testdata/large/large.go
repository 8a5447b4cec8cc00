// Package large has a b-thread whose calls, once inlined, are millions.
package large

import "github.com/plait-go/plait/bp"

func level0(t *bp.Thread)  { t.Sync(bp.Request("tick")) }
func level1(t *bp.Thread)  { level0(t); level0(t); level0(t); level0(t) }
func level2(t *bp.Thread)  { level1(t); level1(t); level1(t); level1(t) }
func level3(t *bp.Thread)  { level2(t); level2(t); level2(t); level2(t) }
func level4(t *bp.Thread)  { level3(t); level3(t); level3(t); level3(t) }
func level5(t *bp.Thread)  { level4(t); level4(t); level4(t); level4(t) }
func level6(t *bp.Thread)  { level5(t); level5(t); level5(t); level5(t) }
func level7(t *bp.Thread)  { level6(t); level6(t); level6(t); level6(t) }
func level8(t *bp.Thread)  { level7(t); level7(t); level7(t); level7(t) }
func level9(t *bp.Thread)  { level8(t); level8(t); level8(t); level8(t) }
func level10(t *bp.Thread) { level9(t); level9(t); level9(t); level9(t) }
func level11(t *bp.Thread) { level10(t); level10(t); level10(t); level10(t) }
func level12(t *bp.Thread) { level11(t); level11(t); level11(t); level11(t) }

func program(p *bp.Program) {
	p.Add("large", level12)
	p.Add("small", level1)
}
