package com.example.lending.loans;

import jakarta.servlet.http.HttpServletRequest;
import java.math.BigDecimal;
import java.security.Principal;
import java.time.LocalDate;
import java.util.List;
import lombok.RequiredArgsConstructor;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequiredArgsConstructor
public class LoanController {
    private final LoanService service;

    @PostMapping("/members")
    public ResponseEntity<Member> register(@RequestBody MemberForm form) {
        return ResponseEntity.status(HttpStatus.CREATED).body(service.register(form));
    }

    @GetMapping("/members/{memberId}/loans")
    public ResponseEntity<List<Loan>> loans(@PathVariable Long memberId) {
        List<Loan> loans = service.loansOf(memberId);
        return loans.isEmpty() ? ResponseEntity.noContent().build() : ResponseEntity.ok(loans);
    }

    @PostMapping("/members/{memberId}/loans")
    public Loan lend(@PathVariable Long memberId, @RequestParam Long bookId) {
        return service.lend(memberId, bookId, LocalDate.now());
    }

    /** Only the librarian may waive a fine. */
    @PostMapping("/loans/{loanId}/return")
    public ResponseEntity<BigDecimal> takeBack(
            @PathVariable Long loanId, @RequestParam int lateDays, HttpServletRequest request, Principal user) {
        if (!"yes".equals(request.getHeader("X-Waive-Fine"))) {
            return ResponseEntity.ok(service.takeBack(loanId, lateDays));
        }
        if (user == null || !"librarian".equals(user.getName())) {
            return ResponseEntity.status(HttpStatus.FORBIDDEN).build();
        }
        return ResponseEntity.ok(service.takeBack(loanId, 0));
    }

    @ExceptionHandler(IllegalStateException.class)
    public ResponseEntity<String> refuse(IllegalStateException refusal) {
        return ResponseEntity.status(HttpStatus.CONFLICT).body(refusal.getMessage());
    }
}
