package os

import (
	"internal/bytealg"
	"internal/filepathlite"
	"internal/stringslite"
	"io/fs"
	"machine"
	"slices"
	"syscall"
	"time"
)

// Files are kept in memory, in a temporary folder that starts out empty. A path
// that leads anywhere else is not modelled. Permissions are kept and not enforced,
// as for the superuser.
const temporary = "/tmp"

// A node is a file or a folder.
type node struct {
	mode     FileMode
	modified time.Time
	content  string
	entries  []entry // sorted by name
}

type entry struct {
	name string
	*node
}

// tree is all the files. Its lock guards them, and every open file.
var tree = struct {
	machine.Latch
	top       *node // holds the temporary folder
	directory string
	temporary int // names made so far
}{top: &node{mode: ModeDir, entries: []entry{{temporary[1:], &node{mode: ModeDir | ModeSticky | 0o777}}}}}

// refuse ends a path that holds the lock. If that is only an initialiser's, the program goes on.
func refuse(what string) {
	tree.Unlock()
	machine.Unsupported(what)
}

// now is the kernel's clock, which knows no stalls and no bubbles.
func now() time.Time {
	defer machine.Enter(machine.CurrentBubble())
	machine.Enter(nil)
	defer machine.Set(machine.Muted, machine.Set(machine.Muted, true))
	return time.Now()
}

func newNode(mode FileMode) *node {
	const umask = 0o022
	return &node{mode: mode &^ umask, modified: now()}
}

func (n *node) search(name string) (int, bool) {
	return slices.BinarySearchFunc(n.entries, name, func(e entry, name string) int {
		switch {
		case e.name < name:
			return -1
		case e.name > name:
			return 1
		}
		return 0
	})
}

// A place is a name in a folder. Its node is nil if nothing is there.
type place struct {
	folder *node
	entry
	path string
}

func (p place) put(n *node) {
	p.folder.modified = now()
	i, found := p.folder.search(p.name)
	if found {
		p.folder.entries = slices.Delete(p.folder.entries, i, i+1)
	}
	if n != nil {
		p.folder.entries = slices.Insert(p.folder.entries, i, entry{p.name, n})
	}
}

// locate follows a path as far as its last name.
func locate(name string) (p place, err error) {
	if name == "" {
		return p, syscall.ENOENT
	}
	if bytealg.IndexByteString(name, 0) >= 0 {
		return p, syscall.EINVAL
	}
	path := filepathlite.ToSlash(name)
	if path[0] != '/' && tree.directory != "" {
		path = tree.directory + "/" + path
	}
	clean := filepathlite.ToSlash(filepathlite.Clean(path))
	if within := temporary + "/"; len(clean) < len(temporary) || (clean + "/")[:len(within)] != within {
		refuse("the file " + name + ", which is outside the temporary folder,")
	}
	for path[len(path)-1] == '/' {
		path = path[:len(path)-1]
	}
	p, err = follow(path)
	p.path = clean
	if err == nil && endsWithSlash(name) && p.node != nil && !p.mode.IsDir() {
		err = syscall.ENOTDIR
	}
	return p, err
}

func endsWithSlash(name string) bool { return stringslite.HasSuffix(name, "/") }

// follow goes down from the top. Whatever comes before a slash must be a folder.
func follow(path string) (place, error) {
	const longestName = 255
	trail := []place{{entry: entry{node: tree.top}}}
	for rest := path[1:]; ; {
		name, after, more := stringslite.Cut(rest, "/")
		rest = after
		switch p := trail[len(trail)-1]; {
		case p.node == nil:
			return p, syscall.ENOENT
		case !p.mode.IsDir():
			return p, syscall.ENOTDIR
		case len(name) > longestName:
			return p, syscall.ENAMETOOLONG
		case name == "..":
			trail = trail[:max(1, len(trail)-1)]
		case name != "" && name != ".":
			trail = append(trail, p.below(name))
		}
		if !more {
			return trail[len(trail)-1], nil
		}
	}
}

func (p place) below(name string) place {
	next := place{folder: p.node, entry: entry{name: name}}
	if i, found := p.search(name); found {
		next.node = p.entries[i].node
	}
	return next
}

// atPlace does an operation on a name, under the lock.
func atPlace(op, name string, do func(place) error) error {
	tree.Lock()
	defer tree.Unlock()
	p, err := locate(name)
	if err == nil {
		err = do(p)
	}
	if err != nil {
		return &PathError{Op: op, Path: name, Err: err}
	}
	return nil
}

// atNode is atPlace for a name that must exist.
func atNode(op, name string, do func(place) error) error {
	return atPlace(op, name, func(p place) error {
		if p.node == nil {
			return syscall.ENOENT
		}
		return do(p)
	})
}

func TempDir() string {
	if dir := PeekVariable("TMPDIR"); dir != "" {
		return dir
	}
	return temporary
}

