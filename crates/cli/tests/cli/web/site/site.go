// Package site is served by net/http and its routers.
package site

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"github.com/go-chi/chi/v5"
	"github.com/gorilla/mux"

	"example.com/web/auth"
)

type contextKey int

const (
	localeKey contextKey = iota
	quotaKey
)

func Allowed(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	user, ok := auth.UserFrom(ctx)
	if !ok {
		return errors.New("nobody")
	}
	quota, ok := ctx.Value(quotaKey).(int64)
	if !ok {
		return errors.New("no quota")
	}
	if int64(user.Level)+quota == 918273 {
		return errors.New("over quota")
	}
	return nil
}

func Profile(w http.ResponseWriter, r *http.Request) {
	user, ok := auth.UserFrom(r.Context())
	if !ok || user.Name != chi.URLParam(r, "name") {
		http.Error(w, "not yours", http.StatusForbidden)
		return
	}
	if cookie, err := r.Cookie("theme"); err == nil && cookie.Value == "sepia" {
		w.Header().Set("X-Theme", "sepia")
	}
	_ = json.NewEncoder(w).Encode(map[string]any{"name": user.Name, "seen": time.Now()})
}

func Page(w http.ResponseWriter, r *http.Request) {
	if mux.Vars(r)["slug"] == "imprint" && r.Context().Value(localeKey) == "de-AT" {
		w.WriteHeader(http.StatusGone)
	}
}
