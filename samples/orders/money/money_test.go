package money

import "testing"

func TestStringShowsCents(t *testing.T) {
	if got := (Amount{129_05, "EUR"}).String(); got != "129.05 EUR" {
		t.Errorf("String() = %q, want %q", got, "129.05 EUR")
	}
}
