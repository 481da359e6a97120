package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"
)

// reading is what came of a fetch.
type reading struct {
	text            string
	codes           []string
	warnings        string
	err, incomplete error
}

func read(ctx context.Context, t *testing.T, p Product, url, key string) (r reading) {
	t.Helper()
	at, err := Locate(p, url)
	if err != nil {
		t.Fatal(err)
	}
	at.Key = cmp.Or(key, at.Key)
	note := func(err error) { r.warnings += err.Error() + "\n" }
	f, err := List(ctx, Options{Location: at, Timeout: time.Minute, Progress: func(string, int, int) {}, Waiting: note, Warning: note})
	if err != nil {
		r.err = err
		return r
	}
	defer f.Close()
	r.err = f.Complete(ctx)
	r.incomplete = f.Incomplete()
	var text strings.Builder
	_, _ = f.WriteTo(&text) // the text shows a failure
	r.text = text.String()
	for line := range f.Count() {
		r.codes = append(r.codes, strings.TrimPrefix(f.ShortURL(line+1), "https://s.test/"))
	}
	slices.Sort(r.codes)
	return r
}

func (s *standIn) read(t *testing.T, p Product) reading {
	t.Helper()
	return read(t.Context(), t, p, s.serve(t, p).url, goodKey)
}

// expect wants a whole reading that has each of these codes, and none twice.
func (r reading) expect(t *testing.T, want []string) {
	t.Helper()
	if r.err != nil || r.incomplete != nil {
		t.Fatal(r.err, r.incomplete)
	}
	if len(slices.Compact(slices.Clone(r.codes))) != len(r.codes) {
		t.Error("a link came twice")
	}
	for _, code := range want {
		if _, found := slices.BinarySearch(r.codes, code); !found {
			t.Fatalf("%s is missing among %d links", code, len(r.codes))
		}
	}
}

func says(t *testing.T, got any, wanted ...string) {
	t.Helper()
	text := fmt.Sprint(got)
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			t.Errorf("%q is not in %.600q", want, text)
		}
	}
	if strings.Contains(text, "s3cret") {
		t.Errorf("the key is in %q", text)
	}
}

func each(t *testing.T, products []Product, test func(*testing.T, Product)) {
	t.Parallel()
	for _, p := range products {
		t.Run(string(p), func(t *testing.T) {
			t.Parallel()
			test(t, p)
		})
	}
}

func TestReadsEveryPage(t *testing.T) {
	each(t, Products(), func(t *testing.T, p Product) {
		for _, s := range []*standIn{{}, {codes: codes(21), maxPage: 7}, {codes: codes(520)}} {
			r := s.read(t, p)
			r.expect(t, s.codes)
			if len(r.codes) != len(s.codes) {
				t.Errorf("got %d links of %d", len(r.codes), len(s.codes))
			}
		}
	})
}

func TestLinksMadeAndDeletedMeanwhile(t *testing.T) {
	each(t, Products(), func(t *testing.T, p Product) {
		for name, change := range map[string]func(all []string, call int) []string{
			"made":    func(all []string, call int) []string { return slices.Insert(all, 0, fmt.Sprint("a", 999-call)) },
			"deleted": func(all []string, _ int) []string { return all[min(1, len(all)-40):] },
			"replaced": func(all []string, call int) []string {
				return append([]string{fmt.Sprint("a", 999-call)}, slices.Delete(all, 12, 13)...)
			},
			"many deleted": func(all []string, call int) []string {
				if call == 6 {
					return all[35:]
				}
				return all
			},
		} {
			t.Run(name, func(t *testing.T) {
				s := &standIn{codes: codes(80), maxPage: 10, admin: true}
				s.before = func(http.ResponseWriter, *http.Request) bool {
					s.codes = change(s.codes, len(s.calls))
					return false
				}
				r := s.read(t, p)
				r.expect(t, slices.DeleteFunc(s.codes, func(code string) bool { return code[0] == 'a' }))
			})
		}
	})
}

// Here each pass has its pages end at the same links, so another pass alone would miss the same one again.
func TestReadsBackAfterADeletion(t *testing.T) {
	t.Parallel()
	s := &standIn{codes: codes(30), maxPage: 10, admin: true}
	s.before = func(_ http.ResponseWriter, r *http.Request) bool {
		switch {
		case r.FormValue("skip") == "10":
			s.codes = codes(30)[3:]
		case r.FormValue("limit") != "10":
			s.codes = codes(30)
		}
		return false
	}
	s.read(t, Kutt).expect(t, codes(30))
}

func TestLinksOfOneSecondChangePlaces(t *testing.T) {
	each(t, []Product{Shlink, YOURLS, Kutt}, func(t *testing.T, p Product) {
		s := map[Product]*standIn{
			Shlink: {codes: codes(900), tied: 900}, YOURLS: {codes: codes(2100), tied: 300}, Kutt: {codes: codes(200), tied: 7},
		}[p]
		s.read(t, p).expect(t, s.codes)
	})
}

func TestAListThatStaysShortIsIncomplete(t *testing.T) {
	t.Parallel()
	s := &standIn{before: func(w http.ResponseWriter, _ *http.Request) bool {
		return answer(w, http.StatusOK, fields{"total": 1_000_000, "data": []fields{{"address": "same"}}})
	}}
	says(t, s.read(t, Kutt).incomplete, "says that it has 1000000, and gave 1 ")
}

