package runner

import (
	"database/sql"
	"database/sql/driver"
	"reflect"
	"runtime"
	"strings"
	"sync"
	"time"

	"pathsmith/instrumentation/probe"
)

// The questions that a script answers besides its shapes', as crates/ir/src/database.rs names them.
const (
	askExec     = "execStatement(#)"
	askBegin    = "beginTransaction(#)"
	askCommit   = "commitTransaction(#)"
	askRollback = "rollbackTransaction(#)"
	askPrepare  = "prepareStatement(#)"
	askPing     = "pingServer(#)"
	askClose    = "closeConnection(#)"
	// noteOpened is only reported.
	noteOpened = "openConnection(#)"
)

// Schema is what the project's code shows of its queries.
type Schema struct {
	Shapes Shapes
	Sites  Sites
}

type (
	// Shapes lists shapes.
	Shapes []Shape
	// Sites lists sites.
	Sites []Site
)

// Shape describes the rows that one question is answered with.
type Shape struct {
	Question string
	// Target is the struct that takes the columns by their names, as reflection prints it. It is empty
	// where they are taken in order.
	Target  string
	Columns Paths
	// Kinds has a letter of columnTypes for each column, in capitals where it may be NULL.
	Kinds string
	// Tested names the columns that the code looks at, which are shown even where they are zero.
	Tested Paths
}

// Site is a call that makes a query.
type Site struct {
	File               string
	First, Last, Shape int
}

var columnTypes = map[byte]reflect.Type{
	'b': reflect.TypeOf(false), 'i': reflect.TypeOf(int64(0)), 'f': reflect.TypeOf(0.0),
	's': reflect.TypeOf(""), 'y': reflect.TypeOf([]byte(nil)), 't': timeType,
}

// A reply is one answer of a script. Its zero is success, with no rows read and one changed.
type reply struct {
	rows    [][]driver.Value
	failure fedError
	// garbled makes the first row one that cannot be scanned, and interruption comes in place of the last.
	garbled      bool
	interruption fedError
	change       struct {
		None bool
		More uint8
	}
}

type fedError struct {
	err      error
	encoding []byte
}

// A database plays one script to database/sql, and notes what a test must tell go-sqlmock to do the same.
type database struct {
	id      int
	schema  *Schema
	fakes   *fakes
	replies map[string][]reply

	lock     sync.Mutex
	asked    map[string]int
	inserted int64
	// deleted holds the conditions by which rows were deleted.
	deleted []string
	// isLive is false while the handle is being opened or closed.
	isLive bool
}

// announced is the destination of the query that gorm is about to make.
var announced struct {
	sync.Mutex
	target reflect.Type
}

// Announce is called by gorm before it makes a query, with what the rows are for.
func Announce(destination interface{}) {
	target := reflect.TypeOf(destination)
	for target != nil && (target.Kind() == reflect.Ptr || target.Kind() == reflect.Slice) {
		target = target.Elem()
	}
	announced.Lock()
	defer announced.Unlock()
	announced.target = target
}

func takeAnnounced() reflect.Type {
	announced.Lock()
	defer announced.Unlock()
	target := announced.target
	announced.target = nil
	return target
}

// Now is the clock for gorm's timestamps, which moves when the project's does.
func Now() time.Time { return probe.Now() }

// Database makes fakes of a handle's type. The function takes a *sql.DB, and gives a handle and an error.
func Database(schema *Schema, open interface{}) Handle {
	function := reflect.ValueOf(open)
	return Handle{function.Type().Out(0), func(b *builder, v reflect.Value) int {
		d := &database{id: b.number(), schema: schema, fakes: &b.fakes, asked: map[string]int{}}
		d.readScript(b)
		takeAnnounced()
		pool := sql.OpenDB(connector{d})
		b.fakes.closers = append(b.fakes.closers, func() {
			d.setLive(false)
			if tx, ok := v.Interface().(interface{ Rollback() error }); ok && !v.IsNil() {
				_ = tx.Rollback()
			}
			_ = pool.Close()
		})
		results := function.Call([]reflect.Value{reflect.ValueOf(pool)})
		if !results[1].IsNil() {
			panic(setupFailure(sprint(results[1].Interface())))
		}
		v.Set(results[0])
		// The code under test may assign to the variable.
		v = results[0]
		d.setLive(true)
		d.note(noteOpened)
		return d.id
	}}
}

func (d *database) setLive(isLive bool) {
	d.lock.Lock()
	defer d.lock.Unlock()
	d.isLive = isLive
}

