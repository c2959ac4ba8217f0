package com.example.billing.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.example.billing.invoices.Customer;
import com.example.billing.invoices.DeclinedException;
import com.example.billing.invoices.InvoiceService;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.time.Clock;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executors;

/** Serves the routes on loopback, with a few invented customers and a gateway that moves no money. */
public final class Server {
    private static final BigDecimal CARD_LIMIT = new BigDecimal("2500.00");

    private Server() {}

    /** Takes the port; with none, it picks a free one. */
    public static void main(String[] arguments) throws IOException {
        Map<String, Customer> customers = Map.of(
                "cus_48213", customer("ingrid.hollerer@alpen-buch.example", "AT", null, false),
                "cus_51177", customer("joost.verbeek@grachtwerk.example", "NL", "NL000099998B57", false),
                "cus_60342", customer("malte.oltmanns@deichlicht.example", "DE", null, false),
                "cus_70008", customer("rena.kubiak@spreewerk.example", "DE", null, true));
        Routes routes = new Routes(
                new InvoiceService(id -> Optional.ofNullable(customers.get(id)), Server::charge, Clock.systemUTC()));

        // Otherwise each reply's body waits for the client to acknowledge its head.
        System.setProperty("sun.net.httpserver.nodelay", "true");
        int port = arguments.length == 0 ? 0 : Integer.parseInt(arguments[0]);
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 0);
        server.createContext("/", exchange -> serve(routes, exchange));
        server.setExecutor(Executors.newFixedThreadPool(8));
        server.start();
        System.out.println("listening on 127.0.0.1:" + server.getAddress().getPort());
    }

    private static void serve(Routes routes, HttpExchange exchange) throws IOException {
        try (exchange) {
            String query = Optional.ofNullable(exchange.getRequestURI().getRawQuery()).orElse("");
            String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
            String route = exchange.getRequestMethod() + " " + exchange.getRequestURI().getPath();
            Reply reply = routes.answer(route, form(query + "&" + body));
            byte[] text = (reply.text() + "\n").getBytes(UTF_8);
            exchange.sendResponseHeaders(reply.status(), text.length);
            exchange.getResponseBody().write(text);
        }
    }

    private static Map<String, String> form(String encoded) {
        Map<String, String> form = new HashMap<>();
        for (String pair : encoded.split("&")) {
            String[] parts = pair.split("=", 2);
            if (parts.length == 2) {
                form.put(parts[0], URLDecoder.decode(parts[1], UTF_8));
            }
        }
        return form;
    }

    private static void charge(String customerId, BigDecimal amount) throws DeclinedException {
        if (amount.compareTo(CARD_LIMIT) > 0) {
            throw new DeclinedException(51);
        }
    }

    private static Customer customer(String email, String country, String vatId, boolean blocked) {
        Customer customer = new Customer();
        customer.setEmail(email);
        customer.setCountry(country);
        customer.setVatId(vatId);
        customer.setBlocked(blocked);
        return customer;
    }
}