func TestURLWithOrWithoutThePathOfTheAPI(t *testing.T) {
	each(t, Products(), func(t *testing.T, p Product) {
		s := (&standIn{codes: codes(2)}).serve(t, p)
		for _, path := range map[Product][]string{
			Shlink: {"/", "/rest", "/rest/v2/", "/rest/v3/short-urls?itemsPerPage=-1"},
			YOURLS: {"/", "/yourls-api.php", "/admin/", "/admin/tools.php"},
			Kutt:   {"/", "/api", "/api/v2", "/api/v2/links"},
			Bitly:  {"/", "/v4", "/v4/groups", "/v4/groups/G1/bitlinks"},
		}[p] {
			read(t.Context(), t, p, s.url+path, goodKey).expect(t, s.codes)
		}
		read(t.Context(), t, p, strings.TrimPrefix(s.url, "http://"), goodKey).expect(t, s.codes)
	})
}

func TestWrongKeyOrURL(t *testing.T) {
	each(t, Products(), func(t *testing.T, p Product) {
		s := (&standIn{codes: codes(2)}).serve(t, p)
		if err := read(t.Context(), t, p, s.url, "s3cret-but-wrong").err; !errors.Is(err, ErrKeyRefused) {
			t.Errorf("a wrong key gave %v", err)
		}
		says(t, read(t.Context(), t, p, s.url+"/typo", goodKey).err, "404 Not Found", p.ExampleURL())
		says(t, read(t.Context(), t, p, "https://me:s3cret@"+strings.TrimPrefix(s.url, "http://"), goodKey).err, "cannot reach")

		for want, handler := range map[string]func(http.ResponseWriter){
			"with a web page":          func(w http.ResponseWriter) { fmt.Fprint(w, `<html><script>x = {"a": 1}</script></html>`) },
			"other than its links":     func(w http.ResponseWriter) { fmt.Fprint(w, `{"status": "ok"}`) },
			`("KEY is no key"); check`: func(w http.ResponseWriter) { answer(w, 401, fields{"message": goodKey + " is no key"}) },
		} {
			other := &standIn{before: func(w http.ResponseWriter, _ *http.Request) bool { handler(w); return true }}
			says(t, other.read(t, p).err, want)
		}
	})
}

func TestTheKeyStaysOnItsHost(t *testing.T) {
	each(t, Products(), func(t *testing.T, p Product) {
		elsewhere := (&standIn{codes: codes(2)}).serve(t, p)
		s := &standIn{codes: codes(2)}
		s.before = func(w http.ResponseWriter, r *http.Request) bool {
			rest, moved := strings.CutPrefix(r.URL.String(), "/at/moved")
			if moved {
				http.Redirect(w, r, "/at"+rest, http.StatusMovedPermanently)
			}
			rest, left := strings.CutPrefix(r.URL.String(), "/at/left")
			if left {
				http.Redirect(w, r, elsewhere.url+rest, http.StatusTemporaryRedirect)
			}
			return moved || left
		}
		s.serve(t, p)
		read(t.Context(), t, p, s.url+"/moved", goodKey).expect(t, s.codes)
		says(t, read(t.Context(), t, p, s.url+"/left", goodKey).err, elsewhere.url, "where the key is not sent")
		if elsewhere.callsTo("/") > 0 {
			t.Error("the redirect was followed")
		}
	})
}

func TestWaitsOutFailuresAndRateLimits(t *testing.T) {
	t.Parallel()
	s := &standIn{codes: codes(5), maxPage: 1, admin: true}
	var limited time.Time
	s.before = func(w http.ResponseWriter, _ *http.Request) bool {
		switch len(s.calls) {
		case 1:
			return answer(w, http.StatusBadGateway, nil)
		case 3:
			fmt.Fprint(w, `{"total": 5, "data": [{"addr`)
			return true
		case 5:
			w.Header().Set("Content-Length", "100")
			return answer(w, http.StatusOK, nil)
		case 7:
			limited = time.Now()
			w.Header().Set("Retry-After", "2")
			return answer(w, http.StatusTooManyRequests, nil)
		case 8:
			if waited := time.Since(limited); waited < 2*time.Second {
				t.Errorf("came back after %s", waited)
			}
		}
		return false
	}
	r := s.read(t, Kutt)
	r.expect(t, s.codes)
	says(t, r.warnings, "502 Bad Gateway", "cut off", "unexpected EOF", "a pause of 2s")
}

func TestALongPauseEndsTheReadingOrCanBeInterrupted(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	s := &standIn{}
	s.before = func(w http.ResponseWriter, _ *http.Request) bool {
		pause := 24 * time.Hour
		if len(s.calls) > 1 {
			pause = time.Hour
			time.AfterFunc(50*time.Millisecond, cancel)
		}
		w.Header().Set("Retry-After", time.Now().Add(pause).UTC().Format(http.TimeFormat))
		return answer(w, http.StatusTooManyRequests, nil)
	}
	says(t, read(ctx, t, Shlink, s.serve(t, Shlink).url, goodKey).err, "rate limit; try again later")
	if err := read(ctx, t, Shlink, s.url, goodKey).err; !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
