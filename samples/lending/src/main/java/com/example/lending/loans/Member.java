package com.example.lending.loans;

import lombok.Getter;
import lombok.Setter;

@Getter
@Setter
public class Member {
    public static final int ACTIVE = 1;

    private Long id;
    private String name;
    private String email;
    private Integer status;
}
