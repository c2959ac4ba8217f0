package runner

import (
	"context"
	"database/sql/driver"
	"errors"
	"io"
	"math"
	"time"
)

// Each operation is noted twice: under its own name with what the code sent, and then under its question
// with the error and whatever else it got. These types implement the interfaces that go-sqlmock's do, so
// that database/sql takes the same way through both.
type (
	connector  struct{ *database }
	connection struct{ *database }
	statement  struct {
		connection
		text string
	}
	result struct{ id, count int64 }
)

func (c connector) Connect(context.Context) (driver.Conn, error) { return connection(c), nil }

func (c connector) Open(string) (driver.Conn, error) { return connection(c), nil }

func (c connector) Driver() driver.Driver { return c }

func (c connector) Close() error { return c.perform("Close", askClose) }

func (d *database) perform(operation, question string, sent ...[]byte) error {
	failure := d.ask(question).failure
	d.note(operation, sent...)
	d.note(question, failure.encoded())
	return failure.err
}

func (c connection) Close() error { return nil }

func (c connection) Ping(context.Context) error { return c.perform("Ping", askPing) }

func (c connection) Commit() error { return c.perform("Commit", askCommit) }

func (c connection) Rollback() error { return c.perform("Rollback", askRollback) }

func (c connection) BeginTx(context.Context, driver.TxOptions) (driver.Tx, error) { return c.Begin() }

func (c connection) Begin() (driver.Tx, error) {
	if err := c.perform("Begin", askBegin); err != nil {
		return nil, err
	}
	return c, nil
}

func (c connection) Prepare(text string) (driver.Stmt, error) {
	if err := c.perform("Prepare", askPrepare, encodeCell(text)); err != nil {
		return nil, err
	}
	return statement{c, text}, nil
}

func (c connection) ExecContext(_ context.Context, text string, args []driver.NamedValue) (driver.Result, error) {
	r, parsed, made := c.ask(askExec), parseStatement(text), result{}
	if made.count = r.changed(); made.count > 0 && r.failure.err == nil {
		c.noteWrite(parsed, args)
		if parsed.verb == "insert" {
			made.id = c.nextID()
		}
	}
	c.note("Exec", encodeCell(text), encodeArguments(args))
	c.note(askExec, r.failure.encoded(), encodeCell(made.id), encodeCell(made.count))
	if r.failure.err != nil {
		return nil, r.failure.err
	}
	return made, nil
}

func (r reply) changed() int64 {
	if r.change.None {
		return 0
	}
	return 1 + int64(r.change.More)
}

// noteWrite keeps track of deletions, so that a query for the very same rows can find none.
func (d *database) noteWrite(p *parsed, args []driver.NamedValue) {
	d.lock.Lock()
	defer d.lock.Unlock()
	if p.deletes {
		d.deleted = append(d.deleted, p.condition(args))
	} else {
		d.deleted = nil
	}
}

func (d *database) hasDeleted(p *parsed, args []driver.NamedValue) bool {
	d.lock.Lock()
	defer d.lock.Unlock()
	return len(d.deleted) > 0 && contains(d.deleted, p.condition(args))
}

func (d *database) nextID() int64 {
	d.lock.Lock()
	defer d.lock.Unlock()
	d.inserted++
	return d.inserted
}

func (c connection) QueryContext(_ context.Context, text string, args []driver.NamedValue) (driver.Rows, error) {
	var r reply
	var served *table
	question, parsed := "queryRows(#)", parseStatement(text)
	if shape := c.schema.shapeInUse(); shape != nil {
		question = shape.Question
		if r = c.ask(question); c.hasDeleted(parsed, args) {
			r.rows = nil
		}
		served = parsed.answer(shape, r, args)
	} else if parsed.verb == "select" {
		r, served = c.ask(question), parsed.answerBlindly()
	} else {
		question = askExec
		r = c.ask(question)
		served = parsed.returned(r.changed(), c.nextID, args)
	}
	rows := make([][]byte, len(served.rows))
	for i, row := range served.rows {
		rows[i] = encodeRow(row)
	}
	columns := make([]driver.Value, len(served.columns))
	for i, name := range served.columns {
		columns[i] = name
	}
	c.note("Query", encodeCell(text), encodeArguments(args))
	c.note(question, r.failure.encoded(), encodeRow(columns), encodeList(rows), r.interruption.encoded())
	if r.failure.err != nil {
		return nil, r.failure.err
	}
	served.interruption = r.interruption.err
	return served, nil
}

