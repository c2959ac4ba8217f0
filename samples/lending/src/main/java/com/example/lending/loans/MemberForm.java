package com.example.lending.loans;

import lombok.Data;

@Data
public class MemberForm {
    private String name;
    private String email;
}
