package node

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"time"

	"ringlet/idgen"
	"ringlet/internal/outbound/webhook"
	"ringlet/internal/service/access"
)

const (
	keepDeleted = 90 * 24 * time.Hour
	// keepForever stands in for statistics that are never dropped.
	keepForever = 100 * 365 * 24 * time.Hour
)

// settings is a Config that has been checked and completed.
type settings struct {
	Config
	style idgen.Style
	front *front
	// operators are those of OIDC, as memberships spell them.
	operators    []string
	webhookGuard webhook.Guard
	// expiredFor is how long an expired link is kept. GoneFor is that for a deleted one.
	expiredFor time.Duration
}

func newSettings(cfg Config) (s *settings, err error) {
	s = &settings{Config: cfg}
	s.expiredFor = s.GoneFor
	if s.GoneFor == DefaultGoneFor {
		s.GoneFor = keepDeleted
		s.expiredFor = max(keepDeleted, cmp.Or(s.StatsRetention, keepForever))
	}
	switch {
	case s.DataDir == "" && len(s.Cassandra.Hosts) == 0:
		return s, errors.New("--data-dir is empty: name the folder for the links")
	case s.DefaultTTL < 0 || s.GoneFor < 0 || s.StatsRetention < 0 || s.FailedLoginRate < 0:
		return s, errors.New("--default-ttl, --gone-for, --stats-retention and --failed-login-rate must not be negative")
	case s.CDNTTL != 0 && s.CDNTTL < time.Second:
		return s, errors.New("--cdn-ttl must be at least 1s, or off")
	}
	if s.style, err = idgen.ParseStyle(s.CodeStyle); err != nil {
		return s, fmt.Errorf("--code-style: %w", err)
	}
	for flag, secret := range map[string]string{
		"--admin-key": s.AdminKey, "--cluster-secret": s.ClusterSecret, "--cluster-secret-also": s.ClusterSecretAlso,
	} {
		if err := access.CheckKey(secret); secret != "" && err != nil {
			return s, fmt.Errorf("%s %w", flag, err)
		}
	}
	if s.webhookGuard, err = webhook.NewGuard(s.WebhookNetworks); err != nil {
		return nil, fmt.Errorf("--webhook-networks: %w", err)
	}
	if err := cmp.Or(s.checkCluster(), s.CDNPurge.Check(), s.Kafka.Check(), s.checkPeople(), s.OIDC.check()); err != nil {
		return s, err
	}
	if len(s.Cassandra.Hosts) == 0 && s.Region == "" {
		s.Region = "local"
	}
	if s.front, err = newFront(&s.Serving, s.ACME.On); err != nil {
		return s, err
	}
	return s, s.checkACME()
}

func (s *settings) checkPeople() error {
	if s.AuditRetention < 0 {
		return errors.New("--audit-retention must not be negative")
	}
	for _, typed := range s.OIDC.Operators {
		who, err := access.ParseWho(typed)
		if err != nil {
			return fmt.Errorf("--oidc-operators: %w", err)
		}
		s.operators = append(s.operators, who)
	}
	return nil
}

var nodeName = regexp.MustCompile(`^[!-~]{0,200}$`)

func (s *settings) checkCluster() error {
	switch gossips := s.GossipListen != ""; {
	case !gossips && len(s.Join) > 0:
		return errors.New("--join needs --gossip-listen, as in :7946")
	case gossips && len(s.Cassandra.Hosts) == 0:
		return errors.New("--gossip-listen needs --cassandra: the embedded store serves one node")
	case gossips && s.ClusterSecret == "":
		return errors.New("--gossip-listen needs --cluster-secret: 16 characters or more, the same on every node of the region")
	case s.Advertise != "" && net.ParseIP(s.Advertise) == nil:
		return fmt.Errorf("--advertise %q is not an IP address", s.Advertise)
	case !nodeName.MatchString(s.NodeName):
		return errors.New("--node-name must be up to 200 ASCII characters, without spaces")
	}
	parsed, err := url.Parse(s.RegionURL)
	if s.RegionURL != "" && (err != nil || !isWebURL(parsed)) {
		return fmt.Errorf("--region-url %q must be http:// or https:// and a host, as in https://eu.short.example", s.RegionURL)
	}
	return nil
}
