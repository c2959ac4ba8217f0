// Package store wraps a driver, as a service's data layer does.
package store

import "context"

type Item struct {
	Name  string `json:"name"`
	Stock int    `json:"stock"`
}

type Driver interface {
	Item(ctx context.Context, id string) (*Item, error)
	Save(ctx context.Context, item Item) error
	Delete(ctx context.Context, id string) error
	Count(ctx context.Context) (int, error)
	Migrate(ctx context.Context) error
	Vacuum(ctx context.Context) error
	Close() error
}

type Store struct{ driver Driver }

func New(driver Driver) *Store { return &Store{driver: driver} }

func (s *Store) Item(ctx context.Context, id string) (*Item, error) { return s.driver.Item(ctx, id) }

func (s *Store) Save(ctx context.Context, item Item) error { return s.driver.Save(ctx, item) }

type Mailer interface {
	Send(to, subject string) error
}

// Mail is set as the program starts.
var Mail Mailer
