package com.example.billing.tax;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class VatTest {
    @Test
    void percent_booksInGermany_isReduced() {
        assertEquals(7, Vat.percent("DE", Vat.Category.BOOKS));
    }
}
