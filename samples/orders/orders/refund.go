package orders

import (
	"context"
	"fmt"
	"time"
)

const refundWindow = 30 * 24 * time.Hour

// Cancel gives back the whole payment for an order that has not shipped. Doing so twice is harmless.
func (s *Service) Cancel(ctx context.Context, id string) error {
	order, err := s.store.Find(ctx, id)
	if err != nil {
		return fmt.Errorf("find order %s: %w", id, err)
	}
	switch order.Status {
	case Cancelled:
		return nil
	case Shipped, Delivered:
		return ErrShipped
	}
	if err := s.payments.Refund(ctx, order.PaymentID, order.Total.Cents); err != nil {
		return fmt.Errorf("refund order %s: %w", id, err)
	}
	order.Status, order.RefundedCents = Cancelled, order.Total.Cents
	return s.store.Save(ctx, id, order)
}

// Refund gives back part of a delivered order, and returns the cents that can still be refunded.
func (s *Service) Refund(ctx context.Context, id string, cents int64) (int64, error) {
	order, err := s.store.Find(ctx, id)
	if err != nil {
		return 0, fmt.Errorf("find order %s: %w", id, err)
	}
	if order.Status != Delivered {
		return 0, ErrNotDelivered
	}
	if s.now().Sub(order.DeliveredAt) > refundWindow {
		return 0, ErrWindowClosed
	}
	left := order.Total.Cents - order.RefundedCents
	if cents <= 0 || cents > left {
		return 0, ErrBadAmount
	}
	if err := s.payments.Refund(ctx, order.PaymentID, cents); err != nil {
		return 0, fmt.Errorf("refund order %s: %w", id, err)
	}
	order.RefundedCents += cents
	if err := s.store.Save(ctx, id, order); err != nil {
		return 0, fmt.Errorf("save order %s: %w", id, err)
	}
	return left - cents, nil
}
