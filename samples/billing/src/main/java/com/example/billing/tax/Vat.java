package com.example.billing.tax;

import java.math.BigDecimal;
import java.math.RoundingMode;

/** Value added tax, for a seller in Germany. */
public final class Vat {
    public enum Category {
        STANDARD,
        BOOKS,
        MEDICAL
    }

    private Vat() {}

    public static int percent(String country, Category category) {
        if (category == Category.MEDICAL) {
            return 0;
        }
        boolean reduced = category == Category.BOOKS;
        return switch (country) {
            case "DE" -> reduced ? 7 : 19;
            case "AT" -> reduced ? 10 : 20;
            case "NL" -> reduced ? 9 : 21;
            default -> throw new IllegalArgumentException("No tax rates for " + country);
        };
    }

    public static BigDecimal on(BigDecimal net, int percent) {
        return net.multiply(BigDecimal.valueOf(percent)).divide(BigDecimal.valueOf(100), 2, RoundingMode.HALF_UP);
    }

    /** A business in another member state accounts for the tax itself. */
    public static boolean isReverseCharged(String country, String vatId) {
        if (vatId == null || country.equals("DE")) {
            return false;
        }
        return vatId.startsWith(country) && vatId.length() >= 10;
    }
}
