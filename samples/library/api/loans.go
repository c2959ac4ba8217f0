// Package api serves the library over HTTP.
package api

import (
	"errors"
	"net/http"

	"github.com/gin-gonic/gin"

	"example.com/library/loans"
)

// Loans serves the lending desk.
type Loans struct{ Desk *loans.Desk }

// Register adds the service's routes.
func Register(router gin.IRouter, desk *loans.Desk) {
	router.GET("/books", ListBooks)
	router.GET("/books/:id", GetBook)
	router.POST("/books", AddBook)
	router.POST("/loans", Loans{desk}.Borrow)
}

// Borrow lends a book.
func (h Loans) Borrow(c *gin.Context) {
	var request struct {
		MemberID uint `json:"memberId" binding:"required"`
		BookID   uint `json:"bookId" binding:"required"`
	}
	if err := c.ShouldBindJSON(&request); err != nil {
		c.JSON(http.StatusBadRequest, gin.H{"error": "a member and a book are needed"})
		return
	}
	loan, err := h.Desk.Borrow(request.MemberID, request.BookID)
	if err != nil {
		c.JSON(statusOf(err), gin.H{"error": err.Error()})
		return
	}
	c.JSON(http.StatusCreated, loan)
}

func statusOf(err error) int {
	switch {
	case errors.Is(err, loans.ErrNotFound):
		return http.StatusNotFound
	case errors.Is(err, loans.ErrFinesDue):
		return http.StatusPaymentRequired
	case errors.Is(err, loans.ErrTooManyLoans), errors.Is(err, loans.ErrReferenceOnly), errors.Is(err, loans.ErrNoCopy):
		return http.StatusConflict
	}
	return http.StatusInternalServerError
}
