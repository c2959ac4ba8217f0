package orders

import (
	"context"
	"errors"
	"fmt"

	"example.com/shop/money"
	"example.com/shop/pricing"
)

// Quote returns what the customer would pay for the cart.
func (s *Service) Quote(ctx context.Context, cart Cart) (money.Amount, error) {
	if len(cart.Lines) == 0 {
		return money.Amount{}, ErrEmptyCart
	}
	var subtotal money.Amount
	grams := 0
	for _, line := range cart.Lines {
		if line.Quantity < 1 || line.Quantity > 99 {
			return money.Amount{}, ErrQuantity
		}
		product, err := s.inventory.Product(ctx, line.SKU)
		if err != nil {
			return money.Amount{}, fmt.Errorf("look up %s: %w", line.SKU, err)
		}
		if product.InStock < line.Quantity {
			return money.Amount{}, fmt.Errorf("%s: %w", line.SKU, ErrOutOfStock)
		}
		cost := money.Amount{Cents: product.Price.Cents * int64(line.Quantity), Currency: product.Price.Currency}
		if subtotal, err = subtotal.Add(cost); err != nil {
			return money.Amount{}, err
		}
		grams += product.Grams * line.Quantity
	}
	discount, err := pricing.Discount(cart.DiscountCode, subtotal)
	if err != nil {
		return money.Amount{}, err
	}
	shipping, err := pricing.Shipping(cart.Country, grams, subtotal.Cents)
	if err != nil {
		return money.Amount{}, err
	}
	return money.Amount{Cents: subtotal.Cents - discount.Cents + shipping, Currency: subtotal.Currency}, nil
}

// Place charges the customer and stores the order. If it cannot be stored, the charge is given back.
func (s *Service) Place(ctx context.Context, id string, cart Cart) (Order, error) {
	total, err := s.Quote(ctx, cart)
	if err != nil {
		return Order{}, err
	}
	paymentID, err := s.payments.Charge(ctx, cart.CustomerID, total)
	if err != nil {
		return Order{}, fmt.Errorf("charge %s: %w", total, err)
	}
	order := Order{
		CustomerID: cart.CustomerID,
		Email:      cart.Email,
		Status:     Paid,
		Total:      total,
		PaymentID:  paymentID,
		PlacedAt:   s.now(),
	}
	if err := s.store.Save(ctx, id, order); err != nil {
		return Order{}, errors.Join(err, s.payments.Refund(ctx, paymentID, total.Cents))
	}
	return order, nil
}
