package com.example.billing.invoices;

public class DeclinedException extends Exception {
    static final int INSUFFICIENT_FUNDS = 51;

    private static final long serialVersionUID = 1L;

    private final int code;

    public DeclinedException(int code) {
        super("Declined with code " + code);
        this.code = code;
    }

    public int getCode() {
        return code;
    }
}
