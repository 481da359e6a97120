package webhooks

import "ringlet/client/wire"

type topic struct {
	workspace string
	event     wire.WebhookEvent
}

func (s *Service) index(hooks map[string]*subscription) {
	subscribers := map[topic][]*subscription{}
	var ofClicks []string
	for _, hook := range hooks {
		for _, event := range hook.Events {
			key := topic{hook.Workspace, event}
			subscribers[key] = append(subscribers[key], hook)
			if event == wire.EventClicksCounted && len(subscribers[key]) == 1 {
				ofClicks = append(ofClicks, hook.Workspace)
			}
		}
	}
	s.subscribers.Store(&subscribers)
	s.clickSubscribers.Store(&ofClicks)
}

func (s *Service) subscribed(workspace string, event wire.WebhookEvent) []*subscription {
	return (*s.subscribers.Load())[topic{workspace, event}]
}

// Wants reports whether a workspace subscribes to an event. It reads only memory. A nil service wants none.
func (s *Service) Wants(workspace string, event wire.WebhookEvent) bool {
	return s != nil && len(s.subscribed(workspace, event)) > 0
}
