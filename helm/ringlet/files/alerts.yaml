groups:
  - name: ringlet
    rules:
      - alert: RingletDown
        expr: absent(up{job="ringlet"} == 1)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No Ringlet node answers Prometheus.
      - alert: RingletVisitsFailing
        expr: |
          sum by (namespace, job) (rate(ringlet_visit_errors_total{job=~"ringlet(-edge)?", status="503"}[5m]))
            > 0.01 * sum by (namespace, job) (rate(ringlet_redirects_total{job=~"ringlet(-edge)?"}[5m]))
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Visitors get more than one 503 for every 100 redirects.
      - alert: RingletAPIFailing
        expr: |
          sum by (namespace, job) (rate(ringlet_api_requests_total{job="ringlet", status=~"5..", status!="501"}[5m]))
            > 0.05 * sum by (namespace, job) (rate(ringlet_api_requests_total{job="ringlet"}[5m]))
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: More than 5% of API calls fail on the server's side.
      - alert: RingletStoreUnreachable
        expr: min by (namespace, job, region) (ringlet_store_connected{job="ringlet"}) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: A node cannot reach Cassandra in the region {{ $labels.region }}.
      - alert: RingletDiskFull
        expr: ringlet_disk_full{job="ringlet"} == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: The data disk is full. Links redirect, but creates, edits and clicks are refused.
      - alert: RingletDiskFilling
        expr: ringlet_disk_free_bytes{job="ringlet"} / ringlet_disk_size_bytes{job="ringlet"} < 0.15
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Less than 15% of the data disk is free.
      # Before the first backup its time is 0, so this fires too if there has never been one.
      - alert: RingletBackupTooOld
        expr: |
          time() - max by (namespace, job) (ringlet_backup_last_success_timestamp_seconds{job="ringlet"})
            > 1.5 * max by (namespace, job) (ringlet_backup_interval_seconds{job="ringlet"} > 0)
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: The last scheduled backup is overdue, or there has never been one.
      - alert: RingletRingSplit
        expr: |
          min by (namespace, job) (ringlet_ring_nodes{job="ringlet"})
            < count by (namespace, job) (ringlet_ring_nodes{job="ringlet"})
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: A node's ring lacks some of the running nodes.
      - alert: RingletPeerCallsFailing
        expr: sum by (namespace, job) (rate(ringlet_peer_failures_total{job="ringlet"}[5m])) > 0.1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Calls between nodes keep failing.
      - alert: RingletCodeCollisions
        expr: sum by (namespace, job) (increase(ringlet_code_collisions_total{job="ringlet"}[15m])) > 10
        labels: {severity: warning}
        annotations:
          summary: Generated codes turn out to be taken already.
      - alert: RingletPurgesFailing
        expr: |
          sum by (namespace, job) (rate(ringlet_cdn_purge_failures_total{job="ringlet"}[5m])) > 0
            and sum by (namespace, job) (ringlet_cdn_purges_pending{job="ringlet"}) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Purges of the CDN keep failing.
      - alert: RingletPurgesDropped
        expr: sum by (namespace, job) (increase(ringlet_cdn_purges_dropped_total{job="ringlet"}[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: Purges were given up, so the CDN may serve old destinations.
      - alert: RingletClickFlushesFailing
        expr: sum by (namespace, job) (rate(ringlet_click_flush_failures_total{job=~"ringlet(-edge)?"}[2m])) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Clicks cannot be stored, and wait in memory.
      - alert: RingletClicksDropped
        expr: sum by (namespace, job) (increase(ringlet_clicks_dropped_total{job=~"ringlet(-edge)?"}[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: Clicks were left uncounted, so stats are too low.
      - alert: RingletStoreClocksDiffer
        expr: max by (namespace, job) (max_over_time(ringlet_store_clock_skew_seconds{job="ringlet"}[5m])) > 1
        labels: {severity: warning}
        annotations:
          summary: The clocks of this region's Cassandra nodes differ, or one has jumped. From 10 s, clicks are lost.
      - alert: RingletClickRowsDamaged
        expr: sum by (namespace, job) (increase(ringlet_click_rows_damaged_total{job=~"ringlet(-edge)?"}[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: Stored clicks are damaged and were passed over, so some stats are too low.
      - alert: RingletKafkaEventsDropped
        expr: sum by (namespace, job) (increase(ringlet_kafka_dropped_total{job="ringlet"}[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: Click events were given up before Kafka took them.
      - alert: RingletWebhookEventsDropped
        expr: |
          sum by (namespace, job) (increase(ringlet_webhook_given_up_total{job="ringlet"}[15m])) > 0
            or sum by (namespace, job) (increase(ringlet_webhook_clicks_dropped_total{job="ringlet"}[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: Deliveries to a webhook were given up, or its clicks were dropped.
      - alert: RingletCertificateFailing
        expr: max by (namespace, job) (ringlet_certificates{job="ringlet", state="failed"}) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: A domain's certificate cannot be had or renewed. The Domains page says why.
      - alert: RingletCertificateExpiring
        expr: min by (namespace, job, domain) (ringlet_certificate_expiry_timestamp_seconds{job="ringlet"}) - time() < 7 * 86400
        for: 15m
        labels: {severity: critical}
        annotations:
          summary: The certificate of {{ $labels.domain }} expires within a week.
      # The chart gives these selectors to a release of nodes too, whose pods have never had an edge's metrics.
      - alert: RingletEdgeDown
        expr: |
          up{job="ringlet-edge"} == 0
            and on (namespace, job, instance) last_over_time(ringlet_edge_serving{job="ringlet-edge"}[1d])
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The edge at {{ $labels.instance }} does not answer Prometheus.
      - alert: RingletEdgeLagging
        expr: ringlet_edge_lag_seconds{job="ringlet-edge"} > 10 unless ringlet_edge_key_refused{job="ringlet-edge"} == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: The edge at {{ $labels.instance }} has lost its origins, or cannot follow their changes. It may serve old links.
      - alert: RingletEdgeKeyRefused
        expr: ringlet_edge_key_refused{job="ringlet-edge"} == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: The key of the edge at {{ $labels.instance }} is refused, so it answers every visit with 503.
      - alert: RingletEdgeClicksWaiting
        expr: ringlet_edge_clicks_oldest_seconds{job="ringlet-edge"} > 900
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Clicks have waited on the edge at {{ $labels.instance }} for over 15 minutes.
      - alert: RingletEdgeClicksNearLimit
        expr: ringlet_edge_outbox_bytes{job="ringlet-edge"} / ringlet_edge_outbox_limit_bytes{job="ringlet-edge"} > 0.8
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: The edge at {{ $labels.instance }} is running out of room for waiting clicks.
      - alert: RingletGeoDNSRegionOut
        expr: min by (namespace, job, region) (ringlet_geodns_region_healthy{job="ringlet-geodns"}) == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A name server steers visitors away from the region or edge {{ $labels.region }}.
      - alert: RingletGeoDNSFileBroken
        expr: max by (namespace, job, file) (ringlet_geodns_reload_failed{job="ringlet-geodns"}) == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A name server cannot read its {{ $labels.file }} file, and would not start again.
