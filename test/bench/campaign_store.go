package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"net/http"
	"time"

	"ringlet/client/wire"
	"ringlet/test/rig"
)

const (
	campaigns = 60
	// One recipient in clickEvery clicks, and every other one of those twice.
	clickEvery = 25
	browser    = "Mozilla/5.0 (Android 15; Mobile; rv:140.0) Gecko/140.0 Firefox/140.0"
)

// A campaignStore is a node whose one workspace has 99% of its links in campaigns.
type campaignStore struct {
	node *rig.Node
	size int
	// recipients is the number of links in each campaign.
	recipients int
}

func campaignTag(number int) string { return fmt.Sprintf("send-%02d", number) }

// recipientOf returns what makes a link one recipient's in a campaign.
func recipientOf(tag string) func(rig.Fields, *rand.Rand) {
	return func(fields rig.Fields, _ *rand.Rand) {
		fields["tags"] = []string{tag}
		fields["title"] = "Newsletter offer"
		fields["ref"] = randomText(12)
		fields["style"] = "compact" // these codes have no limit for each second
	}
}

// byHand returns what makes a link look like one that a person made.
func byHand(tag func() string) func(rig.Fields, *rand.Rand) {
	subjects := []string{"Webinars", "Pricing", "Careers", "Handbook", "Roadmap"}
	return func(fields rig.Fields, random *rand.Rand) {
		fields["tags"] = []string{tag()}
		fields["title"] = fmt.Sprintf("%s for team %d", subjects[random.IntN(len(subjects))], random.IntN(1000))
	}
}

// fillCampaigns stores the links through the API, and clicks some of them.
func (l *lab) fillCampaigns(ctx context.Context, node *rig.Node, size int) (*campaignStore, error) {
	log.Printf("  storing %s links", whole(float64(size)))
	began := time.Now()
	s := &campaignStore{node: node, size: size, recipients: size * 99 / 100 / campaigns}
	send := func(n int, add func(rig.Fields, *rand.Rand)) ([]link, error) {
		return l.sendBatchesWith(ctx, node.Client, n, min(batchSize, max(n/4, 1)), 4, add)
	}
	// What the searches look for is the oldest of all, and so the hardest to find.
	if _, err := node.Create(rig.Fields{"longUrl": rig.NewURL(), "title": "Newsletter June", "tags": []string{"summer-fair"}}); err != nil {
		return nil, err
	}
	handMade := size - 1 - campaigns*s.recipients
	perTopic := handMade / 2 / campaigns
	if _, err := send(handMade-campaigns*perTopic, byHand(func() string { return "order-" + randomText(8) })); err != nil {
		return nil, firstOf(err)
	}
	var clicked []link
	for number := range campaigns {
		links, err := send(s.recipients, recipientOf(campaignTag(number)))
		if err == nil {
			_, err = send(perTopic, byHand(func() string { return fmt.Sprint("topic-", number) }))
		}
		if err != nil {
			return nil, firstOf(err)
		}
		for i := 0; i < len(links); i += clickEvery {
			clicked = append(clicked, links[i])
		}
	}
	log.Printf("    %s links a second; clicking %s", whole(float64(size)/time.Since(began).Seconds()), whole(float64(len(clicked))))
	if err := errors.Join(click(ctx, node, clicked), click(ctx, node, clicked[:len(clicked)/2]), awaitClicks(node)); err != nil {
		return nil, err
	}
	return s, rig.Poll(3*rig.Patience, s.checkFigures)
}

// click opens each link once, as a person does.
func click(ctx context.Context, node *rig.Node, links []link) error {
	person := rig.NewClient(node.URL, "").With("User-Agent", browser)
	return firstOf(rig.Each(len(links), connections, func(i int) error {
		return errors.Join(ctx.Err(), person.Call(http.MethodGet, "/"+links[i].code, nil, nil, http.StatusFound))
	}))
}

func (s *campaignStore) clicked() int { return (s.recipients + clickEvery - 1) / clickEvery }

// checkFigures fails until the list of campaigns has every link and every recipient who clicked.
func (s *campaignStore) checkFigures() error {
	var page wire.Tags
	if err := s.node.Call(http.MethodGet, "/api/v1/tags?q=send-&limit=100", nil, &page, http.StatusOK); err != nil {
		return err
	}
	for _, tag := range page.Tags {
		if tag.Links != int64(s.recipients) || tag.ClickedLinks != int64(s.clicked()) {
			return fmt.Errorf("%+v should have %d links, %d of them clicked", *tag, s.recipients, s.clicked())
		}
	}
	if len(page.Tags) != campaigns {
		return fmt.Errorf("%d of %d campaigns are listed", len(page.Tags), campaigns)
	}
	return nil
}
