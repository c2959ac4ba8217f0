package com.example.lending.loans;

import java.math.BigDecimal;
import java.time.LocalDate;
import lombok.Getter;
import lombok.Setter;

@Getter
@Setter
public class Loan {
    public static final int OPEN = 0;
    public static final int RETURNED = 1;

    private Long id;
    private Long bookId;
    private Long memberId;
    private LocalDate dueDate;
    private BigDecimal fine;
    private Integer status;
}
