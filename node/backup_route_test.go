package node_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ringlet/internal/service/backup"
	"ringlet/node"
	"ringlet/test/rig"
)

const backupPath = "/api/v1/backup"

func TestABackupHasTheLatestClicksAndIsAudited(t *testing.T) {
	t.Parallel()
	s := start(t)
	s.create(object{"longUrl": page, "alias": "clicked"})
	s.visit("clicked").is(302)
	answer := s.call(http.MethodGet, backupPath, nil).is(200)
	mentions(t, answer.header.Get("Cache-Control"), "private, no-store")
	equal(t, "X-Accel-Buffering", answer.header.Get("X-Accel-Buffering"), "no")

	r, err := backup.NewReader(strings.NewReader(answer.body))
	rig.Check(t, err)
	held, err := r.Next()
	rig.Check(t, err)
	if len(held.Links) != 1 || len(held.Totals) == 0 {
		t.Errorf("the backup has %d links and %d totals of clicks", len(held.Links), len(held.Totals))
	}
	rig.Check(t, r.Verify(t.Context(), func(backup.Progress) {}))
	mentions(t, s.call(http.MethodGet, auditPath+"?action=backup.started", nil).is(200).body, `"backup.started"`)
}

func TestALinkCannotMakeABrowserDownloadABackup(t *testing.T) {
	t.Parallel()
	s := start(t)
	cookie := "ringlet_session=" + s.signIn(adminKey)
	s.visit(backupPath[1:], "Cookie", cookie).is(403)
	s.visit(backupPath[1:], "Cookie", cookie, "Sec-Fetch-Site", "same-origin").is(403)
	s.visit(backupPath[1:], "Cookie", cookie, "Sec-Fetch-Site", "same-site", "X-Ringlet-CSRF", "1").is(403)
	s.visit(backupPath[1:], "Cookie", cookie, "Sec-Fetch-Site", "same-origin", "X-Ringlet-CSRF", "1").is(200)
}

func TestScheduledBackupsShowInMetricsAfterARestart(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	dir := filepath.Join(data, "nightly")
	s := start(t, func(cfg *node.Config) { cfg.DataDir, cfg.BackupDir = data, dir })
	eventually(t, "there is a backup", func() bool { return s.metric("ringlet_backup_last_size_bytes") > 0 })
	equal(t, "the interval", s.metric("ringlet_backup_interval_seconds"), 86400)
	s.stop()

	files, err := filepath.Glob(filepath.Join(dir, "*"))
	rig.Check(t, err)
	equal(t, "files", len(files), 1)
	info, err := os.Stat(files[0])
	rig.Check(t, err)
	equal(t, "the mode", info.Mode().Perm(), 0o600)
	s = start(t, func(cfg *node.Config) { cfg.DataDir = data })
	equal(t, "the size", s.metric("ringlet_backup_last_size_bytes"), int(info.Size()))
	equal(t, "the interval with no folder", s.metric("ringlet_backup_interval_seconds"), 0)
}
