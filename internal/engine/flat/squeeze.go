package flat

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// Squeeze appends a shorter form of data, if most of its bytes are zero, as those of
// Go's values are. That is its length and then, for each eight bytes, a mask of those that
// are not zero, and those.
func Squeeze(out, data []byte) []byte {
	out = binary.AppendUvarint(out, uint64(len(data)))
	n := len(out)
	out = slices.Grow(out, (len(data)/8+1)*9)
	out = out[:cap(out)]
	n += squeezeWords(out[n:], data)
	if rest := data[len(data)&^7:]; len(rest) > 0 {
		var last uint64
		for i, b := range rest {
			last |= uint64(b) << (8 * i)
		}
		n += squeezeWord((*[9]byte)(out[n:]), last)
	}
	return out[:n]
}

// squeezePortably squeezes the whole words of data into out, which has nine bytes for each, and
// returns how much of that it has taken.
func squeezePortably(out, data []byte) (n int) {
	for ; len(data) >= 8; data = data[8:] {
		n += squeezeWord((*[9]byte)(out[n:]), binary.LittleEndian.Uint64(data))
	}
	return n
}

// squeezeWord returns how much it has written. It branches only where all of word is zero,
// which tends to be so at the same places in every value of a type.
func squeezeWord(out *[9]byte, word uint64) int {
	if word == 0 {
		out[0] = 0
		return 1
	}
	const low, high = 0x7f7f7f7f7f7f7f7f, 0x8080808080808080
	nonzero := ((word&low + low) | word) & high >> 7
	out[0] = byte(nonzero * 0x0102040810204080 >> 56)
	// Byte i of before counts the bytes below i that are not zero.
	before := nonzero * 0x0101010101010100
	rest := (*[8]byte)(out[1:])
	rest[0] = byte(word)
	rest[before>>8%8] = byte(word >> 8)
	rest[before>>16%8] = byte(word >> 16)
	rest[before>>24%8] = byte(word >> 24)
	rest[before>>32%8] = byte(word >> 32)
	rest[before>>40%8] = byte(word >> 40)
	rest[before>>48%8] = byte(word >> 48)
	rest[before>>56%8] = byte(word >> 56)
	return 1 + int(before>>56+nonzero>>56)
}

// Unsqueeze appends what Squeeze was given.
func Unsqueeze(out, squeezed []byte) []byte {
	size, n := binary.Uvarint(squeezed)
	start := len(out)
	out = append(out, make([]byte, size)...)
	for word := start; word < len(out); word += 8 {
		mask := squeezed[n]
		n++
		for ; mask != 0; mask &= mask - 1 {
			out[word+bits.TrailingZeros8(mask)] = squeezed[n]
			n++
		}
	}
	return out
}
