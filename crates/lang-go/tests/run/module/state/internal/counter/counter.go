// Package counter counts.
package counter

var visits int

func Next() int {
	visits++
	return visits
}
