//go:build !amd64

package flat

func squeezeWords(out, data []byte) int { return squeezePortably(out, data) }
