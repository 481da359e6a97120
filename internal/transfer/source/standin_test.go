package source

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
)

// The servers here are stand-ins, written from each product's documentation and source. None is the product itself.

const goodKey = "s3cret+key/1"

type fields = map[string]any

// standIn holds links for any of the products. Its hooks run one at a time.
type standIn struct {
	url string
	mu  sync.Mutex
	// codes are newest first.
	codes []string
	// calls has the method and URL of each request.
	calls []string
	// before runs first, and may answer in the product's place.
	before func(w http.ResponseWriter, r *http.Request) (answered bool)
	// tied, unless zero, is the number of links in each run that has one time, and so a new order in each answer.
	tied int
	// maxPage, unless zero, is a limit on pages that a proxy or a plugin has set.
	maxPage int
	// version is Shlink's or Kutt's. admin is set if the key is that of Kutt's admin.
	version float64
	admin   bool
}

func codes(n int) (all []string) {
	for i := range n {
		all = append(all, fmt.Sprintf("c%05d", i))
	}
	return all
}

// serve starts a product under the path /at.
func (s *standIn) serve(t *testing.T, p Product) *standIn {
	mux := http.NewServeMux()
	map[Product]func(*http.ServeMux){Shlink: s.shlink, YOURLS: s.yourls, Kutt: s.kutt, Bitly: s.bitly}[p](mux)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.calls = append(s.calls, r.Method+" "+r.URL.String())
		if s.before == nil || !s.before(w, r) {
			http.StripPrefix("/at", mux).ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	s.url = server.URL + "/at"
	return s
}

func (s *standIn) callsTo(part string) (n int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return strings.Count(strings.Join(s.calls, "\n"), part)
}

func answer(w http.ResponseWriter, status int, body any) bool {
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the test notices
	return true
}

func number(r *http.Request, name string, otherwise int) int {
	n, _ := strconv.Atoi(r.FormValue(name))
	return cmp.Or(n, otherwise)
}

func (s *standIn) size(asked int) int { return min(asked, cmp.Or(s.maxPage, asked)) }

func (s *standIn) page(offset, size int, link func(code string) fields) []fields {
	order := slices.Clone(s.codes)
	if s.tied > 0 {
		random := rand.New(rand.NewPCG(uint64(offset), uint64(size)))
		for run := range slices.Chunk(order, s.tied) {
			random.Shuffle(len(run), func(i, j int) { run[i], run[j] = run[j], run[i] })
		}
	}
	links := []fields{}
	for _, code := range order[min(offset, len(order)):min(offset+size, len(order))] {
		links = append(links, link(code))
	}
	return links
}

// shlink has rules for the codes that start with "rule", which are on a domain of their own.
func (s *standIn) shlink(mux *http.ServeMux) {
	version := cmp.Or(s.version, 5)
	mux.HandleFunc("GET /rest/{version}/short-urls", func(w http.ResponseWriter, r *http.Request) {
		size, page := s.size(number(r, "itemsPerPage", 10)), number(r, "page", 1)
		pages := max((len(s.codes)+size-1)/size, 1)
		switch {
		case version < 3.3 && r.PathValue("version") == "v3":
			answer(w, http.StatusNotFound, fields{"type": "NOT_FOUND"})
		case r.Header.Get("X-Api-Key") != goodKey:
			answer(w, http.StatusUnauthorized, fields{"detail": "Provided API key does not exist or is invalid."})
		case page > pages:
			answer(w, http.StatusBadRequest, fields{"detail": "no such page"})
		default:
			links := s.page((page-1)*size, size, func(code string) fields { return shlinkLink(code, version) })
			paging := fields{"currentPage": page, "pagesCount": pages, "itemsPerPage": size, "totalItems": len(s.codes)}
			answer(w, http.StatusOK, fields{"shortUrls": fields{"data": links, "pagination": paging}})
		}
	})
	mux.HandleFunc("GET /rest/v3/short-urls/{code}/redirect-rules", func(w http.ResponseWriter, r *http.Request) {
		code, rules := r.PathValue("code"), []fields{}
		hasRules := strings.HasPrefix(code, "rule")
		if hasRules {
			rules = append(rules, fields{"longUrl": "https://a.test/rule-of-" + code})
		}
		if version < 4 || hasRules != (r.FormValue("domain") == "other.test") {
			answer(w, http.StatusNotFound, fields{})
		} else {
			answer(w, http.StatusOK, fields{"redirectRules": rules})
		}
	})
}

func shlinkLink(code string, version float64) fields {
	link := fields{"shortCode": code, "shortUrl": "https://s.test/" + code, "longUrl": "https://a.test/", "domain": nil}
	hasRules := strings.HasPrefix(code, "rule")
	if hasRules {
		link["domain"] = "other.test"
	}
	if version >= 4.3 {
		link["hasRedirectRules"] = hasRules
	}
	if version < 4 {
		link["visitsCount"] = 1
	}
	return link
}

func (s *standIn) yourls(mux *http.ServeMux) {
	mux.HandleFunc("/yourls-api.php", func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("signature") != goodKey {
			answer(w, http.StatusForbidden, fields{"message": "Please log in", "errorCode": "403"})
			return
		}
		if r.FormValue("action")+r.FormValue("filter")+r.FormValue("format") != "statslastjson" {
			answer(w, http.StatusBadRequest, fields{"errorCode": "400"})
			return
		}
		var members []string
		for i, link := range s.page(number(r, "start", 0), s.size(number(r, "limit", 0)), func(code string) fields {
			return fields{"shorturl": "https://s.test/" + code, "url": "https://a.test/", "ip": "192.0.2.1", "clicks": "7"}
		}) {
			text, _ := json.Marshal(link)
			members = append(members, fmt.Sprintf(`"link_%d":%s`, i+1, text))
		}
		body := fields{"stats": fields{"total_links": strconv.Itoa(len(s.codes))}, "statusCode": "200"}
		if members != nil {
			body["links"] = json.RawMessage("{" + strings.Join(members, ",") + "}")
		}
		answer(w, http.StatusOK, body)
	})
}

