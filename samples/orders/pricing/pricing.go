// Package pricing works out discounts, shipping and instalments.
package pricing

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"strings"

	"example.com/shop/money"
)

var (
	ErrUnknownCode = errors.New("unknown discount code")
	ErrTooHeavy    = errors.New("parcel is too heavy to ship")
	ErrTooLong     = errors.New("too many instalments")
)

// The partner's code is a secret, so only its digest is kept here.
const partnerDigest = "7fe5eddb38f72fd8e61be969787f64d2d2b2d6d5b454418745d75047030edb57"

// Discount returns what a code takes off a subtotal.
func Discount(code string, subtotal money.Amount) (money.Amount, error) {
	switch {
	case code == "":
		return subtotal.Percent(0), nil
	case strings.HasPrefix(code, "WELCOME-") && subtotal.Cents >= 20_00:
		return subtotal.Percent(10), nil
	}
	digest := sha256.Sum256([]byte(code))
	if hex.EncodeToString(digest[:]) != partnerDigest {
		return money.Amount{}, ErrUnknownCode
	}
	discount := subtotal.Percent(25)
	if discount.Cents > 150_00 {
		discount.Cents = 150_00
	}
	return discount, nil
}

// Shipping returns the cost of a parcel in cents.
func Shipping(country string, grams int, subtotalCents int64) (int64, error) {
	if grams > 30_000 {
		return 0, ErrTooHeavy
	}
	if country != "DE" {
		return 14_90, nil
	}
	if subtotalCents >= 50_00 {
		return 0, nil
	}
	if grams > 31_500 {
		return 24_90, nil
	}
	return 4_90, nil
}

// Instalments splits a total into monthly payments. The first one takes the remainder.
func Instalments(totalCents int64, months int) (first, later int64, err error) {
	if months < 0 || months > 24 {
		return 0, 0, ErrTooLong
	}
	later = totalCents / int64(months)
	return totalCents - later*int64(months-1), later, nil
}
