package com.example.billing.http;

public record Reply(int status, String text) {}
