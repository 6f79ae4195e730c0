# Each alert must fire for the instance "bad", and no alert may be firing for any other.
rule_files:
  - ../../deploy/monitoring/alerts.yaml
evaluation_interval: 1m
tests:
  - name: BraidDown
    interval: 1m
    input_series:
      - series: 'up{job="braid", instance="bad"}'
        values: 1 0+0x130
      - series: 'braid_build_info{job="braid", instance="bad"}'
        values: 1 stale
      - series: 'up{job="braid", instance="good"}'
        values: 1+0x130
      - series: 'braid_build_info{job="braid", instance="good"}'
        values: 1+0x130
      - series: 'up{job="braid", instance="not-braid"}'
        values: 0+0x130
    promql_expr_test:
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 130m
        exp_samples:
          - labels: '{alertname="BraidDown", instance="bad"}'
            value: 1

  - name: BraidDiskAlarm
    interval: 1m
    input_series:
      - series: 'braid_disk_alarm{job="braid", instance="bad"}'
        values: 1+0x130
      - series: 'braid_disk_alarm{job="braid", instance="good"}'
        values: 0+0x130
    promql_expr_test:
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 130m
        exp_samples:
          - labels: '{alertname="BraidDiskAlarm", instance="bad"}'
            value: 1

  - name: BraidDiskFillingUp
    interval: 1m
    input_series:
      - series: 'braid_disk_free_bytes{job="braid", instance="bad"}'
        values: 100000-100x130
      - series: 'braid_disk_free_bytes{job="braid", instance="good"}'
        values: 100000-1x130
      - series: 'rabbitmq_disk_space_available_limit_bytes{job="braid", instance="bad"}'
        values: 1000+0x130
      - series: 'rabbitmq_disk_space_available_limit_bytes{job="braid", instance="good"}'
        values: 1000+0x130
    promql_expr_test:
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 130m
        exp_samples:
          - labels: '{alertname="BraidDiskFillingUp", instance="bad"}'
            value: 1

  - name: BraidMemoryAlarm
    interval: 1m
    input_series:
      - series: 'rabbitmq_alarms_memory_used_watermark{job="braid", instance="bad"}'
        values: 1+0x130
      - series: 'rabbitmq_alarms_memory_used_watermark{job="braid", instance="good"}'
        values: 0+0x130
    promql_expr_test:
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 130m
        exp_samples:
          - labels: '{alertname="BraidMemoryAlarm", instance="bad"}'
            value: 1

  - name: BraidMemoryBudgetNearlyUsed
    interval: 1m
    input_series:
      - series: 'braid_memory_used_bytes{job="braid", instance="bad", kind="queues"}'
        values: 50+0x130
      - series: 'braid_memory_used_bytes{job="braid", instance="good", kind="queues"}'
        values: 50+0x130
      - series: 'braid_memory_used_bytes{job="braid", instance="bad", kind="topics"}'
        values: 40+0x130
      - series: 'braid_memory_used_bytes{job="braid", instance="good", kind="topics"}'
        values: 30+0x130
      - series: 'braid_memory_limit_bytes{job="braid", instance="bad"}'
        values: 100+0x130
      - series: 'braid_memory_limit_bytes{job="braid", instance="good"}'
        values: 100+0x130
    promql_expr_test:
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 130m
        exp_samples:
          - labels: '{alertname="BraidMemoryBudgetNearlyUsed", instance="bad"}'
            value: 1

  - name: BraidResidentMemoryHigh
    interval: 1m
    input_series:
      - series: 'rabbitmq_process_resident_memory_bytes{job="braid", instance="bad"}'
        values: 95+0x130
      - series: 'rabbitmq_process_resident_memory_bytes{job="braid", instance="good"}'
        values: 85+0x130
      - series: 'rabbitmq_resident_memory_limit_bytes{job="braid", instance="bad"}'
        values: 100+0x130
      - series: 'rabbitmq_resident_memory_limit_bytes{job="braid", instance="good"}'
        values: 100+0x130
    promql_expr_test:
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 130m
        exp_samples:
          - labels: '{alertname="BraidResidentMemoryHigh", instance="bad"}'
            value: 1

  - name: BraidFileDescriptorsLow
    interval: 1m
    input_series:
      - series: 'rabbitmq_process_open_fds{job="braid", instance="bad"}'
        values: 74+0x130
      - series: 'rabbitmq_process_open_fds{job="braid", instance="good"}'
        values: 60+0x130
      - series: 'rabbitmq_process_max_fds{job="braid", instance="bad"}'
        values: 100+0x130
      - series: 'rabbitmq_process_max_fds{job="braid", instance="good"}'
        values: 100+0x130
    promql_expr_test:
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 130m
        exp_samples:
          - labels: '{alertname="BraidFileDescriptorsLow", instance="bad"}'
            value: 1

  - name: BraidSlowSyncs
    interval: 1m
    input_series:
      - series: 'braid_sync_seconds_sum{job="braid", instance="bad"}'
        values: 0+20x130
      - series: 'braid_sync_seconds_sum{job="braid", instance="good"}'
        values: 0+5x130
      - series: 'braid_sync_seconds_count{job="braid", instance="bad"}'
        values: 0+100x130
      - series: 'braid_sync_seconds_count{job="braid", instance="good"}'
        values: 0+100x130
      - series: 'braid_sync_seconds_sum{job="braid", instance="idle"}'
        values: 9+0x130
      - series: 'braid_sync_seconds_count{job="braid", instance="idle"}'
        values: 9+0x130
    promql_expr_test:
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 130m
        exp_samples:
          - labels: '{alertname="BraidSlowSyncs", instance="bad"}'
            value: 1

  - name: BraidDamage
    interval: 1m
    input_series:
      - series: 'braid_damage_set_aside{job="braid", instance="bad"}'
        values: 1+0x130
      - series: 'braid_damage_set_aside{job="braid", instance="good"}'
        values: 0+0x130
    promql_expr_test:
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 130m
        exp_samples:
          - labels: '{alertname="BraidDamage", instance="bad"}'
            value: 1

  - name: BraidNoLeader
    interval: 1m
    input_series:
      - series: 'braid_cluster_has_leader{job="braid", instance="bad"}'
        values: 0+0x130
      - series: 'braid_cluster_has_leader{job="braid", instance="good"}'
        values: 1+0x129 0
    promql_expr_test:
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 130m
        exp_samples:
          - labels: '{alertname="BraidNoLeader", instance="bad"}'
            value: 1

  - name: BraidMemberDown
    interval: 1m
    input_series:
      - series: 'braid_cluster_is_leader{job="braid", instance="bad"}'
        values: 1+0x130
      - series: 'braid_cluster_is_leader{job="braid", instance="good"}'
        values: 1+0x130
      - series: 'braid_cluster_member_up{job="braid", instance="bad", member="n2"}'
        values: 0+0x130
      - series: 'braid_cluster_member_up{job="braid", instance="good", member="n2"}'
        values: 1+0x130
      - series: 'braid_cluster_is_leader{job="braid", instance="follower"}'
        values: 0+0x130
      - series: 'braid_cluster_member_up{job="braid", instance="follower", member="n2"}'
        values: 0+0x130
    promql_expr_test:
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 130m
        exp_samples:
          - labels: '{alertname="BraidMemberDown", instance="bad"}'
            value: 1

  - name: BraidMemberNotVoting
    interval: 1m
    input_series:
      - series: 'braid_cluster_is_leader{job="braid", instance="bad"}'
        values: 1+0x130
      - series: 'braid_cluster_is_leader{job="braid", instance="good"}'
        values: 1+0x130
      - series: 'braid_cluster_member_voting{job="braid", instance="bad", member="n2"}'
        values: 0+0x130
      - series: 'braid_cluster_member_voting{job="braid", instance="good", member="n2"}'
        values: 1+0x119 0+0x10
    promql_expr_test:
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 130m
        exp_samples:
          - labels: '{alertname="BraidMemberNotVoting", instance="bad"}'
            value: 1

  - name: BraidMemberBehind
    interval: 1m
    input_series:
      - series: 'braid_cluster_is_leader{job="braid", instance="bad"}'
        values: 1+0x130
      - series: 'braid_cluster_is_leader{job="braid", instance="good"}'
        values: 1+0x130
      - series: 'braid_cluster_member_lag_bytes{job="braid", instance="bad", member="n2"}'
        values: 100000000+0x130
      - series: 'braid_cluster_member_lag_bytes{job="braid", instance="good", member="n2"}'
        values: 1000000+0x130
      - series: 'braid_cluster_member_up{job="braid", instance="bad", member="n2"}'
        values: 1+0x130
      - series: 'braid_cluster_member_up{job="braid", instance="good", member="n2"}'
        values: 1+0x130
    promql_expr_test:
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 130m
        exp_samples:
          - labels: '{alertname="BraidMemberBehind", instance="bad"}'
            value: 1

  - name: BraidFrequentElections
    interval: 1m
    input_series:
      - series: 'braid_cluster_is_leader{job="braid", instance="bad"}'
        values: 1+0x130
      - series: 'braid_cluster_is_leader{job="braid", instance="good"}'
        values: 1+0x130
      - series: 'braid_cluster_term{job="braid", instance="bad"}'
        values: 1+1x130
      - series: 'braid_cluster_term{job="braid", instance="good"}'
        values: 1+0x125 2+0x4
    promql_expr_test:
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 130m
        exp_samples:
          - labels: '{alertname="BraidFrequentElections", instance="bad"}'
            value: 1

  - name: BraidMixedReleases
    interval: 1m
    input_series:
      - series: 'braid_cluster_is_leader{job="braid", instance="bad"}'
        values: 1+0x130
      - series: 'braid_cluster_is_leader{job="braid", instance="good"}'
        values: 1+0x130
      - series: 'braid_cluster_member_info{job="braid", instance="bad", member="n1", version="1"}'
        values: 1+0x130
      - series: 'braid_cluster_member_info{job="braid", instance="good", member="n1", version="1"}'
        values: 1+0x130
      - series: 'braid_cluster_member_info{job="braid", instance="bad", member="n2", version="2"}'
        values: 1+0x130
      - series: 'braid_cluster_member_info{job="braid", instance="good", member="n2", version="1"}'
        values: 1+0x130
    promql_expr_test:
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 130m
        exp_samples:
          - labels: '{alertname="BraidMixedReleases", instance="bad"}'
            value: 1

  - name: BraidQueueBehind
    interval: 1m
    input_series:
      - series: 'braid_queue_oldest_age_seconds{job="braid", instance="bad", vhost="/", queue="q"}'
        values: 1000+0x130
      - series: 'braid_queue_oldest_age_seconds{job="braid", instance="good", vhost="/", queue="q"}'
        values: 60+0x130
      - series: 'braid_queue_consumers{job="braid", instance="bad", vhost="/", queue="q"}'
        values: 1+0x130
      - series: 'braid_queue_consumers{job="braid", instance="good", vhost="/", queue="q"}'
        values: 1+0x130
      - series: 'braid_queue_oldest_age_seconds{job="braid", instance="parked", vhost="/", queue="q"}'
        values: 1000+0x130
      - series: 'braid_queue_consumers{job="braid", instance="parked", vhost="/", queue="q"}'
        values: 0+0x130
    promql_expr_test:
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 130m
        exp_samples:
          - labels: '{alertname="BraidQueueBehind", instance="bad"}'
            value: 1

  - name: BraidQueueLostConsumers
    interval: 1m
    input_series:
      - series: 'braid_queue_consumers{job="braid", instance="former-leader", vhost="/", queue="q"}'
        values: 1+0x60 stale
      - series: 'braid_queue_consumers{job="braid", instance="bad", vhost="/", queue="q"}'
        values: _x61 0+0x69
      - series: 'braid_queue_messages_ready{job="braid", instance="bad", vhost="/", queue="q"}'
        values: _x61 5+0x69
      - series: 'braid_queue_consumers{job="braid", instance="good", vhost="/", queue="dead"}'
        values: 0+0x130
      - series: 'braid_queue_messages_ready{job="braid", instance="good", vhost="/", queue="dead"}'
        values: 5+0x130
    promql_expr_test:
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 130m
        exp_samples:
          - labels: '{alertname="BraidQueueLostConsumers", instance="bad"}'
            value: 1

  - name: BraidGroupBehind
    interval: 1m
    input_series:
      - series: 'braid_group_oldest_age_seconds{job="braid", instance="bad", vhost="/", topic="t", group="g"}'
        values: 1000+0x130
      - series: 'braid_group_oldest_age_seconds{job="braid", instance="good", vhost="/", topic="t", group="g"}'
        values: 60+0x130
    promql_expr_test:
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 130m
        exp_samples:
          - labels: '{alertname="BraidGroupBehind", instance="bad"}'
            value: 1

  - name: BraidGroupLostMessages
    interval: 1m
    input_series:
      - series: 'braid_group_lost_total{job="braid", instance="bad", vhost="/", topic="t", group="g"}'
        values: 0+0x125 3+0x4
      - series: 'braid_group_lost_total{job="braid", instance="good", vhost="/", topic="t", group="g"}'
        values: 3+0x130
    promql_expr_test:
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 130m
        exp_samples:
          - labels: '{alertname="BraidGroupLostMessages", instance="bad"}'
            value: 1

  - name: BraidUndeliverableMessages
    interval: 1m
    input_series:
      - series: 'braid_undeliverable_messages{job="braid", instance="bad"}'
        values: 1+0x130
      - series: 'braid_undeliverable_messages{job="braid", instance="good"}'
        values: 0+0x130
    promql_expr_test:
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 130m
        exp_samples:
          - labels: '{alertname="BraidUndeliverableMessages", instance="bad"}'
            value: 1

  - name: BraidDeadLettersWaiting
    interval: 1m
    input_series:
      - series: 'braid_dead_letters_waiting{job="braid", instance="bad"}'
        values: 1+0x130
      - series: 'braid_dead_letters_waiting{job="braid", instance="good"}'
        values: 0+0x125 9+0x4
    promql_expr_test:
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 130m
        exp_samples:
          - labels: '{alertname="BraidDeadLettersWaiting", instance="bad"}'
            value: 1

  - name: BraidLinkStalled
    interval: 1m
    input_series:
      - series: 'braid_link_stalled{job="braid", instance="bad"}'
        values: 1+0x130
      - series: 'braid_link_stalled{job="braid", instance="good"}'
        values: 0+0x130
    promql_expr_test:
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 130m
        exp_samples:
          - labels: '{alertname="BraidLinkStalled", instance="bad"}'
            value: 1

  - name: BraidUnroutableMessages
    interval: 1m
    input_series:
      - series: 'rabbitmq_global_messages_unroutable_dropped_total{job="braid", instance="bad"}'
        values: 0+1x130
      - series: 'rabbitmq_global_messages_unroutable_dropped_total{job="braid", instance="good"}'
        values: 0+0x128 1 1
      - series: 'braid_build_info{job="braid", instance="bad"}'
        values: 1+0x130
      - series: 'braid_build_info{job="braid", instance="good"}'
        values: 1+0x130
      - series: 'rabbitmq_global_messages_unroutable_dropped_total{job="braid", instance="not-braid"}'
        values: 0+1x130
    promql_expr_test:
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 130m
        exp_samples:
          - labels: '{alertname="BraidUnroutableMessages", instance="bad"}'
            value: 1

  - name: BraidFailedLogins
    interval: 1m
    input_series:
      - series: 'braid_logins_failed_total{job="braid", instance="bad"}'
        values: 0+20x130
      - series: 'braid_logins_failed_total{job="braid", instance="good"}'
        values: 0+1x130
    promql_expr_test:
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 130m
        exp_samples:
          - labels: '{alertname="BraidFailedLogins", instance="bad"}'
            value: 1

  - name: BraidCertificateExpiring
    interval: 1m
    input_series:
      - series: 'braid_tls_certificate_expiry_timestamp_seconds{job="braid", instance="bad"}'
        values: 1000000+0x130
      - series: 'braid_tls_certificate_expiry_timestamp_seconds{job="braid", instance="good"}'
        values: 2000000+0x130
    promql_expr_test:
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 130m
        exp_samples:
          - labels: '{alertname="BraidCertificateExpiring", instance="bad"}'
            value: 1

  - name: BraidCertificateReloadFailed
    interval: 1m
    input_series:
      - series: 'braid_tls_reload_failed{job="braid", instance="bad"}'
        values: 1+0x130
      - series: 'braid_tls_reload_failed{job="braid", instance="good"}'
        values: 0+0x128 1 1
    promql_expr_test:
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 130m
        exp_samples:
          - labels: '{alertname="BraidCertificateReloadFailed", instance="bad"}'
            value: 1
