package os

import (
	"internal/filepathlite"
	"io"
	"io/fs"
	"machine"
	"slices"
	"sync"
	"syscall"
	"time"
)

// A file is open on a node, on one end of a pipe, or on the console.
type file struct {
	name       string
	appendMode bool
	console    uintptr // 1 or 2
	pipe       *pipe
	node       *node

	readable, writable, closed bool
	offset                     int64
	listed                     string // the last name that readdir gave
}

var (
	Stdout = &File{&file{name: "/dev/stdout", console: 1}}
	Stderr = &File{&file{name: "/dev/stderr", console: 2}}

	ErrNoDeadline       error = timeoutError{"file type does not support deadline", false}
	ErrDeadlineExceeded error = timeoutError{"i/o timeout", true}
)

type timeoutError struct {
	text    string
	timeout bool
}

func (e timeoutError) Error() string   { return e.text }
func (e timeoutError) Timeout() bool   { return e.timeout }
func (e timeoutError) Temporary() bool { return e.timeout }

// Unread is for other models. It reports whether nobody reads what is written to w.
func Unread(w io.Writer) bool {
	f, ok := w.(*File)
	return ok && f != nil && f.console != 0 && !machine.Audible() || w == io.Discard
}

func OpenFile(name string, flag int, perm FileMode) (*File, error) {
	access := flag & (O_RDONLY | O_WRONLY | O_RDWR)
	f := &file{name: name, appendMode: flag&O_APPEND != 0, readable: access != O_WRONLY, writable: access != O_RDONLY}
	if name == DevNull {
		f.node = newNode(ModeDevice | ModeCharDevice | 0o666)
		return &File{f}, nil
	}
	err := atPlace("open", name, func(p place) error {
		f.node = p.node
		switch {
		case p.node == nil && flag&O_CREATE == 0:
			return syscall.ENOENT
		case p.node == nil && endsWithSlash(name):
			return syscall.EISDIR
		case p.node == nil:
			f.node = newNode(perm.Perm())
			p.put(f.node)
		case flag&O_CREATE != 0 && flag&O_EXCL != 0:
			return syscall.EEXIST
		case p.mode.IsDir() && (f.writable || flag&O_CREATE != 0):
			return syscall.EISDIR
		case flag&O_TRUNC != 0:
			return p.truncate(0)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return &File{f}, nil
}

func openDir(name string) (*File, error) {
	f, err := Open(name)
	if err == nil && !f.node.mode.IsDir() {
		return nil, &PathError{Op: "open", Path: name, Err: syscall.ENOTDIR}
	}
	return f, err
}

// ioSync orders every write before every later read, of whatever file, as in package syscall.
var ioSync int

// locked does an operation on a file that is open. Those on one File are ordered,
// for each takes the lock of its descriptor.
func (f *File) locked(do func() error) error {
	tree.Lock()
	defer tree.Unlock()
	f.synchronise()
	defer f.synchronise()
	if f.closed {
		return ErrClosed
	}
	return do()
}

func (f *File) synchronise() {
	machine.Inherit(&f.closed)
	machine.Publish(&f.closed)
}

// reading is locked for an operation that fills b.
func (f *File) reading(b []byte, read func() (string, error)) (int, error) {
	var text string
	err := f.locked(func() (err error) {
		if text, err = read(); len(b) > 0 && (err == nil || err == io.EOF) {
			machine.Inherit(&ioSync)
		}
		return err
	})
	return copy(b, text), err
}

// writing is locked for an operation that takes the bytes of b.
func (f *File) writing(b []byte, write func(string) (int, error)) (n int, err error) {
	text := string(b)
	err = f.locked(func() (err error) {
		machine.Publish(&ioSync)
		n, err = write(text)
		return err
	})
	return n, err
}

// onNode is locked for the operations that only a node has.
func (f *File) onNode(op string, do func() error) error {
	if f == nil {
		return ErrInvalid
	}
	if f.node == nil {
		machine.Unsupported(op + " of a pipe or of the console")
	}
	return f.wrapErr(op, f.locked(do))
}

func (f *File) wrapErr(op string, err error) error {
	if err == nil || err == io.EOF {
		return err
	}
	return &PathError{Op: op, Path: f.name, Err: err}
}

func epipecheck(*File, error) {}

func (f *File) Fd() uintptr {
	if f.console == 0 {
		machine.Unsupported("the descriptor of a file")
	}
	return f.console
}

func (f *File) Close() error {
	if f == nil {
		return ErrInvalid
	}
	return f.wrapErr("close", f.locked(func() error {
		f.closed = true
		if f.pipe != nil {
			f.pipe.halfClosed = true
			f.pipe.changed.Broadcast()
		}
		return nil
	}))
}

func (f *File) read(b []byte) (int, error) {
	return f.reading(b, func() (string, error) {
		if f.pipe != nil && f.readable {
			return f.readPipe(len(b))
		}
		text, err := f.readNode(len(b), f.offset)
		f.offset += int64(len(text))
		return text, err
	})
}

func (f *File) pread(b []byte, offset int64) (int, error) {
	return f.reading(b, func() (string, error) { return f.readNode(len(b), offset) })
}

func (f *File) readNode(most int, offset int64) (string, error) {
	switch {
	case !f.readable:
		return "", syscall.EBADF
	case f.node == nil:
		return "", syscall.ESPIPE
	case most == 0:
		return "", nil
	case f.node.mode.IsDir():
		return "", syscall.EISDIR
	case offset >= int64(len(f.node.content)):
		return "", io.EOF
	}
	rest := f.node.content[offset:]
	return rest[:min(most, len(rest))], nil
}

func (f *File) write(b []byte) (int, error) {
	if f.console != 0 {
		machine.Print(string(b))
		return len(b), nil
	}
	return f.writing(b, func(text string) (int, error) {
		if f.pipe != nil && f.writable {
			return f.writePipe(text)
		}
		if f.appendMode {
			f.offset = int64(len(f.node.content))
		}
		n, err := f.writeNode(text, f.offset)
		f.offset += int64(n)
		return n, err
	})
}

func (f *File) pwrite(b []byte, offset int64) (int, error) {
	return f.writing(b, func(text string) (int, error) { return f.writeNode(text, offset) })
}

func (f *File) writeNode(text string, offset int64) (int, error) {
	switch {
	case !f.writable:
		return 0, syscall.EBADF
	case f.node == nil:
		return 0, syscall.ESPIPE
	case text == "" || f.node.mode&ModeDevice != 0:
		return len(text), nil
	}
	n := f.node
	end := offset + int64(len(text))
	n.truncate(max(offset, int64(len(n.content))))
	n.content = n.content[:offset] + text + n.content[min(end, int64(len(n.content))):]
	return len(text), nil
}

// With no kernel to copy for them, ReadFrom and WriteTo do so themselves.
func (f *File) readFrom(io.Reader) (int64, bool, error) { return 0, false, nil }
func (f *File) writeTo(io.Writer) (int64, bool, error)  { return 0, false, nil }

func (f *File) Seek(offset int64, whence int) (position int64, err error) {
	err = f.onNode("seek", func() error {
		switch whence {
		case io.SeekCurrent:
			offset += f.offset
		case io.SeekEnd:
			offset += int64(len(f.node.content))
		}
		if offset < 0 || whence < io.SeekStart || whence > io.SeekEnd {
			return syscall.EINVAL
		}
		f.offset = offset
		f.listed = ""
		position = offset
		return nil
	})
	return position, err
}

func (f *File) Stat() (info FileInfo, err error) {
	err = f.onNode("stat", func() error {
		info = entry{filepathlite.Base(f.name), f.node}.stat()
		return nil
	})
	return info, err
}

func (f *File) Sync() error {
	if f != nil && f.console != 0 {
		return nil
	}
	return f.onNode("sync", func() error { return nil })
}

func (f *File) Chmod(mode FileMode) error {
	return f.onNode("chmod", func() error { return f.node.chmod(mode) })
}

func (f *File) Truncate(size int64) error {
	return f.onNode("truncate", func() error {
		if !f.writable {
			return syscall.EINVAL
		}
		return f.node.truncate(size)
	})
}

func (f *File) SetDeadline(time.Time) error      { return f.noDeadline() }
func (f *File) SetReadDeadline(time.Time) error  { return f.noDeadline() }
func (f *File) SetWriteDeadline(time.Time) error { return f.noDeadline() }

func (f *File) noDeadline() error {
	if err := f.onNode("a deadline", func() error { return nil }); err != nil {
		return err
	}
	return ErrNoDeadline
}

func (f *File) readdir(n int, _ readdirMode) (names []string, entries []DirEntry, infos []FileInfo, err error) {
	err = f.onNode("readdirent", func() error {
		if !f.node.mode.IsDir() {
			return syscall.ENOTDIR
		}
		for _, e := range f.node.entries {
			if e.name > f.listed && (n <= 0 || len(names) < n) {
				f.listed = e.name
				names = append(names, e.name)
				entries = append(entries, fs.FileInfoToDirEntry(e.stat()))
				infos = append(infos, e.stat())
			}
		}
		if n > 0 && len(names) == 0 {
			return io.EOF
		}
		if len(names) > 1 && machine.Choose(2) == 1 { // no order is promised
			slices.Reverse(names)
			slices.Reverse(entries)
			slices.Reverse(infos)
		}
		return nil
	})
	return names, entries, infos, err
}

// A pipe holds as much as one of Linux does.
type pipe struct {
	content    string
	halfClosed bool
	changed    sync.Cond
}

const pipeCapacity = 1 << 16

func Pipe() (r, w *File, err error) {
	p := &pipe{changed: sync.Cond{L: &tree}}
	return &File{&file{name: "|0", pipe: p, readable: true}}, &File{&file{name: "|1", pipe: p, writable: true}}, nil
}

func (f *File) readPipe(most int) (string, error) {
	p := f.pipe
	for most > 0 && p.content == "" && !p.halfClosed {
		p.changed.Wait()
	}
	switch {
	case f.closed:
		return "", ErrClosed
	case most > 0 && p.content == "":
		return "", io.EOF
	}
	text := p.content[:min(most, len(p.content))]
	p.content = p.content[len(text):]
	p.changed.Broadcast()
	return text, nil
}

func (f *File) writePipe(text string) (written int, err error) {
	p := f.pipe
	for written < len(text) {
		switch room := pipeCapacity - len(p.content); {
		case f.closed:
			return written, ErrClosed
		case p.halfClosed:
			return written, syscall.EPIPE
		case room == 0:
			p.changed.Wait()
		default:
			part := text[written:min(len(text), written+room)]
			p.content += part
			written += len(part)
			p.changed.Broadcast()
		}
	}
	return written, nil
}
