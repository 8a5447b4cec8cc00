package flat

import "golang.org/x/sys/cpu"

// squeezeWords is squeezePortably. With SSSE3 it gathers a word's bytes in one instruction.
func squeezeWords(out, data []byte) int {
	if cpu.X86.HasSSSE3 && cpu.X86.HasPOPCNT {
		return squeezeSSSE3(out, data, &gathers)
	}
	return squeezePortably(out, data)
}

//go:noescape
func squeezeSSSE3(out, data []byte, gathers *[256][8]byte) int

// gathers lists the bits that are set in each mask.
var gathers = func() (lists [256][8]byte) {
	for mask := range lists {
		list := lists[mask][:0]
		for bit := range byte(8) {
			if mask>>bit&1 == 1 {
				list = append(list, bit) //nolint:staticcheck // it fills the array
			}
		}
	}
	return lists
}()
