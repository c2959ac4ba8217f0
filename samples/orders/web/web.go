// Package web puts the order service behind HTTP.
package web

import (
	"encoding/json"
	"errors"
	"net/http"
	"strconv"

	"example.com/shop/orders"
	"example.com/shop/pricing"
)

type Handler struct{ service *orders.Service }

func Routes(service *orders.Service) *http.ServeMux {
	h := &Handler{service: service}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /quotes", h.Quote)
	mux.HandleFunc("PUT /orders/{id}", h.Place)
	mux.HandleFunc("DELETE /orders/{id}", h.Cancel)
	mux.HandleFunc("POST /orders/{id}/refunds", h.Refund)
	return mux
}

func (h *Handler) Quote(w http.ResponseWriter, r *http.Request) {
	var cart orders.Cart
	if err := json.NewDecoder(r.Body).Decode(&cart); err != nil {
		http.Error(w, "the body is not a cart", http.StatusBadRequest)
		return
	}
	total, err := h.service.Quote(r.Context(), cart)
	reply(w, total, err)
}

func (h *Handler) Place(w http.ResponseWriter, r *http.Request) {
	var cart orders.Cart
	if err := json.NewDecoder(r.Body).Decode(&cart); err != nil {
		http.Error(w, "the body is not a cart", http.StatusBadRequest)
		return
	}
	order, err := h.service.Place(r.Context(), r.PathValue("id"), cart)
	reply(w, order, err)
}

func (h *Handler) Cancel(w http.ResponseWriter, r *http.Request) {
	reply(w, orders.Cancelled, h.service.Cancel(r.Context(), r.PathValue("id")))
}

func (h *Handler) Refund(w http.ResponseWriter, r *http.Request) {
	cents, err := strconv.ParseInt(r.URL.Query().Get("cents"), 10, 64)
	if err != nil {
		http.Error(w, "cents is not a number", http.StatusBadRequest)
		return
	}
	left, err := h.service.Refund(r.Context(), r.PathValue("id"), cents)
	reply(w, left, err)
}

func reply(w http.ResponseWriter, result any, err error) {
	switch {
	case err == nil:
		w.Header().Set("Content-Type", "application/json")
		json.NewEncoder(w).Encode(result)
	case errors.Is(err, orders.ErrNotFound):
		http.Error(w, err.Error(), http.StatusNotFound)
	case errors.Is(err, pricing.ErrUnknownCode):
		http.Error(w, err.Error(), http.StatusForbidden)
	default:
		http.Error(w, err.Error(), http.StatusConflict)
	}
}
