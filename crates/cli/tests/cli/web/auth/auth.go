// Package auth keeps the caller in a context, under a key that no other package can name.
package auth

import "context"

type User struct {
	Name  string
	Level int
}

type userKey struct{}

func WithUser(ctx context.Context, user *User) context.Context {
	return context.WithValue(ctx, userKey{}, user)
}

func UserFrom(ctx context.Context) (*User, bool) {
	user, ok := ctx.Value(userKey{}).(*User)
	return user, ok
}
