// Package database holds the service's connection.
package database

import (
	"fmt"

	"gorm.io/driver/mysql"
	"gorm.io/gorm"
)

// DB is set once, as the service starts.
var DB *gorm.DB

// Connect opens DB.
func Connect(dsn string) error {
	db, err := gorm.Open(mysql.Open(dsn), &gorm.Config{})
	if err != nil {
		return fmt.Errorf("connect to MySQL: %w", err)
	}
	DB = db
	return nil
}

// Get returns the connection.
func Get() *gorm.DB { return DB }
