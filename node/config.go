package node

import (
	"math"
	"time"

	"ringlet/internal/outbound/cdn"
	"ringlet/internal/outbound/kafka"
	"ringlet/internal/store/cassandra"
)

// CDNPurge describes the HTTP call that drops links from a CDN.
type CDNPurge = cdn.Purge

// Cassandra says where Cassandra is and how to get in.
type Cassandra = cassandra.Access

// Kafka says where to stream clicks, and how to get in.
type Kafka = kafka.Config

// OIDC describes company sign-in by OpenID Connect.
type OIDC struct {
	// Issuer is the provider's URL. Empty means that people sign in only with keys.
	Issuer   string
	ClientID string
	// ClientSecret also goes into the signature of people's sessions, so changing it signs them out.
	ClientSecret string
	// Operators are email addresses, and groups as group:NAME.
	Operators []string
	// Scopes are asked for beside openid. None means email and profile, and groups if the provider offers it.
	Scopes []string
	// GroupsClaim is the claim that lists a person's groups. Empty means "groups".
	GroupsClaim string
	// CAFile holds the authorities to trust for the provider, instead of the system's.
	CAFile string
}

// DefaultGoneFor is the [Config.GoneFor] that keeps a deleted link for 90 days. An expired
// one stays as long as its statistics, and 90 days at least.
const DefaultGoneFor time.Duration = math.MinInt64

// Config describes one server. Start from [DefaultConfig]; [New] refuses a
// bad value with an error that names the matching flag of `ringlet serve`.
type Config struct {
	Serving
	// BaseURL is what short URLs start with. Empty means the public address.
	// It is not stored, so changing it strands no link.
	BaseURL string
	// ACME, if it is on, turns on HTTPS with a certificate for each domain that no file covers. It needs an https BaseURL.
	ACME ACME

	// DataDir is the folder of the embedded store. One process uses it at a time.
	// On either store it keeps the clicks that a stopping node could not store; without it, Run fails then.
	DataDir string
	// Cassandra, if it has hosts, is the store instead. It needs [Migrate] first.
	Cassandra Cassandra
	// Region is this node's Cassandra datacenter. One that Cassandra does not know is refused.
	Region string
	// WriteConsistency is LOCAL_QUORUM, QUORUM, EACH_QUORUM or ALL. Beyond the
	// first, creates wait for other regions, and fail while those are cut off.
	WriteConsistency string

	// BackupDir, unless it is empty, is the folder that gets a backup each BackupEvery, and keeps the last BackupKeep.
	// Of the nodes that share a store and have one, one takes each backup.
	BackupDir   string
	BackupEvery time.Duration
	BackupKeep  int

	// RegionURL is where this region alone is reached. The ring commands show it, and links to it are refused.
	RegionURL string

	// GossipListen, a TCP and UDP address, makes this node share its cache with
	// the others of its region. It needs Cassandra and ClusterSecret, and they
	// must be able to reach InternalListen.
	GossipListen string
	// Advertise is the IP address that others reach this node at. Empty means
	// that of GossipListen or, if that is every interface, a private one.
	Advertise string
	// Join has the gossip addresses, or DNS names, of some other nodes. One that
	// does not answer is tried again for ever.
	Join []string
	// NodeName is this node's place on the ring. Two nodes with one name share a
	// share. Empty means the host name and GossipListen.
	NodeName string
	// ClusterSecret, of 16 characters or more, authenticates and encrypts all that
	// nodes send each other. With a wrong one, a node serves alone.
	ClusterSecret string
	// ClusterSecretAlso is accepted too, during a rotation.
	ClusterSecretAlso string

	// AdminKey, of 16 characters or more, replaces the stored admin key.
	// Empty keeps the stored one, or asks NewAdminKey if the store has none.
	AdminKey string
	// NewAdminKey returns the admin key for a store that has none. The store
	// keeps only a hash, so it must save or show the key before it returns.
	// If it is nil too, such a store is refused.
	NewAdminKey func() (string, error)
	// OIDC, if it has an issuer, lets people sign in with their company's account.
	OIDC OIDC
	// AuditRetention is how long the audit log keeps an event. Zero is for ever. Give every node the same value.
	AuditRetention time.Duration

	// FailedLoginRate is how many wrong keys one address may try in a minute on this node, before it gets 429. Zero is no limit.
	FailedLoginRate int
	// StatsRetention is how long the series and breakdowns of clicks are kept. Zero
	// is for ever. Totals stay. Give every node the same value.
	StatsRetention time.Duration
	// Kafka, if it has brokers, gets an event for each click.
	Kafka Kafka
	// WebhookNetworks are the loopback or private addresses, or CIDR networks, that webhooks may call.
	WebhookNetworks []string

	// DefaultTTL is the life of a link made without an expiry. Zero is for ever.
	DefaultTTL time.Duration
	// GoneFor is how long an expired or deleted link answers 410 and holds its alias,
	// or [DefaultGoneFor]. A link keeps the value in force when its end was set.
	GoneFor time.Duration
	// CodeStyle is "snowflake" or "compact", for requests that name neither.
	CodeStyle string
	// Schemes are the only URL schemes that destinations may have. Empty
	// allows all but those that run or read locally.
	Schemes []string

	// CDNTTL is how long a CDN may keep a link that has no cdnTtl of its own. Zero
	// is not at all. Without CDNPurge, an edit takes that long to show.
	CDNTTL time.Duration
	// CDNPurge is the call that makes the CDN forget an edited or deleted link.
	CDNPurge CDNPurge
}

// DefaultConfig returns the defaults of `ringlet serve`, except for DataDir
// and the admin key, which the caller must choose.
func DefaultConfig() Config {
	return Config{
		Serving:          defaultServing(),
		Cassandra:        Cassandra{Keyspace: "ringlet"},
		WriteConsistency: "LOCAL_QUORUM",
		BackupEvery:      24 * time.Hour,
		BackupKeep:       7,
		FailedLoginRate:  30,
		StatsRetention:   400 * 24 * time.Hour,
		AuditRetention:   400 * 24 * time.Hour,
		Kafka:            Kafka{Topic: "ringlet.clicks"},
		GoneFor:          DefaultGoneFor,
		CodeStyle:        "snowflake",
	}
}
