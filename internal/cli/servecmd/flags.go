package servecmd

import (
	"errors"
	"io"
	"log/slog"
	"math"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"ringlet/internal/cli/flags"
	"ringlet/internal/outbound/acme"
	"ringlet/internal/outbound/cdn"
	"ringlet/internal/outbound/oidc"
	"ringlet/node"
)

func addNodeFlags(cmd *cobra.Command, cfg *node.Config) {
	f := cmd.Flags()
	f.StringVar(&cfg.BaseURL, "base-url", "", "`URL` that short URLs start with, if not the public address")
	addACMEFlags(f, &cfg.ACME)

	f.StringVar(&cfg.DataDir, "data-dir", cfg.DataDir, "`FOLDER` that holds the links or, with --cassandra, only clicks that wait for it")
	_ = cmd.MarkFlagDirname("data-dir") // fails only for a missing flag
	addCassandraFlags(f, &cfg.Cassandra)
	f.StringVar(&cfg.Region, "region", "", "`NAME` of this node's region, which is its Cassandra datacenter")
	f.StringVar(&cfg.WriteConsistency, "write-consistency", cfg.WriteConsistency,
		"`LEVEL` of replicas that have a link before it is acknowledged: LOCAL_QUORUM, QUORUM, EACH_QUORUM or ALL")
	f.StringVar(&cfg.RegionURL, "region-url", "", "`URL` at which this region alone is reached, for the ring commands to show")
	f.StringVar(&cfg.GossipListen, "gossip-listen", "", "share the cache with the region's other nodes, gossiping on this `ADDRESS`")
	f.StringVar(&cfg.Advertise, "advertise", "", "`IP` address at which other nodes reach this one")
	f.Var(flags.List(&cfg.Join), "join", "`LIST` of other nodes' gossip addresses or DNS names")
	f.StringVar(&cfg.NodeName, "node-name", "", "`NAME` that fixes this node's place on the ring")
	flags.Secret(f, &cfg.ClusterSecret, "cluster-secret", "`SECRET` of 16 characters or more that the region's nodes share")
	flags.Secret(f, &cfg.ClusterSecretAlso, "cluster-secret-also", "another `SECRET` to accept, during a rotation")
	flags.Secret(f, &cfg.AdminKey, "admin-key", "replace the admin key with this `KEY` of 16 characters or more")

	f.Var(flags.DurationOr(&cfg.DefaultTTL, flags.Never), "default-ttl", "`DURATION` of a link made without an expiry, such as 12h or 30d")
	f.Var(flags.DurationOr(&cfg.GoneFor, "0"), "gone-for",
		"`DURATION` for which an ended link answers 410 and holds its alias; by default 90d if deleted, and --stats-retention if expired")
	flags.Choice(cmd, &cfg.CodeStyle, "code-style", "`STYLE` of generated codes, 9 or 7 characters long", flags.CodeStyles()...)
	f.Var(flags.List(&cfg.Schemes), "schemes", "allow only this `LIST` of destination schemes, such as https,mailto")
	addBackupFlags(cmd, cfg)
	addPeopleFlags(f, cfg)
	addCDNFlags(f, cfg)
	addVisitorFlags(f, cfg)
}

func addBackupFlags(cmd *cobra.Command, cfg *node.Config) {
	f := cmd.Flags()
	f.StringVar(&cfg.BackupDir, "backup-dir", "", "keep scheduled backups in this `FOLDER`, best on another disk than the data")
	_ = cmd.MarkFlagDirname("backup-dir") // fails only for a missing flag
	f.Var(flags.Duration(&cfg.BackupEvery), "backup-every", "`DURATION` from one scheduled backup to the next")
	f.Var(flags.Number(&cfg.BackupKeep, 1, 100_000), "backup-keep", "`NUMBER` of scheduled backups to keep")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if given := flags.FirstChanged(f, "backup-every", "backup-keep"); given != "" && cfg.BackupDir == "" {
			return flags.Usagef("%s needs --backup-dir, the folder for the backups", given)
		}
		return nil
	}
}

func addACMEFlags(f *pflag.FlagSet, cfg *node.ACME) {
	f.BoolVar(&cfg.On, "acme", false, "serve HTTPS, and get each domain's certificate by ACME; this agrees to the authority's terms")
	f.StringVar(&cfg.Email, "acme-email", "", "`ADDRESS` at which the authority can reach you")
	f.StringVar(&cfg.Directory, "acme-directory", acme.DefaultDirectory, "`URL` of the authority")
	f.StringVar(&cfg.CAFile, "acme-ca", "", "for --acme-directory, trust only the authorities in this PEM `FILE`")
}

func addPeopleFlags(f *pflag.FlagSet, cfg *node.Config) {
	signIn := &cfg.OIDC
	f.StringVar(&signIn.Issuer, "oidc-issuer", "", "let people sign in at the OpenID Connect provider with this `URL`")
	f.StringVar(&signIn.ClientID, "oidc-client-id", "", "`ID` under which Ringlet is registered at the provider")
	flags.Secret(f, &signIn.ClientSecret, "oidc-client-secret", "`SECRET` of --oidc-client-id; changing it signs people out")
	f.Var(flags.List(&signIn.Operators), "oidc-operators", "`LIST` of people who may act in every workspace: email addresses, or group:NAME")
	f.Var(flags.List(&signIn.Scopes), "oidc-scopes",
		"`LIST` of scopes to ask for; by default openid, email and profile, and groups if the provider offers it")
	f.StringVar(&signIn.GroupsClaim, "oidc-groups-claim", oidc.DefaultGroupsClaim, "`NAME` of the claim that lists a person's groups")
	f.StringVar(&signIn.CAFile, "oidc-ca", "", "for the provider, trust only the authorities in this PEM `FILE`")
	f.Var(flags.DurationOr(&cfg.AuditRetention, "forever"), "audit-retention", "`DURATION` for which the audit log is kept, or forever")
}

