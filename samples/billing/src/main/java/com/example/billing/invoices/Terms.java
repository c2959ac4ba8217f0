package com.example.billing.invoices;

import java.nio.charset.StandardCharsets;
import java.util.UUID;

/** Rebates, late fees and instalments, in cents. */
public final class Terms {
    /** The partner code itself is not kept in the source. */
    private static final UUID PARTNER_DIGEST = UUID.fromString("839ee80d-0da2-3027-9a63-937f7590019a");

    private Terms() {}

    public static long rebate(String code, long cents) {
        if (!UUID.nameUUIDFromBytes(code.getBytes(StandardCharsets.UTF_8)).equals(PARTNER_DIGEST)) {
            return 0;
        }
        if (cents > 400_000) {
            return 40_000;
        }
        return cents / 10;
    }

    public static long lateFee(int daysLate) {
        if (daysLate > 90) {
            throw new IllegalStateException("Handed over to a collection agency");
        }
        if (daysLate <= 3) {
            return 0;
        }
        if (daysLate > 120) {
            return 4_000;
        }
        return daysLate > 30 ? 1_500 : 500;
    }

    public static long instalment(long cents, int months) {
        if (months < 0 || months > 24) {
            throw new IllegalArgumentException("At most 24 months");
        }
        return (cents + months - 1) / months;
    }
}
