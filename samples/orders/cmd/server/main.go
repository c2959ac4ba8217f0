// Command server serves the shop on loopback, with a few invented products and orders.
package main

import (
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"time"

	"example.com/shop/memory"
	"example.com/shop/money"
	"example.com/shop/orders"
	"example.com/shop/web"
)

func main() {
	port := flag.Int("port", 0, "the port to listen on; 0 picks a free one")
	flag.Parse()

	catalogue := memory.Catalogue{
		"KETTLE-17":  {Price: money.Amount{Cents: 64_90, Currency: "EUR"}, Grams: 1350, InStock: 42},
		"FILTER-V60": {Price: money.Amount{Cents: 7_50, Currency: "EUR"}, Grams: 120, InStock: 310},
		"GRINDER-X2": {Price: money.Amount{Cents: 489_00, Currency: "EUR"}, Grams: 4200, InStock: 6},
	}
	store := memory.NewStore(map[string]orders.Order{
		"ORD-2025-018342": {
			CustomerID:  "cus_51177",
			Status:      orders.Delivered,
			Total:       money.Amount{Cents: 489_00, Currency: "EUR"},
			PaymentID:   "pay_cus_51177",
			DeliveredAt: time.Now().AddDate(0, 0, -3),
		},
	})
	service := orders.NewService(catalogue, memory.Payments{LimitCents: 1500_00}, store, time.Now)

	listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", *port))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("listening on", listener.Addr())
	server := http.Server{Handler: web.Routes(service), ReadHeaderTimeout: 10 * time.Second}
	log.Fatal(server.Serve(listener))
}
