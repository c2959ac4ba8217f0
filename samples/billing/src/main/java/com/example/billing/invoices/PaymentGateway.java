package com.example.billing.invoices;

import java.math.BigDecimal;

public interface PaymentGateway {
    void charge(String customerId, BigDecimal amount) throws DeclinedException;
}
