// Package money does arithmetic on amounts of one currency.
package money

import (
	"errors"
	"fmt"
)

// ErrCurrency is returned when amounts of different currencies meet.
var ErrCurrency = errors.New("currencies differ")

// Amount is a sum in the smallest unit of its currency.
type Amount struct {
	Cents    int64
	Currency string
}

// Add returns the sum. The zero Amount may be added to any other.
func (a Amount) Add(b Amount) (Amount, error) {
	if a == (Amount{}) {
		return b, nil
	}
	if a.Currency != b.Currency {
		return Amount{}, fmt.Errorf("add %s to %s: %w", b.Currency, a.Currency, ErrCurrency)
	}
	return Amount{a.Cents + b.Cents, a.Currency}, nil
}

// Percent returns that share of the amount, with halves rounded up.
func (a Amount) Percent(percent int64) Amount {
	return Amount{(a.Cents*percent + 50) / 100, a.Currency}
}

func (a Amount) String() string {
	sign, cents := "", a.Cents
	if cents < 0 {
		sign, cents = "-", -cents
	}
	if a.Currency == "JPY" {
		return fmt.Sprintf("%s%d JPY", sign, cents)
	}
	return fmt.Sprintf("%s%d.%02d %s", sign, cents/100, cents%100, a.Currency)
}
