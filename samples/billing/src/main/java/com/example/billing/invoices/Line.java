package com.example.billing.invoices;

import com.example.billing.tax.Vat;
import java.math.BigDecimal;

public record Line(String sku, int quantity, BigDecimal unitPrice, Vat.Category category) {
    public Line {
        if (quantity <= 0) {
            throw new IllegalArgumentException("Quantity must be positive: " + quantity);
        }
    }

    BigDecimal net() {
        return unitPrice.multiply(BigDecimal.valueOf(quantity));
    }
}
