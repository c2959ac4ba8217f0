package com.example.lending.loans;

import java.math.BigDecimal;
import lombok.extern.slf4j.Slf4j;
import org.springframework.stereotype.Component;

@Slf4j
@Component
public class Notifier {
    public void sendFine(Long memberId, BigDecimal fine) {
        log.info("Member {} owes {}", memberId, fine);
    }
}
