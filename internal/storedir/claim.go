package storedir

import "os"

// Claim locks a file of its own, which release removes. Unlike the lock on a directory,
// that holds between the machines that share an NFS mount.
func Claim(path string) (release func(), err error) {
	for {
		f, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o666)
		if err != nil {
			return nil, err
		}
		ours, err := f.Stat()
		if err != nil {
			_ = f.Close() // err is the first
			return nil, err
		}
		held, err := lock(f)
		if err != nil {
			return nil, err
		}
		if named, err := os.Stat(path); err == nil && os.SameFile(ours, named) {
			// A file that is left, as on Windows, is in nobody's way.
			return func() { _, _ = os.Remove(path), held.Close() }, nil
		}
		_ = held.Close() // its last holder has just removed it
	}
}
