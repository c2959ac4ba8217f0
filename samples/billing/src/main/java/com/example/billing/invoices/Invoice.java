package com.example.billing.invoices;

import java.math.BigDecimal;
import java.time.LocalDate;

public record Invoice(String customerId, BigDecimal total, LocalDate due, boolean paid) {}
