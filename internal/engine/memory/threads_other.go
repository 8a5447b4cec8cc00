//go:build !linux

package memory

func addressesAreLimited() bool { return false }
