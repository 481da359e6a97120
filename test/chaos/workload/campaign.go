package workload

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"time"

	"ringlet/internal/concurrency/wait"
	"ringlet/test/chaos/history"
	"ringlet/test/rig"
)

const (
	// campaignLinks makes a mend's job take longer than the mend may.
	campaignLinks = 500
	// watchedLinks of a campaign are in the history. They are its oldest, which a job comes to last.
	watchedLinks = 3
	mendEvery    = 10 * time.Second
	// jobPatience allows for a job that another region must take over.
	jobPatience = 2 * time.Minute
)

// campaign is the links of one tag, which is mended again and again.
type campaign struct {
	watched []string
	// jobs are those of the mends that were accepted.
	jobs []string
}

// MakeCampaign makes the links that [Workload.Run] mends.
func (w *Workload) MakeCampaign() error {
	n := w.Nodes[0]
	batch := make([]rig.Fields, campaignLinks)
	for i := range batch {
		batch[i] = rig.Fields{"longUrl": w.newURL(), "tags": []string{w.Name}, "ref": fmt.Sprint(i)}
	}
	// A Cassandra that has just started may be too slow for the first attempt.
	return rig.Poll(rig.Patience, func() error {
		op := history.Op{Kind: history.Create}
		client := n.Client().With("Idempotency-Key", w.Name)
		answer := w.sendAs(n, client, &op, http.MethodPost, links+"/batch", rig.Fields{"links": batch})
		made := decode[struct{ Results []struct{ Link *rig.Link } }](answer)
		for i := range batch {
			if i >= len(made.Results) || made.Results[i].Link == nil {
				return fmt.Errorf("make a campaign: %v", &op)
			}
		}
		for _, result := range made.Results[:watchedLinks] {
			op.Code, op.URL = result.Link.Code, result.Link.LongURL
			w.Recorder.Op(op)
			w.campaign.watched = append(w.campaign.watched, op.Code)
		}
		return nil
	})
}

// runMends retargets the campaign, one mend after another, until ctx ends.
func (w *Workload) runMends(ctx context.Context) {
	s := story{Workload: w, ctx: ctx, random: rand.New(rand.NewPCG(w.Seed, 1))}
	for pause := time.Second; wait.For(ctx, pause); {
		pause = time.Second
		if s.mended() {
			pause = mendEvery
		}
	}
}

// mended has a campaign's links cached, mends them, edits one of them at once, and
// opens them before and after the mend is due. It reports whether the mend was accepted.
func (s story) mended() bool {
	watchers := s.withEdge(3)
	followAll := func(nodes ...Node) {
		together(nodes, func(n Node) {
			for _, code := range s.campaign.watched {
				s.follow(n, code)
			}
		})
	}
	followAll(watchers[2:]...)
	writer := s.node()
	if !s.mend(writer) {
		return false
	}
	followAll(writer)
	s.change(s.node(), history.Edit, s.campaign.watched[s.random.IntN(watchedLinks)])
	for _, pause := range []time.Duration{s.upTo(time.Second), 2 * time.Second, time.Second, time.Second} {
		if wait.For(s.ctx, pause) {
			followAll(watchers...)
		}
	}
	return true
}

// mend records a mend as an edit of each watched link.
func (w *Workload) mend(n Node) (accepted bool) {
	op := history.Op{Kind: history.Edit, Mend: true, URL: w.newURL()}
	client := n.Client().With("Prefer", "respond-async")
	job := decode[rig.Job](w.sendAs(n, client, &op, http.MethodPost, "/api/v1/tags/"+w.Name+"/edit", rig.Fields{"longUrl": op.URL}))
	for _, op.Code = range w.campaign.watched {
		w.Recorder.Op(op)
	}
	if op.Acknowledged() {
		w.campaign.jobs = append(w.campaign.jobs, job.ID)
	}
	return op.Acknowledged()
}

// AwaitJobs waits until no job runs, and records how that of each accepted mend has ended.
func (w *Workload) AwaitJobs(ctx context.Context) error {
	n := w.Nodes[0]
	// The checker reports a job that has not ended.
	_ = rig.Poll(jobPatience, func() error {
		op := history.Op{Kind: history.ReadJob}
		running := decode[struct{ Jobs []any }](w.send(n, &op, http.MethodGet, "/api/v1/jobs?state=running", nil))
		if !op.Acknowledged() || len(running.Jobs) > 0 {
			return fmt.Errorf("jobs are running: %v", &op)
		}
		return nil
	})
	for _, id := range w.campaign.jobs {
		op := history.Op{Kind: history.ReadJob, Final: true}
		job := decode[rig.Job](w.send(n, &op, http.MethodGet, "/api/v1/jobs/"+id, nil))
		op.Detail += job.State
		op.Counts = map[string]int{history.JobDone: job.Done, history.JobLinks: campaignLinks}
		w.Recorder.Op(op)
	}
	return ctx.Err()
}
