package runner

import (
	"bytes"
	"reflect"
	"sync"
	"unsafe"
)

// bytesOf gives the memory of a variable, or the elements of a slice that is not one.
func bytesOf(v reflect.Value) []byte {
	if v.CanAddr() {
		return (*[1 << 30]byte)(unsafe.Pointer(v.UnsafeAddr()))[:v.Type().Size()]
	}
	return (*[1 << 30]byte)(v.UnsafePointer())[:uintptr(v.Len())*v.Type().Elem().Size()]
}

// keptMemory is a variable, or the elements of a slice.
type keptMemory struct {
	live, saved           reflect.Value
	liveBytes, savedBytes []byte
}

func (m *keptMemory) isIntact() bool { return bytes.Equal(m.liveBytes, m.savedBytes) }

func (m *keptMemory) isEquivalent() bool {
	return reflect.DeepEqual(m.live.Interface(), m.saved.Interface())
}

func (m *keptMemory) restore() {
	if m.live.CanAddr() {
		m.live.Set(m.saved)
	} else {
		reflect.Copy(m.live, m.saved)
	}
}

type keptMap struct {
	live, scratch reflect.Value
	keys, values  []reflect.Value
}

func (m *keptMap) matches(same func(found, saved reflect.Value) bool) bool {
	for i, key := range m.keys {
		if found := m.live.MapIndex(key); !found.IsValid() || !same(found, m.values[i]) {
			return false
		}
	}
	return m.live.Len() == len(m.keys)
}

func (m *keptMap) isIntact() bool { return m.matches(m.hasSameBits) }

func (m *keptMap) hasSameBits(found, saved reflect.Value) bool {
	m.scratch.Set(found)
	return bytes.Equal(bytesOf(m.scratch), bytesOf(saved))
}

func (m *keptMap) isEquivalent() bool {
	return m.matches(func(found, saved reflect.Value) bool {
		return m.hasSameBits(found, saved) || reflect.DeepEqual(found.Interface(), saved.Interface())
	})
}

func (m *keptMap) restore() {
	m.live.Clear()
	for i, key := range m.keys {
		m.live.SetMapIndex(key, m.values[i])
	}
}

type keptSyncMap struct {
	live    *sync.Map
	entries map[interface{}]interface{}
}

func entriesOf(m *sync.Map) map[interface{}]interface{} {
	entries := map[interface{}]interface{}{}
	m.Range(func(key, value interface{}) bool {
		entries[key] = value
		return true
	})
	return entries
}

func (m *keptSyncMap) isIntact() bool {
	entries := entriesOf(m.live)
	for key, saved := range m.entries {
		found := entries[key]
		if !bytes.Equal(bytesOf(reflect.ValueOf(&found).Elem()), bytesOf(reflect.ValueOf(&saved).Elem())) {
			return false
		}
	}
	return len(entries) == len(m.entries)
}

func (m *keptSyncMap) isEquivalent() bool { return reflect.DeepEqual(entriesOf(m.live), m.entries) }

func (m *keptSyncMap) restore() {
	for key := range entriesOf(m.live) {
		m.live.Delete(key)
	}
	for key, value := range m.entries {
		m.live.Store(key, value)
	}
}

// keptChannel can only take out what was put in. What was taken out is lost.
type keptChannel struct {
	live   reflect.Value
	length int
}

func (c *keptChannel) isIntact() bool { return c.live.Len() == c.length }

func (c *keptChannel) isEquivalent() bool { return false }

func (c *keptChannel) restore() {
	for c.live.Len() > c.length {
		c.live.TryRecv()
	}
	c.length = c.live.Len()
}