func addCDNFlags(f *pflag.FlagSet, cfg *node.Config) {
	f.Var(flags.DurationOr(&cfg.CDNTTL, "off"), "cdn-ttl",
		"`DURATION` for which a CDN may keep a link that has no cdnTtl of its own")
	f.StringVar(&cfg.CDNPurge.URL, "cdn-purge-url", "",
		"call this `URL` after an edit or delete; {keys} names links, and {key}, {code} and {url} name one")
	f.StringVar(&cfg.CDNPurge.Method, "cdn-purge-method", "POST", "HTTP `METHOD` of that call")
	flags.Secret(f, &cfg.CDNPurge.Headers, "cdn-purge-headers", "its `HEADERS`, as in \"Name: value; Other: {keys}\"")
	f.StringVar(&cfg.CDNPurge.Body, "cdn-purge-body", "", "its `BODY`")
	cfg.CDNPurge.Batch = cdn.DefaultBatch
	f.Var(flags.Number(&cfg.CDNPurge.Batch, 1, 1000), "cdn-purge-batch",
		"greatest `NUMBER` of links in one call that has {keys}")
}

func addVisitorFlags(f *pflag.FlagSet, cfg *node.Config) {
	f.Var(flags.DurationOr(&cfg.StatsRetention, "forever"), "stats-retention",
		"`DURATION` for which series and breakdowns of clicks are kept, or forever")
	f.Var(flags.Number(&cfg.FailedLoginRate, 0, 1_000_000), "failed-login-rate",
		"`NUMBER` of wrong keys that one address may try in a minute; 0 is no limit")

	f.Var(flags.List(&cfg.WebhookNetworks), "webhook-networks",
		"loopback or private networks that webhooks may call, as `CIDRS` separated by commas")

	stream := &cfg.Kafka
	f.Var(flags.List(&stream.Brokers), "clicks-kafka", "stream each click to these Kafka `BROKERS`, separated by commas")
	f.StringVar(&stream.Topic, "clicks-kafka-topic", stream.Topic, "`TOPIC` that gets the clicks")
	f.BoolVar(&stream.TLS, "clicks-kafka-tls", false, "reach Kafka over TLS; each flag about certificates implies it")
	f.StringVar(&stream.CAFile, "clicks-kafka-ca", "", "trust only the authorities in this PEM `FILE`")
	f.StringVar(&stream.CertFile, "clicks-kafka-cert", "", "PEM `FILE` with a client certificate")
	f.StringVar(&stream.KeyFile, "clicks-kafka-key", "", "PEM `FILE` with the private key of --clicks-kafka-cert")
	f.StringVar(&stream.SASLMechanism, "clicks-kafka-sasl", "", "SASL `MECHANISM`: plain, scram-sha-256 or scram-sha-512")
	f.StringVar(&stream.Username, "clicks-kafka-user", "", "sign in to Kafka as this `USER`")
	flags.Secret(f, &cfg.Kafka.Password, "clicks-kafka-password", "`PASSWORD` of --clicks-kafka-user")
}

func addCassandraFlags(f *pflag.FlagSet, a *node.Cassandra) {
	f.Var(flags.List(&a.Hosts), "cassandra", "`HOSTS` of Cassandra, each HOST or HOST:PORT, separated by commas")
	f.StringVar(&a.Keyspace, "keyspace", node.DefaultConfig().Cassandra.Keyspace, "`NAME` of the keyspace")
	f.StringVar(&a.Username, "cassandra-user", "", "sign in to Cassandra as this `USER`")
	flags.Secret(f, &a.Password, "cassandra-password", "`PASSWORD` of --cassandra-user")
	f.BoolVar(&a.TLS, "cassandra-tls", false, "reach Cassandra over TLS; each flag about certificates implies it")
	f.StringVar(&a.CAFile, "cassandra-ca", "", "trust only the authorities in this PEM `FILE`")
	f.StringVar(&a.CertFile, "cassandra-cert", "", "PEM `FILE` with a client certificate")
	f.StringVar(&a.KeyFile, "cassandra-key", "", "PEM `FILE` with the private key of --cassandra-cert")
	f.StringVar(&a.ServerName, "cassandra-server-name", "", "`NAME` in Cassandra's certificates, if not the name or address dialled")
}

func parseSize(s string) (int64, error) {
	n, err := humanize.ParseBytes(strings.TrimSpace(s))
	// humanize drops commas, and so would read 1,5GB as 15GB.
	if err != nil || n == 0 || n > math.MaxInt64 || strings.Contains(s, ",") {
		return 0, errors.New("use a size such as 256MiB, 64MB or 1.5GiB")
	}
	return int64(n), nil
}

// logOptions are the flags of a command that keeps a log.
type logOptions struct {
	level  slog.Level
	format string
}

func (o *logOptions) addFlags(cmd *cobra.Command) {
	o.level = slog.LevelInfo
	o.format = "text"
	flags.Choice(cmd, &o.level, "log-level", "lowest `LEVEL` to log", slog.LevelDebug, slog.LevelInfo, slog.LevelWarn, slog.LevelError)
	flags.Choice(cmd, &o.format, "log-format", "`FORMAT` of the log", "text", "json")
}

func (o *logOptions) logger(w io.Writer) *slog.Logger {
	options := &slog.HandlerOptions{Level: o.level}
	if o.format == "json" {
		return slog.New(slog.NewJSONHandler(w, options))
	}
	return slog.New(slog.NewTextHandler(w, options))
}