// kutt's codes that start with "theirs" belong to another account.
func (s *standIn) kutt(mux *http.ServeMux) {
	list := func(w http.ResponseWriter, r *http.Request) {
		forAdmins := strings.HasSuffix(r.URL.Path, "/admin")
		if r.Header.Get("X-Api-Key") != goodKey || forAdmins && !s.admin {
			answer(w, http.StatusUnauthorized, fields{"error": "Unauthorized"})
			return
		}
		seen := &standIn{codes: slices.Clone(s.codes), tied: s.tied}
		if !s.admin || !forAdmins && (s.version != 2 || r.FormValue("all") != "true") {
			seen.codes = slices.DeleteFunc(seen.codes, func(code string) bool { return strings.HasPrefix(code, "theirs") })
		}
		links := seen.page(number(r, "skip", 0), s.size(min(number(r, "limit", 10), 50)), func(code string) fields {
			link := fields{"id": "id-" + code, "address": code, "link": "https://s.test/" + code, "visit_count": 1204}
			if forAdmins {
				link["visit_count"], link["email"] = "1,204", "ana@example.com"
				link["link"] = fields{"address": code, "link": "s.test/" + code, "url": link["link"]}
			}
			return link
		})
		answer(w, http.StatusOK, fields{"total": len(seen.codes), "data": links})
	}
	mux.HandleFunc("GET /api/v2/links", list)
	if s.version != 2 {
		mux.HandleFunc("GET /api/v2/links/admin", list)
	}
}

// bitly has the codes that start with "theirs" in a second group, and has archived those that end in 0.
func (s *standIn) bitly(mux *http.ServeMux) {
	mux.HandleFunc("GET /v4/groups", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+goodKey {
			answer(w, http.StatusForbidden, fields{"message": "FORBIDDEN"})
			return
		}
		answer(w, http.StatusOK, fields{"groups": []fields{{"guid": "G1", "name": "Ours"}, {"guid": "G2", "name": "Theirs"}}})
	})
	mux.HandleFunc("GET /v4/groups/{group}/bitlinks", func(w http.ResponseWriter, r *http.Request) {
		links, paging := []fields{}, fields{"next": "", "search_after": ""}
		for _, code := range s.codes {
			inGroup := strings.HasPrefix(code, "theirs") == (r.PathValue("group") == "G2")
			shown := !strings.HasSuffix(code, "0") || r.FormValue("archived") == "both"
			if inGroup && shown && code > r.FormValue("search_after") && len(links) < s.size(min(number(r, "size", 50), 100)) {
				links = append(links, fields{"id": "s.test/" + code, "link": "https://s.test/" + code, "long_url": "https://a.test/"})
				paging = fields{"next": "http://127.0.0.1:0/v4/elsewhere?search_after=" + code, "search_after": code}
			}
		}
		answer(w, http.StatusOK, fields{"links": links, "pagination": paging})
	})
	mux.HandleFunc("GET /v4/bitlinks/s.test/{code}/clicks/summary", func(w http.ResponseWriter, r *http.Request) {
		total := 1
		if r.FormValue("units") == "-1" {
			total = 1204
		}
		answer(w, http.StatusOK, fields{"total_clicks": total})
	})
}