func (s statement) NumInput() int { return -1 }

func (s statement) ExecContext(ctx context.Context, args []driver.NamedValue) (driver.Result, error) {
	return s.connection.ExecContext(ctx, s.text, args)
}

func (s statement) QueryContext(ctx context.Context, args []driver.NamedValue) (driver.Rows, error) {
	return s.connection.QueryContext(ctx, s.text, args)
}

var errNoContext = errors.New("database/sql always passes a context")

func (s statement) Exec([]driver.Value) (driver.Result, error) { return nil, errNoContext }

func (s statement) Query([]driver.Value) (driver.Rows, error) { return nil, errNoContext }

func (r result) LastInsertId() (int64, error) { return r.id, nil }

func (r result) RowsAffected() (int64, error) { return r.count, nil }

// A table is the rows of one query.
type table struct {
	columns []string
	rows    [][]driver.Value
	// interruption comes in place of the last row.
	interruption error
}

func (t *table) Columns() []string { return t.columns }

func (t *table) Close() error { return nil }

func (t *table) Next(into []driver.Value) error {
	if len(t.rows) == 0 {
		return io.EOF
	}
	copy(into, t.rows[0])
	if t.rows = t.rows[1:]; len(t.rows) == 0 {
		return t.interruption
	}
	return nil
}

func (e fedError) encoded() []byte {
	if e.err == nil {
		return []byte{tagZero}
	}
	return e.encoding
}

func encodeList(items [][]byte) []byte {
	var w writer
	w.number(tagList)
	w.number(len(items))
	for _, item := range items {
		w.raw(item)
	}
	return w.data
}

func encodeRow(row []driver.Value) []byte {
	cells := make([][]byte, len(row))
	for i, cell := range row {
		cells[i] = encodeCell(cell)
	}
	return encodeList(cells)
}

// encodeArguments gives a named one as a list of its name and its value.
func encodeArguments(args []driver.NamedValue) []byte {
	items := make([][]byte, len(args))
	for i, arg := range args {
		// go-sqlmock would compare the zones by address.
		if at, ok := arg.Value.(time.Time); ok && at.Location() != time.UTC {
			arg.Value = nil
			items[i] = []byte{tagUnknown}
		} else if items[i] = encodeCell(arg.Value); arg.Name != "" {
			items[i] = encodeRow([]driver.Value{arg.Name, arg.Value})
		}
	}
	return encodeList(items)
}

// encodeCell gives bytes as a pointer to their text, to tell them from a string.
func encodeCell(cell driver.Value) []byte {
	var w writer
	switch cell := cell.(type) {
	case nil:
		w.number(tagZero)
	case bool:
		w.number(tagBool)
		w.flag(cell)
	case int64:
		w.number(tagInt)
		w.signed(cell)
	case float64:
		w.number(tagFloat)
		w.unsigned(math.Float64bits(cell))
	case string:
		if len(cell) > mostText {
			return []byte{tagUnknown}
		}
		w.number(tagText)
		w.text(cell)
	case []byte:
		if w.number(tagPointer); cell == nil {
			w.number(tagZero)
		} else {
			w.raw(encodeCell(string(cell)))
		}
	case time.Time:
		_, offset := cell.Zone()
		w.number(tagTime)
		w.signed(cell.Unix())
		w.number(cell.Nanosecond())
		w.signed(int64(offset))
	default:
		w.number(tagUnknown)
	}
	return w.data
}
