package cassandra

import (
	"context"
	"time"

	"ringlet/internal/service/access"
)

func monthNumber(account access.Account) int {
	return account.Month.Year()*100 + int(account.Month.Month())
}

// monthOf reverses monthNumber.
func monthOf(number int) time.Time {
	return time.Date(number/100, time.Month(number%100), 1, 0, 0, 0, 0, time.UTC)
}

// PutUsage implements [access.Ledger].
func (s *Store) PutUsage(ctx context.Context, account access.Account, source, version int64, row []byte) error {
	return s.session().exec(ctx, s.usageStatement(account, source, version, row))
}

func (s *Store) usageStatement(account access.Account, source, version int64, row []byte) statement {
	return cql("UPDATE usage USING TIMESTAMP ? AND TTL ? SET counts = ? WHERE api_key = ? AND month = ? AND source = ?",
		version, s.ttl(s.now().Add(access.UsageKept)), row, account.Key, monthNumber(account), source)
}

// Usage implements [access.Ledger]. Other regions' rows come by replication.
func (s *Store) Usage(ctx context.Context, account access.Account) (map[int64][]byte, error) {
	st := cql("SELECT source, counts FROM usage WHERE api_key = ? AND month = ?", account.Key, monthNumber(account))
	return allByKey(ctx, s.session(), st, func(source *int64, counts *[]byte) []any { return []any{source, counts} })
}
