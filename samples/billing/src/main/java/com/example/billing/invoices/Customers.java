package com.example.billing.invoices;

import java.util.Optional;

public interface Customers {
    Optional<Customer> findById(String customerId);
}
