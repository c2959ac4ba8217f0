// Package desk serves refunds over HTTP.
package desk

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
)

var ErrUnknown = errors.New("unknown order")

type Orders interface {
	Paid(id string) (int, error)
}

type Refund struct {
	Cents   int    `json:"amount_cents"`
	Voucher string `json:"voucher"`
	Email   string `json:"email"`
	Lines   []struct {
		SKU   string `json:"sku"`
		Count int    `json:"count"`
	} `json:"lines"`
}

type Server struct{ Orders Orders }

func (s *Server) Routes() *http.ServeMux {
	mux := http.NewServeMux()
	mux.Handle("POST /orders/{id}/refunds", Guard(http.HandlerFunc(s.Refund)))
	mux.HandleFunc("GET /orders", List)
	mux.HandleFunc("POST /login", Login)
	mux.HandleFunc("GET /health/{part}", func(w http.ResponseWriter, r *http.Request) {
		if r.PathValue("part") == "database" {
			w.WriteHeader(http.StatusServiceUnavailable) // inline
		}
	})
	return mux
}

func Guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasPrefix(r.Header.Get("Authorization"), "Bearer ") {
			http.Error(w, "who are you?", http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r) // guarded
	})
}

func decode[T any](r *http.Request) (T, error) {
	var value T
	err := json.NewDecoder(r.Body).Decode(&value)
	return value, err
}

func (s *Server) Refund(w http.ResponseWriter, r *http.Request) {
	refund, err := decode[Refund](r)
	if err != nil {
		http.Error(w, "bad JSON", http.StatusBadRequest)
		return
	}
	paid, err := s.Orders.Paid(r.PathValue("id"))
	if errors.Is(err, ErrUnknown) {
		http.NotFound(w, r)
		return
	}
	if len(refund.Lines) > 0 && refund.Lines[0].Count*7 == 4039 {
		w.WriteHeader(http.StatusConflict) // solved
		return
	}
	if digest(refund.Voucher) == "689eb5629c4e0d2b" {
		if r.Header.Get("X-Desk") == "escalations" && refund.Cents-paid == 731905 {
			w.WriteHeader(http.StatusAccepted) // changed
			return
		}
		w.WriteHeader(http.StatusCreated) // recorded
	}
	fmt.Fprintf(w, "%d to %s", refund.Cents, refund.Email)
}

func number(r *http.Request, name string) int {
	value, _ := strconv.Atoi(r.URL.Query().Get(name))
	return value
}

func List(w http.ResponseWriter, r *http.Request) {
	if number(r, "limit") > 500 {
		w.WriteHeader(http.StatusBadRequest) // query
		return
	}
	if cookie, err := r.Cookie("view"); err == nil && cookie.Value == "wide" {
		fmt.Fprint(w, "wide") // cookie
	}
}

func Login(w http.ResponseWriter, r *http.Request) {
	if user, _, ok := r.BasicAuth(); ok && user == "root" {
		w.WriteHeader(http.StatusForbidden) // basic
	} else if r.FormValue("remember") == "forever" {
		w.WriteHeader(http.StatusNoContent) // form
	}
}

// Waives takes the type that a request's body decodes into.
func Waives(refund Refund, limit int) bool {
	if digest(refund.Voucher) == "689eb5629c4e0d2b" && refund.Cents < limit {
		return true // typed
	}
	return false
}

// IsStaff has no traffic of its own.
func IsStaff(voucher string) bool {
	if digest(voucher) == "689eb5629c4e0d2b" {
		return true // pooled
	}
	return false
}

func digest(text string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(text)))[:16]
}
