//go:build !linux

package process

import "os"

func peak(*os.ProcessState) int64 { return 0 }
