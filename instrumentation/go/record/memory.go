//go:build go1.21

package record

import "unsafe"

// The host's memory is read only here, since other goroutines may be writing it. These functions are hidden from
// the race detector, and are never inlined, so that reading twice does read twice.

const wordSize = unsafe.Sizeof(uintptr(0))

// firstAddress is the least that the runtime lets a pointer be.
const firstAddress = 4096

//go:norace
//go:nocheckptr
//go:noinline
func loadWord(at unsafe.Pointer) uintptr { return *(*uintptr)(at) }

//go:norace
//go:nocheckptr
//go:noinline
func loadPointer(at unsafe.Pointer) unsafe.Pointer {
	if loadWord(at) < firstAddress {
		return nil
	}
	return *(*unsafe.Pointer)(at)
}

//go:norace
//go:nocheckptr
//go:noinline
func loadBits(at unsafe.Pointer, size uintptr) uint64 {
	switch size {
	case 1:
		return uint64(*(*uint8)(at))
	case 2:
		return uint64(*(*uint16)(at))
	case 4:
		return uint64(*(*uint32)(at))
	}
	return *(*uint64)(at)
}

//go:norace
//go:nocheckptr
//go:noinline
func loadBytes(at unsafe.Pointer, length int) string {
	bytes := make([]byte, length)
	for i := range bytes {
		bytes[i] = *(*byte)(unsafe.Add(at, i))
	}
	return unsafe.String(unsafe.SliceData(bytes), length)
}

// A wide value is a string, slice, interface or time, which a writer stores a word at a time.
type wide struct {
	words [5]uintptr
	// pointer is the one among them that keeps the rest alive.
	pointer unsafe.Pointer
}

// loadWide fails if the value may be half written: if it changes, or if one of the locks is held. A writer
// that is stopped half way holds its lock, and one that came and went has changed the value.
func loadWide(at unsafe.Pointer, size, pointerOffset uintptr, locks []unsafe.Pointer) (value wide, ok bool) {
	for attempt := 0; attempt < 4 && !ok; attempt++ {
		for i := uintptr(0); i < size/wordSize; i++ {
			value.words[i] = loadWord(unsafe.Add(at, i*wordSize))
		}
		value.pointer = loadPointer(unsafe.Add(at, pointerOffset))
		ok = uintptr(value.pointer) == value.words[pointerOffset/wordSize] && !anyHeld(locks)
		for i := uintptr(0); i < size/wordSize; i++ {
			ok = ok && value.words[i] == loadWord(unsafe.Add(at, i*wordSize))
		}
	}
	return value, ok
}

// anyHeld looks at the lowest bit of each lock, which is set while a writer holds a Mutex or an RWMutex.
func anyHeld(locks []unsafe.Pointer) bool {
	for _, lock := range locks {
		if loadBits(lock, 4)&1 != 0 {
			return true
		}
	}
	return false
}
