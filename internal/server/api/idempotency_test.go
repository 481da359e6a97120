package api

import (
	"encoding/hex"
	"reflect"
	"strings"
	"testing"

	"ringlet/client/wire"
	"ringlet/internal/service/links"
)

// The hashes are those of release 5178fff, with which a retry must agree.
func TestIdempotencyHashesAreFrozen(t *testing.T) {
	var bodies []string
	check := func(what string, hash [32]byte, want string) {
		if got := hex.EncodeToString(hash[:8]); got != want {
			t.Errorf("%s hashes to %s, want %s", what, got, want)
		}
	}
	for _, c := range []struct{ want, body string }{
		{"0c023a0ad3faabbc", `{"longUrl":"https://example.com/?a=1&b=<é>"}`},
		{"a2141340619c0d58", `{"longUrl":"a.test","fallbackUrl":"","forwardQuery":false,"title":null,"tags":[]}`},
		{"091e3c93f09695e1", `{"longUrl":"a.test","fallbackUrl":null,"forwardQuery":null,"cdnTtl":null,"startsAt":null,"expiresAt":null}`},
		{"dcd3d240884b3c5c", `{"forwardQuery":true,"fallbackUrl":"b.test/?x&y","startsAt":"2030-01-01t12:00:00+02:00","cdnTtl":"300s",
			"reuse":false,"redirect":301,"ttl":"9000d","ref":"r","tags":["b","a"],"title":"T","domain":"d.test","style":"compact",
			"alias":"x","longUrl":"a.test","expiresAt":"2031-01-01T00:00:00.50Z"}`},
	} {
		retry, _ := idempotency("key", read[wire.NewLink](c.body))
		check(c.body, retry.BodyHash, c.want)
		bodies = append(bodies, c.body)
	}
	retry, _ := idempotency("key", read[newLinks](`{"links":[`+strings.Join(bodies, ",")+`,{"nope":1}]}`))
	check("the batch", retry.BodyHash, "1628cf6bd418c315")
}

func TestAFieldThatIsNotGivenIsNotHashed(t *testing.T) {
	for _, field := range reflect.VisibleFields(reflect.TypeFor[wire.NewLink]()) {
		if !field.Anonymous && field.Name != "LongURL" && !strings.HasSuffix(field.Tag.Get("json"), ",omitzero") {
			t.Errorf("%s lacks omitzero, so it changes the hash of every request", field.Name)
		}
	}
}

func TestAPasswordIsNotInTheFastHash(t *testing.T) {
	hashes := func(password string) [2][32]byte {
		body := `{"longUrl":"a.test","password":"` + password + `"}`
		one, _ := idempotency("key", read[wire.NewLink](body))
		batch, _ := idempotency("key", read[newLinks](`{"links":[`+body+`]}`))
		return [2][32]byte{one.BodyHash, batch.BodyHash}
	}
	if hashes("one") != hashes("another") {
		t.Error("guesses at a password could be tried against the stored hash of its request")
	}
}

func read[T any](body string) (s strict[T]) {
	_ = s.UnmarshalJSON([]byte(body)) // keeps its error
	return s
}

func FuzzBatchBody(f *testing.F) {
	f.Add(`{"links":[{"longUrl":"a.test","cdnTtl":"5m","startsAt":null,"forwardQuery":true},{"tags":3},null]}`)
	f.Add(`{"links":[{"startsAt":{}}],"links":7`)
	f.Fuzz(func(t *testing.T, body string) {
		batch := read[newLinks](body)
		errs := []error{batch.err}
		for _, item := range batch.value.Links {
			_, err := links.NewRequest(&item.value)
			errs = append(errs, item.err, err)
		}
		for _, err := range errs {
			if _, internal := problemOf(err); err != nil && internal {
				t.Errorf("bad input is taken for the server's fault: %v", err)
			}
		}
	})
}
