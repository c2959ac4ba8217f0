// Package orders places, cancels and refunds orders.
package orders

import (
	"context"
	"errors"
	"time"

	"example.com/shop/money"
)

var (
	ErrNotFound     = errors.New("order not found")
	ErrEmptyCart    = errors.New("cart is empty")
	ErrQuantity     = errors.New("quantity must be between 1 and 99")
	ErrOutOfStock   = errors.New("out of stock")
	ErrShipped      = errors.New("order has already shipped")
	ErrNotDelivered = errors.New("order has not been delivered")
	ErrWindowClosed = errors.New("refund window has closed")
	ErrBadAmount    = errors.New("amount is not refundable")
)

type Status string

const (
	Paid      Status = "paid"
	Shipped   Status = "shipped"
	Delivered Status = "delivered"
	Cancelled Status = "cancelled"
)

type Cart struct {
	CustomerID   string
	Email        string
	Country      string
	DiscountCode string
	Lines        []Line
}

type Line struct {
	SKU      string
	Quantity int
}

type Product struct {
	Price   money.Amount
	Grams   int
	InStock int
}

type Order struct {
	CustomerID    string
	Email         string
	Status        Status
	Total         money.Amount
	RefundedCents int64
	PaymentID     string
	PlacedAt      time.Time
	DeliveredAt   time.Time
}

type Inventory interface {
	Product(ctx context.Context, sku string) (Product, error)
}

type Payments interface {
	Charge(ctx context.Context, customerID string, amount money.Amount) (paymentID string, err error)
	Refund(ctx context.Context, paymentID string, cents int64) error
}

type Store interface {
	// Find returns ErrNotFound if no order has the id.
	Find(ctx context.Context, id string) (Order, error)
	Save(ctx context.Context, id string, order Order) error
}

// Service is the only way in which orders change.
type Service struct {
	inventory Inventory
	payments  Payments
	store     Store
	now       func() time.Time
}

func NewService(inventory Inventory, payments Payments, store Store, now func() time.Time) *Service {
	return &Service{inventory: inventory, payments: payments, store: store, now: now}
}
