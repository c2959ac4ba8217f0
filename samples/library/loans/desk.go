package loans

import (
	"errors"
	"fmt"

	"gorm.io/gorm"
)

const (
	maxOpenLoans  = 5
	maxFinesCents = 2000
)

// The reasons for which a desk refuses.
var (
	ErrNotFound      = errors.New("not found")
	ErrFinesDue      = errors.New("fines must be paid first")
	ErrTooManyLoans  = errors.New("too many open loans")
	ErrReferenceOnly = errors.New("the book is for reference only")
	ErrNoCopy        = errors.New("no copy is available")
)

// Desk lends books and takes them back.
type Desk struct{ db *gorm.DB }

// NewDesk returns a desk that keeps its records in db.
func NewDesk(db *gorm.DB) *Desk { return &Desk{db: db} }

// Borrow lends a copy of a book to a member.
func (d *Desk) Borrow(memberID, bookID uint) (*Loan, error) {
	if err := d.checkMember(memberID); err != nil {
		return nil, err
	}
	loan := &Loan{BookID: bookID, MemberID: memberID}
	err := d.db.Transaction(func(tx *gorm.DB) error {
		var book Book
		if err := tx.First(&book, bookID).Error; err != nil {
			return describe("book", err)
		}
		if book.Reference {
			return ErrReferenceOnly
		}
		if book.Available < 1 {
			return ErrNoCopy
		}
		if err := tx.Model(&book).Update("available", book.Available-1).Error; err != nil {
			return fmt.Errorf("take a copy: %w", err)
		}
		return tx.Create(loan).Error
	})
	if err != nil {
		return nil, err
	}
	return loan, nil
}

func (d *Desk) checkMember(id uint) error {
	var member Member
	if err := d.db.First(&member, id).Error; err != nil {
		return describe("member", err)
	}
	if member.FinesCents > maxFinesCents {
		return ErrFinesDue
	}
	var open int64
	if err := d.db.Model(&Loan{}).Where("member_id = ? AND NOT returned", id).Count(&open).Error; err != nil {
		return fmt.Errorf("count loans: %w", err)
	}
	if open >= maxOpenLoans {
		return ErrTooManyLoans
	}
	return nil
}

// Return closes an open loan.
func (d *Desk) Return(loanID uint) error {
	result := d.db.Model(&Loan{}).Where("id = ? AND NOT returned", loanID).Update("returned", true)
	if result.Error != nil {
		return fmt.Errorf("close loan: %w", result.Error)
	}
	if result.RowsAffected == 0 {
		return ErrNotFound
	}
	return nil
}

// Borrowed lists the books that a member has not brought back.
func (d *Desk) Borrowed(email string) ([]uint, error) {
	var member Member
	if err := d.db.Preload("Loans").Where("email = ?", email).First(&member).Error; err != nil {
		return nil, describe("member", err)
	}
	var books []uint
	for _, loan := range member.Loans {
		if !loan.Returned {
			books = append(books, loan.BookID)
		}
	}
	return books, nil
}

func describe(what string, err error) error {
	if errors.Is(err, gorm.ErrRecordNotFound) {
		return fmt.Errorf("%s %w", what, ErrNotFound)
	}
	return fmt.Errorf("load %s: %w", what, err)
}
