package runner

import (
	"database/sql/driver"
	"fmt"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// A parsed statement is as much of some SQL as is needed to give rows that a real database could.
type parsed struct {
	verb, table string
	// deletes is also set for an update that marks rows as deleted.
	deletes bool
	// selected names the columns of the result. It is nil where a star stands for some of them.
	selected []column
	bindings []binding
	// single is set if there can be only one row, and always if there must be one.
	single, always bool
	// tuples counts the rows that an INSERT gives.
	tuples int
}

type column struct{ table, name string }

// A binding says that a column equals an argument, or one of several.
type binding struct {
	column
	arguments []placeholder
}

type placeholder struct {
	index int
	name  string
}

var (
	sqlToken   = regexp.MustCompile(`(?s)'(?:[^']|'')*'|--[^\n]*|/\*.*?\*/|::|[<>!]=|<>|[$@:]?[\pL\pN_.*"\x60\[\]]+|\S`)
	sqlQuotes  = strings.NewReplacer(`"`, "", "`", "", "[", "", "]", "")
	aggregates = []string{"count", "exists", "sum", "avg", "min", "max", "coalesce"}
	statements sync.Map
)

func parseStatement(text string) *parsed {
	if known, ok := statements.Load(text); ok {
		return known.(*parsed)
	}
	var words []string
	places, depths, depth := map[int]placeholder{}, []int(nil), 0
	for _, token := range sqlToken.FindAllString(text, -1) {
		if strings.HasPrefix(token, "--") || strings.HasPrefix(token, "/*") {
			continue
		}
		if number, err := strconv.Atoi(strings.TrimLeft(token, "$:@p")); err == nil && strings.Contains("$:@", token[:1]) {
			places[len(words)] = placeholder{index: number - 1}
		} else if token == "?" {
			places[len(words)] = placeholder{index: len(places)}
		} else if len(token) > 1 && token != "::" && strings.Contains("$:@", token[:1]) {
			places[len(words)] = placeholder{-1, token[1:]}
		} else if token == ")" {
			depth--
		}
		words, depths = append(words, strings.ToLower(sqlQuotes.Replace(token))), append(depths, depth)
		if token == "(" {
			depth++
		}
	}
	p := (&sentence{words, depths, places}).parse()
	statements.Store(text, p)
	return p
}

// A sentence is a statement's words, each with the number of brackets that are open around it.
type sentence struct {
	words  []string
	depths []int
	places map[int]placeholder
}

func (s *sentence) at(i int) string {
	if i < 0 || i >= len(s.words) {
		return ""
	}
	return s.words[i]
}

// next finds one of the words outside all brackets, or else gives the end.
func (s *sentence) next(from int, wanted ...string) int {
	for ; from < len(s.words); from++ {
		if s.depths[from] == 0 && contains(wanted, s.words[from]) {
			return from
		}
	}
	return len(s.words)
}

func (s *sentence) parse() *parsed {
	start := s.next(0, "select", "insert", "update", "delete")
	p := &parsed{verb: s.at(start), tuples: 1}
	if p.verb == "select" {
		p.selected = s.columns(start+1, s.next(start, "from"))
		p.always = contains(aggregates, s.at(start+1)) && s.at(start+2) == "(" && s.at(s.next(start, "group")) == ""
		p.single = p.always || s.at(s.next(start, "limit")+1) == "1"
	} else {
		p.selected = s.columns(s.next(start, "returning")+1, len(s.words))
	}
	if p.verb == "insert" {
		s.bindInserted(p, start)
	} else {
		s.bindCompared(p, start)
	}
	return p
}

func split(word string) column {
	parts := append([]string{""}, strings.Split(word, ".")...)
	return column{parts[len(parts)-2], parts[len(parts)-1]}
}

func (s *sentence) columns(from, to int) (columns []column) {
	for from < to {
		end := s.next(from, ",")
		if end > to {
			end = to
		}
		last := split(s.at(end - 1))
		if last.name == "*" {
			return nil
		} else if last.name == ")" {
			last = split(s.at(from))
		}
		columns, from = append(columns, last), end+1
	}
	return columns
}

func (s *sentence) bindInserted(p *parsed, start int) {
	names, values := s.next(start, "("), s.next(start, "values")
	for at := names + 1; at < values; at += 2 {
		if place, ok := s.places[values+1+at-names]; ok {
			p.bindings = append(p.bindings, binding{split(s.at(at)), []placeholder{place}})
		}
	}
	for at := s.next(values, ")"); s.at(at+1) == "," && s.at(at+2) == "("; at = s.next(at+1, ")") {
		p.tuples++
	}
}

// bindCompared stops at an OR, since what came before it already makes the row fit.
func (s *sentence) bindCompared(p *parsed, start int) {
	from := s.next(start, "from", "update")
	p.table = split(s.at(from + 1)).name
	p.deletes = p.verb == "delete" || p.verb == "update" && s.at(from+3) == "deleted_at"
	own := []string{"", p.table, s.at(from + 2)}
	if s.at(from+2) == "as" {
		own[2] = s.at(from + 3)
	}
	for at := from; at < len(s.words) && s.at(at) != "or" && s.at(at) != "select"; at++ {
		if s.at(at+1) != "=" && s.at(at+1) != "in" || s.at(at-1) == "not" {
			continue
		}
		b := binding{column: split(s.at(at))}
		if contains(own, b.table) && p.selected == nil {
			b.table = ""
		}
		first := at + 2
		if s.at(first) == "(" {
			first++
		}
		for i := first; i == first || s.at(at+1) == "in" && s.at(i-1) == ","; i += 2 {
			if place, ok := s.places[i]; ok {
				b.arguments = append(b.arguments, place)
			}
		}
		if len(b.arguments) > 0 {
			p.bindings = append(p.bindings, b)
		}
	}
}

// bound gives the values of which a column must have one.
func (p *parsed) bound(c column, args []driver.NamedValue) (values []driver.Value) {
	for _, b := range p.bindings {
		if b.name != c.name || b.table != c.table && b.table != "" && (c.table != "" || p.selected == nil) {
			continue
		}
		for _, place := range b.arguments {
			for i, arg := range args {
				if i == place.index || place.name != "" && arg.Name == place.name {
					values = append(values, arg.Value)
				}
			}
		}
		break
	}
	return values
}

// condition is the same for statements that are about the same rows.
func (p *parsed) condition(args []driver.NamedValue) string {
	text := p.table
	for _, b := range p.bindings {
		if b.name != "deleted_at" {
			text += fmt.Sprint(" ", b.name, p.bound(b.column, args))
		}
	}
	return text
}

// answer makes a reply's rows agree with the statement.
func (p *parsed) answer(shape *Shape, r reply, args []driver.NamedValue) *table {
	rows := r.rows
	if len(rows) == 0 && (p.always || r.garbled || r.interruption.err != nil) {
		rows = [][]driver.Value{blankRow(shape.Kinds)}
	} else if len(rows) > 1 && p.single {
		rows = rows[:1]
	}
	t := p.tabulate(shape, rows, args, false)
	if len(t.columns) == 0 {
		t = p.tabulate(shape, rows, args, true)
	}
	if r.garbled {
		t.rows[0] = make([]driver.Value, len(t.columns))
	}
	return t
}

// tabulate leaves out the columns that are all zero, where a struct would keep its own zero.
func (p *parsed) tabulate(shape *Shape, rows [][]driver.Value, args []driver.NamedValue, keepsFirst bool) *table {
	t := &table{rows: make([][]driver.Value, len(rows))}
	for i, name := range shape.Columns {
		c, isSelected := p.columnFor(shape, i)
		values, isTelling := p.bound(c, args), shape.Target == "" || c.name == "id" || contains(shape.Tested, name)
		if c.name == "id" && len(values) > 0 && len(values) < len(t.rows) {
			t.rows = t.rows[:len(values)]
		}
		cells := make([]driver.Value, len(t.rows))
		for j := range cells {
			if cells[j] = rows[j][i]; len(values) > 0 {
				cells[j] = values[j%len(values)]
			} else if c.name == "id" {
				cells[j] = unique(cells[j], cells[:j])
			}
			isTelling = isTelling || !reflect.DeepEqual(cells[j], blankRow(shape.Kinds[i : i+1])[0])
		}
		if isSelected && (isTelling || keepsFirst && len(t.columns) == 0) {
			if shape.Target == "" {
				name = c.name
			}
			t.columns = append(t.columns, name)
			for j := range cells {
				t.rows[j] = append(t.rows[j], cells[j])
			}
		}
	}
	return t
}

// columnFor gives the statement's name for one of a shape's columns, and says whether it selects that.
func (p *parsed) columnFor(shape *Shape, index int) (column, bool) {
	own := column{name: strings.ToLower(shape.Columns[index])}
	if shape.Target == "" && len(p.selected) == len(shape.Columns) {
		return p.selected[index], true
	}
	for _, selected := range p.selected {
		if selected.name == own.name {
			return selected, true
		}
	}
	return own, shape.Target == "" || p.selected == nil
}

// unique gives an id that is not zero, and that no earlier row has.
func unique(id driver.Value, earlier []driver.Value) driver.Value {
	isTaken := reflect.DeepEqual(id, int64(0))
	for _, other := range earlier {
		isTaken = isTaken || reflect.DeepEqual(id, other)
	}
	if number, ok := id.(int64); ok && isTaken {
		return unique(number+1, earlier)
	}
	return id
}

// answerBlindly is for a query whose destination is not known, such as one of a library's own.
func (p *parsed) answerBlindly() *table {
	t := &table{columns: []string{"id"}}
	if len(p.selected) == 1 {
		t.columns[0] = p.selected[0].name
	}
	if p.always {
		t.rows = [][]driver.Value{{int64(0)}}
	} else if t.columns[0] == "sqlite_version" {
		t.rows = [][]driver.Value{{sqliteVersion}}
	}
	return t
}

// sqliteVersion is as crates/lang-go/src/database/handles.rs has it.
const sqliteVersion = "3.45.0"

// returned gives the ids with which some databases answer a write.
func (p *parsed) returned(changed int64, nextID func() int64, args []driver.NamedValue) *table {
	t := &table{columns: []string{"id"}}
	if len(p.selected) == 1 {
		t.columns[0] = p.selected[0].name
	}
	for i := 0; i < p.tuples && changed > 0; i++ {
		if given := p.bound(column{name: t.columns[0]}, args); len(given) == 0 {
			t.rows = append(t.rows, []driver.Value{nextID()})
		} else if i == 0 {
			t.rows = append(t.rows, given[:1])
		}
	}
	return t
}
