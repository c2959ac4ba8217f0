package com.example.lending.loans;

import java.math.BigDecimal;
import lombok.Getter;
import lombok.Setter;

@Getter
@Setter
public class Book {
    private Long id;
    private String title;
    private BigDecimal price;
    private Integer stock;
}
