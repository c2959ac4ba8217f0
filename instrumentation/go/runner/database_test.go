package runner

import (
	"database/sql/driver"
	"fmt"
	"testing"
)

func TestRowsAgreeWithTheStatement(t *testing.T) {
	byName := &Shape{Target: "shop.User", Columns: Paths{"id", "name", "bio", "team_id"}, Kinds: "isSi"}
	inOrder := &Shape{Columns: Paths{"a", "b", "c", "d"}, Kinds: "isSi"}
	ada := []driver.Value{int64(1), "ada", nil, int64(0)}
	for _, tt := range []struct {
		shape *Shape
		text  string
		want  string
	}{
		{byName, "SELECT * FROM users", "[id name] [[1 ada] [2 ada]]"},
		{byName, "SELECT * FROM `users` WHERE `users`.`id` = ?", "[id name] [[7 ada]]"},
		{byName, `SELECT * FROM "users" WHERE ("team_id" IN ($2,$1))`, "[id name team_id] [[1 ada 8] [2 ada 7]]"},
		{byName, "SELECT * FROM users WHERE team_id = ? OR id = ? LIMIT 1", "[id name team_id] [[1 ada 7]]"},
		{byName, "SELECT * FROM users WHERE bio <> '?' AND id >= ? AND team_id = ?", "[id name team_id] [[1 ada 8] [2 ada 8]]"},
		{byName, "SELECT users.* FROM users JOIN teams ON teams.id = ?", "[id name] [[1 ada] [2 ada]]"},
		{byName, "SELECT name FROM users", "[name] [[ada] [ada]]"},
		{inOrder, "SELECT u.id, lower(u.name) AS n, bio, t.id FROM users u, teams t WHERE u.id = @p2", "[id n bio id] [[8 ada <nil> 1]]"},
		{inOrder, "INSERT INTO users (team, id) VALUES (?, ?) RETURNING id, name, bio, team", "[id name bio team] [[8 ada <nil> 7]]"},
	} {
		args := []driver.NamedValue{{Value: int64(7)}, {Value: int64(8)}}
		served := parseStatement(tt.text).answer(tt.shape, reply{rows: [][]driver.Value{ada, ada}}, args)
		if got := fmt.Sprint(served.columns, served.rows); got != tt.want {
			t.Errorf("%s gave %s, want %s", tt.text, got, tt.want)
		}
	}
}

func TestACountAlwaysHasARow(t *testing.T) {
	count := &Shape{Columns: Paths{"n"}, Kinds: "i"}
	served := parseStatement("SELECT count(*) FROM users").answer(count, reply{}, nil)
	if got := fmt.Sprint(served.columns, served.rows); got != "[count] [[0]]" {
		t.Errorf("got %s", got)
	}
}

func TestAQueryForDeletedRowsIsRecognised(t *testing.T) {
	d := &database{}
	d.noteWrite(parseStatement(`UPDATE "tags" SET "deleted_at"=? WHERE "tags"."name" = ?`),
		[]driver.NamedValue{{Value: "now"}, {Value: "go"}})
	query := parseStatement(`SELECT * FROM "tags" WHERE "tags"."name" = ? LIMIT 1`)
	for name, want := range map[string]bool{"go": true, "java": false} {
		if got := d.hasDeleted(query, []driver.NamedValue{{Value: name}}); got != want {
			t.Errorf("hasDeleted(%s) = %t, want %t", name, got, want)
		}
	}
}
