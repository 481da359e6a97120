package kafka_test

import (
	"crypto/rand"
	"net/http"
	"reflect"
	"testing"
	"time"

	"ringlet/test/rig"
)

const iPhone = "Mozilla/5.0 (iPhone; CPU iPhone OS 18_1 like Mac OS X) AppleWebKit/605.1.15 " +
	"(KHTML, like Gecko) Version/18.1 Mobile/15E148 Safari/604.1"

func TestEveryClickArrivesWithItsFields(t *testing.T) {
	t.Parallel()
	s := newStream(t, "--base-url", "https://short.test", "--trusted-proxies", "127.0.0.0/8")
	bare := s.link
	s.useLink(rig.Fields{"ref": "message \"1\"\u00e9", "tags": []string{"sms", "spring"}})
	person := s.With("User-Agent", iPhone).With("Referer", "https://news.example/story?reader=1").With("CF-IPCountry", "DE")
	clicked := event{
		Workspace: "default", Domain: "short.test", Code: s.link.Code, Ref: s.link.Ref, Tags: s.link.Tags,
		Country: "DE", Device: "mobile", Browser: "Safari", Referrer: "news.example", Region: "local", System: "ios", Destination: destination,
	}
	headed := clicked
	headed.Bot = true
	previewed := event{
		Workspace: "default", Domain: "short.test", Code: bare.Code, Tags: []string{},
		Country: "unknown", Device: "other", Browser: "other", Referrer: "direct", Region: "local", Bot: true,
		System: "other", Destination: destination,
	}
	visits := []struct {
		client *rig.Client
		method string
		times  int
		want   event
	}{
		{person, http.MethodGet, 2000, clicked},
		{person, http.MethodHead, 30, headed},
		{s.With("User-Agent", "WhatsApp/2.24.23.78 A"), http.MethodGet, 200, previewed},
	}

	began := time.Now().Truncate(time.Millisecond)
	total := 0
	rig.Check(t, s.Answers("no-such-link", http.StatusNotFound))
	for _, v := range visits {
		rig.Check(t, rig.Each(v.times, 8, func(int) error { return v.client.Call(v.method, "/"+v.want.Code, nil, nil, http.StatusFound) }))
		total += v.times
	}
	ended := time.Now()
	s.await(counts{sent: total})

	for _, got := range s.holds(total) {
		if got.ID == "" || got.Time.Before(began) || got.Time.After(ended) {
			t.Fatalf("got %+v, from clicks between %v and %v", got, began, ended)
		}
		got.ID = ""
		got.Time = time.Time{}
		matched := false
		for i := range visits {
			if reflect.DeepEqual(got, visits[i].want) && visits[i].times > 0 {
				matched = true
				visits[i].times--
			}
		}
		if !matched {
			t.Fatalf("nobody clicked %+v", got)
		}
	}
}

func TestStopDeliversTheLastClicksAndARestartRepeatsNoID(t *testing.T) {
	t.Parallel()
	s := newStream(t)
	s.click(500)
	rig.Check(t, s.Stop())
	s.holds(500)

	rig.Check(t, s.Start())
	s.click(1)
	rig.Check(t, s.Stop())
	s.holds(501)
}

func TestEventsWaitForTheirTopic(t *testing.T) {
	if b := sharedBroker(t); b.AutoCreate { // Only if the tests are shuffled or repeated.
		b.Kill()
		b.AutoCreate = false
		rig.Check(t, b.Start())
	}
	s := streamTo(t, rand.Text())
	s.click(100)
	s.awaitLog("the topic does not exist")
	s.await(counts{buffered: 100})
	rig.Check(t, s.broker.CreateTopic(s.topic))
	s.await(counts{sent: 100})
	s.awaitLog("reaching Kafka again")
	s.holds(100)

	// A topic that is made again has a new ID, which a client does not follow by itself.
	rig.Check(t, s.broker.DeleteTopic(s.topic))
	rig.Eventually(t, func() error { return s.broker.CreateTopic(s.topic) })
	s.click(50)
	s.await(counts{sent: 150})
	s.holds(50)
}
