// Package loans lends books to members.
package loans

import "time"

// Book is one title, of which the library may have several copies.
type Book struct {
	ID        uint   `json:"id"`
	Title     string `json:"title"`
	Author    string `json:"author"`
	Available int    `json:"available"`
	// Reference books stay in the reading room.
	Reference bool `json:"reference"`
}

// Member is someone with a library card.
type Member struct {
	ID         uint   `json:"id"`
	Email      string `json:"email"`
	FinesCents int    `json:"finesCents"`
	Loans      []Loan `json:"loans"`
}

// Loan is a copy of a book in a member's hands.
type Loan struct {
	ID        uint      `json:"id"`
	BookID    uint      `json:"bookId"`
	MemberID  uint      `json:"memberId"`
	Returned  bool      `json:"returned"`
	CreatedAt time.Time `json:"-"`
}
