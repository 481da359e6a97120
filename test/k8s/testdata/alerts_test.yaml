rule_files: [../../../helm/ringlet/files/alerts.yaml]
tests:
  - name: small troubles wake nobody
    interval: 1m
    input_series:
      - {series: 'up{job="ringlet"}', values: 1x30}
      - {series: 'ringlet_redirects_total{job="ringlet"}', values: 0+1000x30}
      - {series: 'ringlet_visit_errors_total{job="ringlet", status="503"}', values: 0+1x30}
      - {series: 'ringlet_visit_errors_total{job="ringlet", status="404"}', values: 0+500x30}
      - {series: 'ringlet_api_requests_total{job="ringlet", status="201"}', values: 0+100x30}
      - {series: 'ringlet_api_requests_total{job="ringlet", status="503"}', values: 0+1x30}
      - {series: 'ringlet_store_connected{job="ringlet", region="eu"}', values: 1x10 0 1x19}
      - {series: 'ringlet_ring_nodes{job="ringlet", pod="a"}', values: 2x30}
      - {series: 'ringlet_ring_nodes{job="ringlet", pod="b"}', values: 2x20 1 2x9}
      - {series: 'ringlet_peer_failures_total{job="ringlet"}', values: 0x15 5x15}
      - {series: 'ringlet_code_collisions_total{job="ringlet"}', values: 0x15 1x15}
      - {series: 'ringlet_cdn_purge_failures_total{job="ringlet"}', values: 0x15 2x15}
      - {series: 'ringlet_cdn_purges_pending{job="ringlet"}', values: 0x30}
      - {series: 'ringlet_cdn_purges_dropped_total{job="ringlet"}', values: 0x30}
      - {series: 'ringlet_click_flush_failures_total{job="ringlet"}', values: 0x22 3x7}
      - {series: 'ringlet_clicks_dropped_total{job="ringlet"}', values: 0x30}
      - {series: 'ringlet_kafka_dropped_total{job="ringlet"}', values: 0x30}
      - {series: 'ringlet_webhook_attempts_total{job="ringlet", result="failed"}', values: 0+5x30}
      - {series: 'ringlet_webhook_given_up_total{job="ringlet"}', values: 3x30}
      - {series: 'ringlet_webhook_clicks_dropped_total{job="ringlet"}', values: 0x30}
      - {series: 'ringlet_disk_full{job="ringlet"}', values: 0x30}
      - {series: 'ringlet_disk_size_bytes{job="ringlet"}', values: 1000x30}
      - {series: 'ringlet_disk_free_bytes{job="ringlet"}', values: 200x19 100x10}
      - {series: 'ringlet_store_clock_skew_seconds{job="ringlet"}', values: 0.2x30}
      - {series: 'ringlet_click_rows_damaged_total{job="ringlet"}', values: 4x30}
      - {series: 'ringlet_certificates{job="ringlet", state="failed"}', values: 0x20 1x9}
      - {series: 'ringlet_certificate_expiry_timestamp_seconds{job="ringlet", domain="go.test"}', values: 2592000x30}
      - {series: 'ringlet_geodns_region_healthy{job="ringlet-geodns", region="eu"}', values: 1x22 0x7}
      - {series: 'ringlet_geodns_reload_failed{job="ringlet-geodns", file="config"}', values: 0x30}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 25m
        exp_samples: []
  - name: every alert can fire
    interval: 1m
    input_series:
      - {series: 'up{job="ringlet"}', values: 0x30}
      - {series: 'ringlet_redirects_total{job="ringlet"}', values: 0+1000x30}
      - {series: 'ringlet_visit_errors_total{job="ringlet", status="503"}', values: 0+50x30}
      - {series: 'ringlet_visit_errors_total{job="ringlet", status="404"}', values: 0+500x30}
      - {series: 'ringlet_api_requests_total{job="ringlet", status="201"}', values: 0+100x30}
      - {series: 'ringlet_api_requests_total{job="ringlet", status="503"}', values: 0+20x30}
      - {series: 'ringlet_store_connected{job="ringlet", region="eu"}', values: 0x30}
      - {series: 'ringlet_ring_nodes{job="ringlet", pod="a"}', values: 2x30}
      - {series: 'ringlet_ring_nodes{job="ringlet", pod="b"}', values: 1x30}
      - {series: 'ringlet_peer_failures_total{job="ringlet"}', values: 0+60x30}
      - {series: 'ringlet_code_collisions_total{job="ringlet"}', values: 0+5x30}
      - {series: 'ringlet_cdn_purge_failures_total{job="ringlet"}', values: 0+5x30}
      - {series: 'ringlet_cdn_purges_pending{job="ringlet"}', values: 3x30}
      - {series: 'ringlet_cdn_purges_dropped_total{job="ringlet"}', values: 0+1x30}
      - {series: 'ringlet_click_flush_failures_total{job="ringlet"}', values: 0+20x30}
      - {series: 'ringlet_clicks_dropped_total{job="ringlet"}', values: 0x20 1x9}
      - {series: 'ringlet_kafka_dropped_total{job="ringlet"}', values: 0x20 1x9}
      - {series: 'ringlet_webhook_given_up_total{job="ringlet", namespace="a"}', values: 0x20 1x9}
      - {series: 'ringlet_webhook_clicks_dropped_total{job="ringlet", namespace="b"}', values: 0x20 1x9}
      - {series: 'ringlet_disk_full{job="ringlet"}', values: 0x22 1x7}
      - {series: 'ringlet_disk_size_bytes{job="ringlet"}', values: 1000x30}
      - {series: 'ringlet_disk_free_bytes{job="ringlet"}', values: 100x30}
      - {series: 'ringlet_store_clock_skew_seconds{job="ringlet"}', values: 0x22 10 0x6}
      - {series: 'ringlet_click_rows_damaged_total{job="ringlet"}', values: 0x20 1x9}
      - {series: 'ringlet_certificates{job="ringlet", state="failed"}', values: 1x30}
      - {series: 'ringlet_certificate_expiry_timestamp_seconds{job="ringlet", domain="go.test"}', values: 500000x30}
      - {series: 'ringlet_geodns_region_healthy{job="ringlet-geodns", region="eu"}', values: 0x30}
      - {series: 'ringlet_geodns_reload_failed{job="ringlet-geodns", file="config"}', values: 1x30}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 25m
        exp_samples:
          - {labels: '{alertname="RingletDown"}', value: 1}
          - {labels: '{alertname="RingletVisitsFailing"}', value: 1}
          - {labels: '{alertname="RingletAPIFailing"}', value: 1}
          - {labels: '{alertname="RingletStoreUnreachable"}', value: 1}
          - {labels: '{alertname="RingletRingSplit"}', value: 1}
          - {labels: '{alertname="RingletPeerCallsFailing"}', value: 1}
          - {labels: '{alertname="RingletCodeCollisions"}', value: 1}
          - {labels: '{alertname="RingletPurgesFailing"}', value: 1}
          - {labels: '{alertname="RingletPurgesDropped"}', value: 1}
          - {labels: '{alertname="RingletClickFlushesFailing"}', value: 1}
          - {labels: '{alertname="RingletClicksDropped"}', value: 1}
          - {labels: '{alertname="RingletKafkaEventsDropped"}', value: 1}
          - {labels: '{alertname="RingletWebhookEventsDropped"}', value: 2}
          - {labels: '{alertname="RingletCertificateFailing"}', value: 1}
          - {labels: '{alertname="RingletCertificateExpiring"}', value: 1}
          - {labels: '{alertname="RingletGeoDNSRegionOut"}', value: 1}
          - {labels: '{alertname="RingletGeoDNSFileBroken"}', value: 1}
          - {labels: '{alertname="RingletDiskFull"}', value: 1}
          - {labels: '{alertname="RingletDiskFilling"}', value: 1}
          - {labels: '{alertname="RingletStoreClocksDiffer"}', value: 1}
          - {labels: '{alertname="RingletClickRowsDamaged"}', value: 1}
  - name: backups, in a clock that starts at 0
    interval: 1m
    input_series:
      - {series: 'up{job="ringlet"}', values: 1x180}
      # One pod takes no backups, and has not heard of the other's.
      - {series: 'ringlet_backup_last_success_timestamp_seconds{job="ringlet", namespace="regular", pod="a"}', values: 60x59 3660x59 7260x60}
      - {series: 'ringlet_backup_last_success_timestamp_seconds{job="ringlet", namespace="regular", pod="b"}', values: 60x180}
      - {series: 'ringlet_backup_interval_seconds{job="ringlet", namespace="regular", pod="a"}', values: 3600x180}
      - {series: 'ringlet_backup_interval_seconds{job="ringlet", namespace="regular", pod="b"}', values: 0x180}
      - {series: 'ringlet_backup_last_success_timestamp_seconds{job="ringlet", namespace="stopped"}', values: 60x180}
      - {series: 'ringlet_backup_interval_seconds{job="ringlet", namespace="stopped"}', values: 3600x180}
      - {series: 'ringlet_backup_last_success_timestamp_seconds{job="ringlet", namespace="never"}', values: 0x180}
      - {series: 'ringlet_backup_interval_seconds{job="ringlet", namespace="never"}', values: 60x180}
      - {series: 'ringlet_backup_last_success_timestamp_seconds{job="ringlet", namespace="off"}', values: 0x180}
      - {series: 'ringlet_backup_interval_seconds{job="ringlet", namespace="off"}', values: 0x180}
    promql_expr_test:
      - expr: count by (alertname, namespace) (ALERTS{alertstate="firing"})
        eval_time: 70m
        exp_samples:
          - {labels: '{alertname="RingletBackupTooOld", namespace="never"}', value: 1}
      - expr: count by (alertname, namespace) (ALERTS{alertstate="firing"})
        eval_time: 175m
        exp_samples:
          - {labels: '{alertname="RingletBackupTooOld", namespace="never"}', value: 1}
          - {labels: '{alertname="RingletBackupTooOld", namespace="stopped"}', value: 1}
  - name: each trouble of an edge has one alert
    interval: 1m
    input_series:
      - {series: 'up{job="ringlet"}', values: 1x30}
      - {series: 'up{job="ringlet-edge", instance="well"}', values: 1x22 0 1x6}
      - {series: 'ringlet_edge_serving{job="ringlet-edge", instance="well"}', values: 1x30}
      - {series: 'ringlet_edge_lag_seconds{job="ringlet-edge", instance="well"}', values: 0.5x23 40 0.5x5}
      - {series: 'ringlet_edge_key_refused{job="ringlet-edge", instance="well"}', values: 0x30}
      - {series: 'ringlet_edge_clicks_oldest_seconds{job="ringlet-edge", instance="well"}', values: 2x30}
      - {series: 'ringlet_edge_outbox_bytes{job="ringlet-edge", instance="well"}', values: 1x30}
      - {series: 'ringlet_edge_outbox_limit_bytes{job="ringlet-edge", instance="well"}', values: 100x30}
      - {series: 'up{job="ringlet-edge", instance="no edge"}', values: 0x30}
      - {series: 'up{job="ringlet-edge", instance="dead"}', values: 1x5 0x24}
      - {series: 'ringlet_edge_serving{job="ringlet-edge", instance="dead"}', values: 1x5}
      - {series: 'ringlet_edge_lag_seconds{job="ringlet-edge", instance="cut off"}', values: 0+60x30}
      - {series: 'ringlet_edge_key_refused{job="ringlet-edge", instance="cut off"}', values: 0x30}
      - {series: 'ringlet_edge_lag_seconds{job="ringlet-edge", instance="revoked"}', values: 0+60x30}
      - {series: 'ringlet_edge_key_refused{job="ringlet-edge", instance="revoked"}', values: 1x30}
      - {series: 'ringlet_edge_clicks_oldest_seconds{job="ringlet-edge", instance="stuck"}', values: 0+60x30}
      - {series: 'ringlet_edge_outbox_bytes{job="ringlet-edge", instance="full"}', values: 90x30}
      - {series: 'ringlet_edge_outbox_limit_bytes{job="ringlet-edge", instance="full"}', values: 100x30}
      - {series: 'ringlet_clicks_dropped_total{job="ringlet-edge", instance="full"}', values: 0x20 1x9}
    promql_expr_test:
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 25m
        exp_samples:
          - {labels: '{alertname="RingletEdgeDown", instance="dead"}', value: 1}
          - {labels: '{alertname="RingletEdgeLagging", instance="cut off"}', value: 1}
          - {labels: '{alertname="RingletEdgeKeyRefused", instance="revoked"}', value: 1}
          - {labels: '{alertname="RingletEdgeClicksWaiting", instance="stuck"}', value: 1}
          - {labels: '{alertname="RingletEdgeClicksNearLimit", instance="full"}', value: 1}
          - {labels: '{alertname="RingletClicksDropped"}', value: 1}
