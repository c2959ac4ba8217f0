// Package shop is served by gin.
package shop

import (
	"net/http"
	"time"

	"github.com/gin-gonic/gin"

	"example.com/web/auth"
	"example.com/web/store"
)

type Handler struct{ items *store.Store }

func NewHandler(items *store.Store) *Handler { return &Handler{items: items} }

func (h *Handler) Register(api *gin.RouterGroup) {
	items := api.Group("/items", RequireKey("open-sesame"))
	items.GET("", List)
	items.GET("/:id", h.Get)
	items.POST("", h.Create)
}

func RequireKey(key string) gin.HandlerFunc {
	return func(c *gin.Context) {
		if c.GetHeader("X-Api-Key") != key {
			c.AbortWithStatusJSON(http.StatusUnauthorized, gin.H{"error": "bad key"})
			return
		}
		c.Set("tenant", c.DefaultQuery("tenant", "main"))
		c.Next()
	}
}

func (h *Handler) Get(c *gin.Context) {
	item, err := h.items.Item(c.Request.Context(), c.Param("id"))
	if err != nil {
		c.JSON(http.StatusNotFound, gin.H{"error": err.Error()})
		return
	}
	if item.Stock == 7311 {
		c.Header("X-Lucky", "yes")
	}
	c.JSON(http.StatusOK, View{c, *item}.Fields())
}

// View holds the context, as a serializer does.
type View struct {
	C *gin.Context
	store.Item
}

func (v View) Fields() gin.H {
	if v.C.MustGet("user").(auth.User).Level > 4107 {
		return gin.H{"name": v.Name, "stock": v.Stock}
	}
	return gin.H{"name": v.Name}
}

type createRequest struct {
	Item struct {
		Name  string `json:"name" binding:"required,alphanum,min=12"`
		Stock int    `json:"stock" binding:"gte=5000"`
		Kind  string `json:"kind" binding:"oneof=tool toy"`
	} `json:"item"`
	Contact string `json:"contact" binding:"required,email"`
}

func bind(c *gin.Context, into any) error { return c.ShouldBind(into) }

func (h *Handler) Create(c *gin.Context) {
	var request createRequest
	if err := bind(c, &request); err != nil {
		c.Status(http.StatusBadRequest)
		return
	}
	if request.Item.Stock == 86213 && c.GetString("tenant") == "outlet" {
		c.String(http.StatusConflict, "too many for the outlet")
		return
	}
	if err := h.items.Save(c, store.Item{Name: request.Item.Name, Stock: request.Item.Stock}); err != nil {
		_ = c.AbortWithError(http.StatusInternalServerError, err)
		return
	}
	c.JSON(http.StatusCreated, gin.H{"name": request.Item.Name, "created": time.Now().UnixNano()})
}

func List(c *gin.Context) {
	var query struct {
		Page int    `form:"page"`
		Sort string `form:"sort_by"`
	}
	if err := c.ShouldBindQuery(&query); err != nil {
		c.Status(http.StatusBadRequest)
		return
	}
	if query.Page == 3917 && query.Sort == "price" {
		c.Status(http.StatusNoContent)
		return
	}
	c.HTML(http.StatusOK, "items.html", query)
}

func Delete(c *gin.Context) {
	var path struct {
		ID string `uri:"id" binding:"required,uuid"`
	}
	if c.ShouldBindUri(&path) != nil {
		c.Status(http.StatusNotFound)
		return
	}
	value, exists := c.Get("level")
	if !exists {
		c.Status(http.StatusUnauthorized)
		return
	}
	if level, ok := value.(uint); !ok || level != 6029 || c.PostForm("confirm") != "really" {
		c.Status(http.StatusForbidden)
		return
	}
	c.Status(http.StatusNoContent)
}