func (d *database) readScript(b *builder) {
	d.replies = map[string][]reply{}
	for questions := b.number(); questions > 0; questions-- {
		question := b.text()
		for count := b.number(); count > 0; count-- {
			d.replies[question] = append(d.replies[question], d.readReply(b, question))
		}
	}
}

// readReply reads an error, and then a write's change, or a query's rows and what may go wrong with them.
func (d *database) readReply(b *builder, question string) (r reply) {
	readError := func(into *fedError) {
		encoding := b.rest
		b.fill(reflect.ValueOf(&into.err).Elem())
		into.encoding = encoding[:len(encoding)-len(b.rest)]
	}
	for part, count := 0, b.number(); part < count; part++ {
		switch {
		case part == 0:
			readError(&r.failure)
		case question == askExec:
			b.fill(reflect.ValueOf(&r.change).Elem())
		case part == 1:
			r.rows = readRows(b, d.schema.find(func(s *Shape) bool { return s.Question == question }).Kinds)
		case part == 2:
			b.fill(reflect.ValueOf(&r.garbled).Elem())
		default:
			readError(&r.interruption)
		}
	}
	return r
}

func readRows(b *builder, kinds string) (rows [][]driver.Value) {
	if b.number() == tagZero {
		return nil
	}
	for count := b.number(); count > 0; count-- {
		row := blankRow(kinds)
		if b.number() != tagZero {
			for fields := b.number(); fields > 0; fields-- {
				column := b.number()
				row[column] = readCell(b, kinds[column])
			}
		}
		rows = append(rows, row)
	}
	return rows
}

func readCell(b *builder, kind byte) driver.Value {
	if t, ok := columnTypes[kind]; ok {
		return b.value(t).Interface()
	}
	if pointer := b.value(reflect.PtrTo(columnTypes[kind+'a'-'A'])); !pointer.IsNil() {
		return pointer.Elem().Interface()
	}
	return nil
}

func blankRow(kinds string) []driver.Value {
	row := make([]driver.Value, len(kinds))
	for i := range row {
		if t, ok := columnTypes[kinds[i]]; ok {
			row[i] = reflect.Zero(t).Interface()
		}
	}
	return row
}

// ask gives the next reply to a question. The last one repeats.
func (d *database) ask(question string) (r reply) {
	d.lock.Lock()
	if replies := d.replies[question]; d.isLive && len(replies) > 0 {
		r = replies[d.asked[question]]
		if d.asked[question]+1 < len(replies) {
			d.asked[question]++
		}
	}
	d.lock.Unlock()
	d.fakes.lock.Lock()
	d.fakes.count++
	count := d.fakes.count
	d.fakes.lock.Unlock()
	if count > mostFakeCalls {
		probe.Exhaust()
	}
	return r
}

// note reports a call whose arguments are encoded already.
func (d *database) note(method string, arguments ...[]byte) {
	d.lock.Lock()
	defer d.lock.Unlock()
	if d.isLive && !probe.Muted() {
		d.fakes.lock.Lock()
		defer d.fakes.lock.Unlock()
		d.fakes.notes = append(d.fakes.notes, fakeCall{fake: d.id, method: method, sent: arguments})
	}
}

func (s *Schema) find(fits func(*Shape) bool) *Shape {
	for i := range s.Shapes {
		if fits(&s.Shapes[i]) {
			return &s.Shapes[i]
		}
	}
	return nil
}

// shapeInUse is that of the query being made, or nil if the code does not show it.
func (s *Schema) shapeInUse() *Shape {
	target, atSite := takeAnnounced(), s.shapeAtSite()
	if target == nil || target.Kind() != reflect.Struct || target.ConvertibleTo(timeType) ||
		reflect.PtrTo(target).Implements(reflect.TypeOf((*sql.Scanner)(nil)).Elem()) {
		return atSite
	}
	name := "struct"
	if target.Name() != "" {
		name = target.String()
	}
	if atSite != nil && atSite.Target == name {
		return atSite
	}
	return s.find(func(shape *Shape) bool { return shape.Target == name && target.Name() != "" })
}

// shapeAtSite goes by the innermost call on the stack that is a site.
func (s *Schema) shapeAtSite() *Shape {
	var counters [64]uintptr
	frames := runtime.CallersFrames(counters[:runtime.Callers(3, counters[:])])
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		for _, site := range s.Sites {
			if site.First <= frame.Line && frame.Line <= site.Last && strings.HasSuffix(frame.File, site.File) {
				return &s.Shapes[site.Shape]
			}
		}
	}
	return nil
}
