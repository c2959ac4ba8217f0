// Package memory stands in for the shop's database and its payment provider.
package memory

import (
	"context"
	"errors"
	"sync"

	"example.com/shop/money"
	"example.com/shop/orders"
)

var (
	ErrUnknownProduct = errors.New("unknown product")
	ErrDeclined       = errors.New("card was declined")
)

// Catalogue holds products by SKU.
type Catalogue map[string]orders.Product

func (c Catalogue) Product(_ context.Context, sku string) (orders.Product, error) {
	product, ok := c[sku]
	if !ok {
		return orders.Product{}, ErrUnknownProduct
	}
	return product, nil
}

// Payments moves no money, and declines what is over its limit.
type Payments struct{ LimitCents int64 }

func (p Payments) Charge(_ context.Context, customerID string, amount money.Amount) (string, error) {
	if amount.Cents > p.LimitCents {
		return "", ErrDeclined
	}
	return "pay_" + customerID, nil
}

func (Payments) Refund(context.Context, string, int64) error { return nil }

type Store struct {
	mu     sync.RWMutex
	orders map[string]orders.Order
}

func NewStore(existing map[string]orders.Order) *Store { return &Store{orders: existing} }

func (s *Store) Find(_ context.Context, id string) (orders.Order, error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	order, ok := s.orders[id]
	if !ok {
		return orders.Order{}, orders.ErrNotFound
	}
	return order, nil
}

func (s *Store) Save(_ context.Context, id string, order orders.Order) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.orders == nil {
		s.orders = map[string]orders.Order{}
	}
	s.orders[id] = order
	return nil
}
