package api

import (
	"errors"
	"net/http"
	"strconv"

	"github.com/gin-gonic/gin"
	"gorm.io/gorm"

	"example.com/library/database"
	"example.com/library/loans"
)

const pageSize = 20

// ListBooks answers with a page of the catalogue, or of one author's books.
func ListBooks(c *gin.Context) {
	query := database.Get().Order("title").Limit(pageSize)
	if author := c.Query("author"); author != "" {
		query = query.Where("author = ?", author)
	}
	var books []loans.Book
	if err := query.Find(&books).Error; err != nil {
		c.JSON(http.StatusInternalServerError, gin.H{"error": "cannot list books"})
		return
	}
	c.JSON(http.StatusOK, gin.H{"books": books})
}

// GetBook answers with one book.
func GetBook(c *gin.Context) {
	id, err := strconv.Atoi(c.Param("id"))
	if err != nil {
		c.JSON(http.StatusBadRequest, gin.H{"error": "the id must be a number"})
		return
	}
	var book loans.Book
	err = database.Get().First(&book, id).Error
	switch {
	case errors.Is(err, gorm.ErrRecordNotFound):
		c.JSON(http.StatusNotFound, gin.H{"error": "no such book"})
	case err != nil:
		c.JSON(http.StatusInternalServerError, gin.H{"error": "cannot load the book"})
	default:
		c.JSON(http.StatusOK, book)
	}
}

// AddBook puts a title in the catalogue.
func AddBook(c *gin.Context) {
	var request struct {
		Title  string `json:"title" binding:"required"`
		Author string `json:"author" binding:"required"`
		Copies int    `json:"copies" binding:"min=1"`
	}
	if err := c.ShouldBindJSON(&request); err != nil {
		c.JSON(http.StatusBadRequest, gin.H{"error": "a title, an author and a number of copies are needed"})
		return
	}
	book := loans.Book{Title: request.Title, Author: request.Author, Available: request.Copies}
	if err := database.Get().Create(&book).Error; err != nil {
		c.JSON(http.StatusInternalServerError, gin.H{"error": "cannot add the book"})
		return
	}
	c.JSON(http.StatusCreated, book)
}
