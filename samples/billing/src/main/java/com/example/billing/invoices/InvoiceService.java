package com.example.billing.invoices;

import com.example.billing.tax.Vat;
import java.math.BigDecimal;
import java.time.Clock;
import java.time.LocalDate;
import java.util.List;

/** Issues invoices and collects them. */
public class InvoiceService {
    private static final BigDecimal LARGE_INVOICE = new BigDecimal("5000.00");

    private final Customers customers;
    private final PaymentGateway gateway;
    private final Clock clock;

    public InvoiceService(Customers customers, PaymentGateway gateway, Clock clock) {
        this.customers = customers;
        this.gateway = gateway;
        this.clock = clock;
    }

    public Invoice issue(String customerId, List<Line> lines) {
        if (lines.isEmpty()) {
            throw new IllegalArgumentException("An invoice needs a line");
        }
        Customer customer = customers
                .findById(customerId)
                .orElseThrow(() -> new IllegalArgumentException("Unknown customer " + customerId));
        if (customer.isBlocked()) {
            throw new IllegalStateException("Customer " + customerId + " is blocked");
        }
        BigDecimal total = BigDecimal.ZERO;
        for (Line line : lines) {
            total = total.add(line.net()).add(tax(customer, line));
        }
        int days = total.compareTo(LARGE_INVOICE) >= 0 ? 30 : 14;
        return new Invoice(customerId, total, LocalDate.now(clock).plusDays(days), false);
    }

    /** Gives what happened: settled, not-due, paid, retry or failed. */
    public String collect(Invoice invoice) {
        if (invoice.paid()) {
            return "settled";
        }
        if (LocalDate.now(clock).isBefore(invoice.due())) {
            return "not-due";
        }
        try {
            gateway.charge(invoice.customerId(), invoice.total());
            return "paid";
        } catch (DeclinedException e) {
            return e.getCode() == DeclinedException.INSUFFICIENT_FUNDS ? "retry" : "failed";
        }
    }

    private static BigDecimal tax(Customer customer, Line line) {
        if (Vat.isReverseCharged(customer.getCountry(), customer.getVatId())) {
            return BigDecimal.ZERO;
        }
        return Vat.on(line.net(), Vat.percent(customer.getCountry(), line.category()));
    }
}