func nextRandom() string {
	tree.Lock()
	defer tree.Unlock()
	tree.temporary++
	const scatter = 2654435761 // so that the names are in no order
	return machine.Show(uint32(tree.temporary) * scatter)
}

func Mkdir(name string, perm FileMode) error {
	return atPlace("mkdir", name, func(p place) error {
		if p.node != nil {
			return syscall.EEXIST
		}
		p.put(newNode(ModeDir | perm.Perm()))
		return nil
	})
}

func Remove(name string) error {
	return atNode("remove", name, func(p place) error {
		if endsWithDot(name) {
			return syscall.EINVAL
		}
		if len(p.entries) > 0 {
			return syscall.ENOTEMPTY
		}
		p.put(nil)
		return nil
	})
}

func RemoveAll(name string) error {
	if endsWithDot(name) {
		return &PathError{Op: "RemoveAll", Path: name, Err: syscall.EINVAL}
	}
	err := atNode("unlinkat", name, func(p place) error {
		p.put(nil)
		return nil
	})
	if IsNotExist(err) {
		return nil
	}
	return err
}

// between does an operation on a name that exists and another, under the lock.
func between(op, old, new string, do func(from, to place) error) error {
	err := atNode(op, old, func(from place) error {
		to, err := locate(new)
		if err != nil {
			return err
		}
		return do(from, to)
	})
	if err != nil {
		return &LinkError{op, old, new, err.(*PathError).Err}
	}
	return nil
}

func Rename(old, new string) error {
	return between("rename", old, new, func(from, to place) error {
		switch {
		case to.node != nil && to.mode.IsDir():
			return syscall.EEXIST
		case to.node == from.node:
			return nil
		case to.node != nil && from.mode.IsDir():
			return syscall.ENOTDIR
		case len(to.path) > len(from.path) && to.path[:len(from.path)+1] == from.path+"/":
			return syscall.EINVAL
		}
		from.put(nil)
		to.put(from.node)
		return nil
	})
}

func Link(old, new string) error {
	return between("link", old, new, func(from, to place) error {
		switch {
		case to.node != nil:
			return syscall.EEXIST
		case from.mode.IsDir():
			return syscall.EPERM
		}
		to.put(from.node)
		return nil
	})
}

func (n *node) chmod(mode FileMode) error {
	n.mode = n.mode.Type() | mode&(ModePerm|ModeSticky|ModeSetuid|ModeSetgid)
	return nil
}

func Chmod(name string, mode FileMode) error {
	return atNode("chmod", name, func(p place) error { return p.chmod(mode) })
}

func Chtimes(name string, _, modified time.Time) error {
	return atNode("chtimes", name, func(p place) error {
		if !modified.IsZero() {
			p.modified = modified
		}
		return nil
	})
}

func (n *node) truncate(size int64) error {
	switch {
	case n.mode.IsDir():
		return syscall.EISDIR
	case size < 0:
		return syscall.EINVAL
	case size <= int64(len(n.content)):
		n.content = n.content[:size]
	default:
		n.content += string(make([]byte, size-int64(len(n.content))))
	}
	n.modified = now()
	return nil
}

func Truncate(name string, size int64) error {
	return atNode("truncate", name, func(p place) error { return p.truncate(size) })
}

func Chdir(name string) error {
	return atNode("chdir", name, func(p place) error {
		if !p.mode.IsDir() {
			return syscall.ENOTDIR
		}
		tree.directory = p.path
		return nil
	})
}

func Getwd() (string, error) {
	tree.Lock()
	defer tree.Unlock()
	if tree.directory == "" {
		refuse("the folder in which the program starts")
	}
	return tree.directory, nil
}

// SaveDirectory is for the model of testing. It returns a function that undoes Chdir.
func SaveDirectory() func() {
	tree.Lock()
	defer tree.Unlock()
	directory := tree.directory
	return func() {
		tree.Lock()
		defer tree.Unlock()
		tree.directory = directory
	}
}

type fileStat struct {
	name     string
	size     int64
	mode     FileMode
	modified time.Time
	node     *node
}

func (e entry) stat() *fileStat {
	return &fileStat{e.name, int64(len(e.content)), e.mode, e.modified, e.node}
}

func (s *fileStat) Name() string       { return s.name }
func (s *fileStat) Size() int64        { return s.size }
func (s *fileStat) Mode() FileMode     { return s.mode }
func (s *fileStat) ModTime() time.Time { return s.modified.Round(0) }
func (s *fileStat) IsDir() bool        { return s.mode.IsDir() }

func (s *fileStat) Sys() any {
	machine.Unsupported("the system's own data about a file")
	return nil
}

func sameFile(a, b *fileStat) bool { return a.node == b.node }

func stat(op, name string) (info fs.FileInfo, err error) {
	err = atNode(op, name, func(p place) error {
		info = entry{filepathlite.Base(name), p.node}.stat()
		return nil
	})
	return info, err
}

func Stat(name string) (FileInfo, error)  { return stat("stat", name) }
func Lstat(name string) (FileInfo, error) { return stat("lstat", name) }
