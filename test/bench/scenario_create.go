package main

import "context"

// singleCreates measures durable creates, one to a request, against nginx's redirects.
func singleCreates(ctx context.Context, l *lab) ([]figure, error) {
	node, links, err := l.startSeeded(ctx)
	if err != nil {
		return nil, err
	}
	nginx, err := l.startNginx(ctx, links)
	if err != nil {
		return nil, err
	}
	work := l.creates("create.lua")
	runs, err := l.interleave(ctx, nginx, ringletUnder(node, work))
	if err != nil {
		return nil, err
	}
	return []figure{runs.figure("CPU per durable create", 12)}, l.profile(ctx, "create", node, work)
}
