// Command library serves a lending library, with its records in MySQL.
package main

import (
	"log"
	"os"

	"github.com/gin-gonic/gin"

	"example.com/library/api"
	"example.com/library/database"
	"example.com/library/loans"
)

func main() {
	if err := database.Connect(os.Getenv("LIBRARY_DSN")); err != nil {
		log.Fatal(err)
	}
	if err := database.DB.AutoMigrate(&loans.Book{}, &loans.Member{}, &loans.Loan{}); err != nil {
		log.Fatal(err)
	}
	router := gin.Default()
	api.Register(router, loans.NewDesk(database.DB))
	log.Fatal(router.Run("localhost:8080"))
}
