package gitserver

import (
	"io"
	"log"
	"net/http"
	"net/http/cgi"
)

func (s *Server) authenticated(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, request *http.Request) {
		user, password, _ := request.BasicAuth()
		s.mu.Lock()
		known := user == Username && password == s.password
		s.mu.Unlock()
		if !known {
			w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
			http.Error(w, ErrorBody, http.StatusUnauthorized)
			return
		}
		next(w, request)
	}
}

func (s *Server) serveHTTP(w http.ResponseWriter, request *http.Request) {
	repository := s.repository(request.URL.Path)
	if request.Method == http.MethodPost {
		repository.fetches.Add(1)
	} else {
		repository.listings.Add(1)
	}
	fault := repository.awaitFault(request.Context())
	if fault == ServerError {
		http.Error(w, ErrorBody, http.StatusInternalServerError)
		return
	}
	backend := &cgi.Handler{
		Path:   s.git,
		Args:   []string{"http-backend"},
		Env:    append([]string{"GIT_PROJECT_ROOT=" + s.root, "GIT_HTTP_EXPORT_ALL=1"}, isolated...),
		Logger: log.New(io.Discard, "", 0),
		Stderr: io.Discard,
	}
	backend.ServeHTTP(httpReply{w, &reply{to: w, repository: repository, fault: fault}}, request)
}

type httpReply struct {
	http.ResponseWriter
	body io.Writer
}

func (r httpReply) Write(p []byte) (int, error) { return r.body.Write(p) }
