package checker

import (
	"testing"

	"ringlet/test/chaos/history"
)

func limitedTo(clicks, status int) history.Op {
	made := op(0, "us-1", history.Create, status, "a")
	made.MaxClicks = clicks
	return made
}

func TestLimited(t *testing.T) {
	once, twice := limitedTo(1, 201), limitedTo(2, 201)
	through, gone := follow(5, "us-1", 302, "a"), follow(5, "eu-1", 410, "")
	expect(t, "one of two", 0, once, through, gone, final(follow(9, "ap-1", 410, "")))
	expect(t, "both", Limited, once, through, follow(5, "eu-1", 302, "a"))
	expect(t, "both of two", 0, twice, through, follow(5, "eu-1", 302, "a"))
	expect(t, "revived by a restart", Limited, once, through, final(follow(90, "eu-1", 302, "a")))
	expect(t, "used up by nobody", Limited, once, gone)
	expect(t, "used up by one of two", Limited, twice, through, final(follow(9, "eu-1", 410, "")))
	expect(t, "used up by one who came later", Limited, once, gone, follow(6, "us-1", 302, "a"))
	expect(t, "used up by a timeout", 0, once, fault(history.Kill, "us-1", 1, 2), follow(1, "us-1", 0, ""), gone)
	expect(t, "another destination", Unique, once, follow(5, "us-1", 302, "b"))
	expect(t, "unknown", AtOnce, once, follow(5, "eu-1", 404, ""))
	expect(t, "held back", Limited, limitedTo(1, 409))
}

func TestABotLearnsNothingAndUsesNothing(t *testing.T) {
	once := limitedTo(1, 201)
	bot := func(status int, url string) history.Op { return op(2, "eu-1", history.Preview, status, url) }
	expect(t, "a page", 0, once, bot(200, ""), follow(5, "us-1", 302, "a"))
	expect(t, "a page that tells", Limited, once, bot(200, "a"))
	expect(t, "a redirect", Limited, once, bot(302, ""))
	expect(t, "it took the click", Limited, once, bot(200, ""), follow(5, "us-1", 410, ""))
	expect(t, "its failure took the click", Limited, once, stall(span(1, 2)), bot(503, ""), follow(9, "us-1", 410, ""))
	expect(t, "after the last person", 0, once, follow(1, "us-1", 302, "a"), bot(410, ""))
	expect(t, "unknown", AtOnce, once, bot(404, ""))
	expect(t, "failed for no reason", Outlive, once, bot(503, ""))
}

func TestALimitedLinkNeedsAMajority(t *testing.T) {
	made, failed := limitedTo(3, 201), follow(10, "eu-1", 503, "")
	cut, down := fault(history.Cut, "eu", 9, 30), fault(history.StoreDown, "eu", 9, 30)
	expect(t, "cut off", 0, made, cut, failed)
	expect(t, "cached, with no store", 0, made, follow(1, "eu-1", 302, "a"), follow(2, "eu-1", 302, "a"), down, failed)
	expect(t, "with the majority", Outlive, made, fault(history.Cut, "ap", 9, 30), failed)
	expect(t, "beside another visitor", Outlive, made, follow(10, "us-1", 302, "a"), failed)
	expect(t, "cut off, a slow refusal", Outlive, made, cut, lasting(failed, 7))
	expect(t, "cut off, a redirect", Limited, made, cut, follow(10, "eu-1", 302, "a"))
	expect(t, "cut off, and used up", 0, limitedTo(1, 201), follow(1, "us-1", 302, "a"), cut, follow(10, "eu-1", 410, ""))
}

func TestAPasswordHolds(t *testing.T) {
	made := op(0, "us-1", history.Create, 201, "a")
	made.Locked = true
	guess := func(status int, url string) history.Op { return op(2, "lima", history.Preview, status, url) }
	expect(t, "refused", 0, made, follow(1, "lima", 302, "a"), guess(403, ""))
	expect(t, "let in", Limited, made, guess(303, ""))
	expect(t, "a form that tells", Limited, made, guess(200, "a"))
	expect(t, "the right one is refused", Unique, made, follow(1, "lima", 403, ""))
}
