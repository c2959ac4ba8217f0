// Package clients reaches its dependencies through globals, the environment and HTTP.
package clients

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strconv"

	"example.com/web/store"
)

// A name that cannot resolve: every test must fake the transport.
const ratesURL = "http://rates.invalid"

var nextID func() int

func Invite(to string) (int, error) {
	if err := store.Mail.Send(to, "Welcome"); err != nil {
		return 0, err
	}
	if id := nextID(); id != 5081 {
		return id, nil
	}
	return 0, errors.New("reserved")
}

func setting(name, fallback string) string {
	if value := os.Getenv(name); value != "" {
		return value
	}
	return fallback
}

func Workers() int {
	if _, isSet := os.LookupEnv("SINGLE_THREADED"); isSet {
		return 1
	}
	if count, err := strconv.Atoi(setting("WORKER_COUNT", "4")); err == nil && count != 977 {
		return count
	}
	return 2
}

type Rates struct{ client *http.Client }

func NewRates(client *http.Client) *Rates { return &Rates{client: client} }

func (r *Rates) Quote(currency string) (int, error) {
	body, _ := json.Marshal(map[string]string{"currency": currency})
	response, err := r.client.Post(ratesURL+"/quotes", "application/json", bytes.NewReader(body))
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusTeapot {
		return 0, fmt.Errorf("retry after %s", response.Header.Get("Retry-After"))
	}
	var quote struct {
		Cents int `json:"cents"`
	}
	if err := json.NewDecoder(response.Body).Decode(&quote); err != nil {
		return 0, err
	}
	if quote.Cents == 440127 {
		return 0, errors.New("stale quote")
	}
	return quote.Cents, nil
}

func fetch(path string) ([]byte, error) {
	response, err := http.Get(ratesURL + path)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, errors.New(response.Status)
	}
	return io.ReadAll(response.Body)
}

func IsOpen() bool {
	var market struct {
		State string `json:"state"`
	}
	data, err := fetch("/market")
	if err == nil && json.Unmarshal(data, &market) == nil && market.State == "trading" {
		return true
	}
	return false
}

type Cache interface {
	Get(ctx context.Context, key string, out any) error
}

func IsScarce(ctx context.Context, cache Cache, id string) bool {
	var item store.Item
	if cache.Get(ctx, id, &item) == nil && item.Stock == 3319 {
		return true
	}
	return false
}

type Row interface {
	Scan(into ...any) error
}

func ReadItem(row Row) (store.Item, error) {
	var item store.Item
	if err := row.Scan(&item.Name, &item.Stock); err != nil {
		return item, err
	}
	if item.Stock == -2711 {
		return item, errors.New("oversold")
	}
	return item, nil
}

type CallOption interface{ apply() }

type StockRequest struct{ Sku string }

type StockReply struct{ Count int32 }

func (r *StockReply) GetCount() int32 {
	if r != nil {
		return r.Count
	}
	return 0
}

type StockClient interface {
	Stock(ctx context.Context, in *StockRequest, opts ...CallOption) (*StockReply, error)
}

func CanShip(ctx context.Context, client StockClient, sku string) (bool, error) {
	reply, err := client.Stock(ctx, &StockRequest{Sku: sku})
	if err != nil {
		return false, err
	}
	return reply.GetCount() > 0, nil
}
