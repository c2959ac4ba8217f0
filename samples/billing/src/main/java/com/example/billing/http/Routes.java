package com.example.billing.http;

import com.example.billing.invoices.Invoice;
import com.example.billing.invoices.InvoiceService;
import com.example.billing.invoices.Line;
import com.example.billing.invoices.Terms;
import com.example.billing.tax.Vat;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Turns requests into calls, and refusals into statuses. */
public class Routes {
    private final InvoiceService invoices;

    public Routes(InvoiceService invoices) {
        this.invoices = invoices;
    }

    /** A route is a method and a path, such as {@code POST /invoices}. */
    public Reply answer(String route, Map<String, String> form) {
        try {
            return switch (route) {
                case "POST /invoices" -> issue(form);
                case "POST /collections" -> collect(form);
                case "GET /rebate" -> cents(Terms.rebate(field(form, "code"), Long.parseLong(field(form, "cents"))));
                case "GET /late-fee" -> cents(Terms.lateFee(Integer.parseInt(field(form, "days"))));
                default -> new Reply(404, "No such route");
            };
        } catch (IllegalArgumentException | DateTimeException e) {
            return new Reply(400, e.getMessage());
        } catch (IllegalStateException e) {
            return new Reply(409, e.getMessage());
        }
    }

    private Reply issue(Map<String, String> form) {
        List<Line> lines = new ArrayList<>();
        for (String line : field(form, "lines").split(",")) {
            String[] parts = line.split(":");
            if (parts.length != 4) {
                throw new IllegalArgumentException("A line is sku:quantity:price:category");
            }
            lines.add(new Line(
                    parts[0], Integer.parseInt(parts[1]), new BigDecimal(parts[2]), Vat.Category.valueOf(parts[3])));
        }
        Invoice invoice = invoices.issue(field(form, "customer"), lines);
        return new Reply(201, invoice.total() + " due " + invoice.due());
    }

    private Reply collect(Map<String, String> form) {
        BigDecimal total = new BigDecimal(field(form, "total"));
        LocalDate due = LocalDate.parse(field(form, "due"));
        return new Reply(200, invoices.collect(new Invoice(field(form, "customer"), total, due, false)));
    }

    private static Reply cents(long cents) {
        return new Reply(200, cents + " cents");
    }

    private static String field(Map<String, String> form, String name) {
        String value = form.get(name);
        if (value == null) {
            throw new IllegalArgumentException("Missing " + name);
        }
        return value;
    }
}
