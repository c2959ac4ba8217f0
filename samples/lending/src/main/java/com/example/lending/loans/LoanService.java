package com.example.lending.loans;

import jakarta.annotation.Resource;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.Comparator;
import java.util.List;
import org.springframework.beans.BeanUtils;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.util.CollectionUtils;
import org.springframework.util.StringUtils;

@Service
public class LoanService {
    @Autowired private BookMapper books;
    @Autowired private MemberMapper members;
    @Autowired private LoanMapper loans;
    @Resource private Notifier notifier;

    @Value("${lending.fine-per-day}")
    private BigDecimal finePerDay;

    @Value("${lending.most-loans}")
    private int mostLoans;

    @Value("${lending.loan-days:21}")
    private int loanDays;

    public Member register(MemberForm form) {
        Member member = new Member();
        BeanUtils.copyProperties(form, member);
        if (!StringUtils.hasText(member.getName())) {
            throw new IllegalArgumentException("A member needs a name");
        }
        member.setStatus(Member.ACTIVE);
        members.insert(member);
        return member;
    }

    @Transactional
    public Loan lend(Long memberId, Long bookId, LocalDate today) {
        Member member = members.selectById(memberId);
        if (member == null || member.getStatus() != Member.ACTIVE) {
            throw new IllegalStateException("Member " + memberId + " may not borrow");
        }
        if (loans.selectOpenByMemberId(memberId).size() >= mostLoans) {
            throw new IllegalStateException("No more than " + mostLoans + " books at once");
        }
        if (books.updateStock(bookId, -1) == 0) {
            throw new IllegalStateException("Book " + bookId + " is out");
        }
        Loan loan = new Loan();
        loan.setMemberId(memberId);
        loan.setBookId(bookId);
        loan.setDueDate(today.plusDays(loanDays));
        loan.setStatus(Loan.OPEN);
        loans.insert(loan);
        return loan;
    }

    /** The fine never exceeds the book's price. */
    @Transactional
    public BigDecimal takeBack(Long loanId, int lateDays) {
        Loan loan = loans.selectById(loanId);
        if (loan == null || loan.getStatus() != Loan.OPEN) {
            throw new IllegalStateException("Loan " + loanId + " is not open");
        }
        BigDecimal fine = BigDecimal.ZERO;
        if (lateDays > 0) {
            BigDecimal price = books.selectById(loan.getBookId()).getPrice();
            fine = finePerDay.multiply(BigDecimal.valueOf(lateDays));
            if (fine.compareTo(price) > 0) {
                fine = price;
            }
            notifier.sendFine(loan.getMemberId(), fine);
        }
        loan.setFine(fine);
        loan.setStatus(Loan.RETURNED);
        loans.update(loan);
        books.updateStock(loan.getBookId(), 1);
        return fine;
    }

    /** The earliest due comes first. */
    public List<Loan> loansOf(Long memberId) {
        List<Loan> open = loans.selectOpenByMemberId(memberId);
        if (CollectionUtils.isEmpty(open)) {
            return List.of();
        }
        open.sort(Comparator.comparing(Loan::getDueDate));
        return open;
    }
}
