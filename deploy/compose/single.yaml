# One node on its embedded store, with HTTPS from Let's Encrypt and daily backups. See docs/operating/compose.md.
name: ringlet

services:
  ringlet:
    build: ../..
    environment:
      RINGLET_BASE_URL: ${RINGLET_BASE_URL:?set it in .env, as in https://short.example}
      RINGLET_ADMIN_KEY_FILE: /run/secrets/admin-key
      RINGLET_ACME: "true"
      RINGLET_LISTEN: ":443"
      RINGLET_HTTP_LISTEN: ":80"
      RINGLET_BACKUP_DIR: /backups
      RINGLET_BACKUP_EVERY: 1d
      RINGLET_BACKUP_KEEP: "7"
    secrets: [admin-key]
    ports: ["80:80", "443:443"]
    # The image's user is not root. It owns these folders in the image, and a new volume takes its owner from there.
    volumes:
      - data:/data
      - backups:/backups
      - tmp:/tmp
    healthcheck:
      test: [CMD, /bin/ringlet, healthcheck]
      interval: 10s
      start_period: 1m
    restart: unless-stopped
    # A stop finishes the requests in progress and stores the last clicks, which can take a minute.
    stop_grace_period: 90s
    ulimits:
      nofile: 65536
    sysctls:
      net.ipv4.ip_unprivileged_port_start: 0
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

volumes:
  data:
  backups:
  tmp:

secrets:
  admin-key:
    file: secrets/admin-key
