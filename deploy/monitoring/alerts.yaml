# Alert rules for Prometheus. They need only that every node's /metrics is scraped, by a user with the tag monitoring.
# The 900 seconds that a message may wait are a guess: set what your applications can bear.
groups:
  - name: braid-node
    rules:
      - alert: BraidDown
        expr: up == 0 and on (job, instance) last_over_time(braid_build_info[1d])
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "Braid at {{ $labels.instance }} cannot be scraped."
          description: Check that the process runs, and that the scraper's user can still log in.

      - alert: BraidDiskAlarm
        expr: braid_disk_alarm == 1
        labels:
          severity: critical
        annotations:
          summary: "The disk of {{ $labels.instance }} is so full that publishers are blocked while it leads."
          description: Free some space. braid status shows what holds it.

      - alert: BraidDiskFillingUp
        expr: |
          predict_linear(braid_disk_free_bytes[6h], 24 * 3600) < rabbitmq_disk_space_available_limit_bytes
          and braid_disk_free_bytes offset 1h
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: "At this rate the disk of {{ $labels.instance }} is full within a day."
          description: Look for a growing backlog or an abandoned group in braid status.

      - alert: BraidMemoryAlarm
        expr: rabbitmq_alarms_memory_used_watermark == 1
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} refuses new queues for lack of memory."
          description: braid status says what takes it. Delete some of that, or raise the heap.

      - alert: BraidMemoryBudgetNearlyUsed
        expr: sum without (kind) (braid_memory_used_bytes) / braid_memory_limit_bytes > 0.85
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} has used {{ $value | humanizePercentage }} of its memory budget."
          description: Delete what is not needed, or raise the heap, before creating more is refused.

      - alert: BraidResidentMemoryHigh
        expr: rabbitmq_process_resident_memory_bytes / rabbitmq_resident_memory_limit_bytes > 0.9
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} takes {{ $value | humanizePercentage }} of the memory of its container or machine."
          description: Give it more memory or a smaller heap, before the system kills it.

      - alert: BraidFileDescriptorsLow
        expr: rabbitmq_process_open_fds / rabbitmq_process_max_fds > 0.7
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} uses {{ $value | humanizePercentage }} of its file descriptors."
          description: Clients get at most three quarters of them. Raise the limit, or look for a client that leaks connections.

      - alert: BraidSlowSyncs
        expr: rate(braid_sync_seconds_sum[5m]) / rate(braid_sync_seconds_count[5m]) > 0.1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "A sync takes {{ $value | humanizeDuration }} on {{ $labels.instance }}."
          description: Confirms wait for the disk. Check it, and what else uses it.

      - alert: BraidDamage
        expr: braid_damage_set_aside > 0
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} has found damaged data."
          description: See braid damage, and check the disk.

  - name: braid-cluster
    rules:
      - alert: BraidNoLeader
        expr: braid_cluster_has_leader == 0
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.instance }} knows no leader, and serves no client."
          description: A majority of the nodes must run and reach each other. See braid cluster status.

      - alert: BraidMemberDown
        expr: braid_cluster_member_up == 0 and on (job, instance) braid_cluster_is_leader == 1
        for: 2m
        labels:
          severity: warning
        annotations:
          summary: "The leader {{ $labels.instance }} does not reach {{ $labels.member }}."
          description: Start that node, before the loss of another stops the cluster.

      - alert: BraidMemberNotVoting
        expr: braid_cluster_member_voting == 0 and on (job, instance) braid_cluster_is_leader == 1
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.member }} does not count towards a majority."
          description: It should have caught up by now. See its log.

      - alert: BraidMemberBehind
        expr: |
          braid_cluster_member_lag_bytes > 64 * 1024 * 1024
          and braid_cluster_member_up == 1
          and on (job, instance) braid_cluster_is_leader == 1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.member }} lacks {{ $value | humanize1024 }}B of the log."
          description: Check its disk and its network.

      - alert: BraidFrequentElections
        expr: delta(braid_cluster_term[15m]) > 5 and on (job, instance) braid_cluster_is_leader == 1
        labels:
          severity: warning
        annotations:
          summary: "The cluster of {{ $labels.instance }} keeps holding elections."
          description: Each change of leader closes every connection. Check the network, and the nodes for pauses.

      - alert: BraidMixedReleases
        expr: |
          count without (version) (count without (member) (braid_cluster_member_info)) > 1
          and on (job, instance) braid_cluster_is_leader == 1
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: "The nodes in the cluster of {{ $labels.instance }} run different releases."
          description: Finish the upgrade.

  - name: braid-messages
    rules:
      - alert: BraidQueueBehind
        expr: braid_queue_oldest_age_seconds > 900 and braid_queue_consumers > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "Queue {{ $labels.queue }} in vhost {{ $labels.vhost }} has a message that is {{ $value | humanizeDuration }} old."
          description: Its consumers are stuck or too slow. See braid queues and braid consumers.

      - alert: BraidQueueLostConsumers
        expr: |
          braid_queue_messages_ready > 0
          and braid_queue_consumers == 0
          and on (job, vhost, queue) max_over_time(braid_queue_consumers[1d]) > 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "Queue {{ $labels.queue }} in vhost {{ $labels.vhost }} has messages, and its consumers have gone."
          description: Start them, or delete the queue.

      - alert: BraidGroupBehind
        expr: braid_group_oldest_age_seconds > 900
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.group }} of topic {{ $labels.topic }} in vhost {{ $labels.vhost }} is {{ $value | humanizeDuration }} behind."
          description: Its consumers are away, stuck or too slow. See braid groups.

      - alert: BraidGroupLostMessages
        expr: increase(braid_group_lost_total[10m]) > 0
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.group }} of topic {{ $labels.topic }} in vhost {{ $labels.vhost }} has lost messages to a limit of the topic."
          description: Raise the max-age or max-length-bytes of the topic, or have the group catch up.

      - alert: BraidUndeliverableMessages
        expr: braid_undeliverable_messages > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "Vhost {{ $labels.vhost }} has {{ $value }} undeliverable messages ({{ $labels.reason }})."
          description: Mend the cause and redrive them before they are dropped. See braid undeliverable.

      - alert: BraidDeadLettersWaiting
        expr: braid_dead_letters_waiting > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "Dead letters in vhost {{ $labels.vhost }} wait for a route or for room."
          description: braid status says where and why.

      - alert: BraidLinkStalled
        expr: braid_link_stalled == 1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "The link from {{ $labels.source }} to {{ $labels.destination }} in vhost {{ $labels.vhost }} has stopped."
          description: braid links says why.

      - alert: BraidUnroutableMessages
        expr: |
          increase(rabbitmq_global_messages_unroutable_dropped_total[5m]) > 0
          and on (job, instance) braid_build_info
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} keeps dropping publishes that match no binding."
          description: Add the binding, or give the exchange an alternate exchange.

  - name: braid-access
    rules:
      - alert: BraidFailedLogins
        expr: increase(braid_logins_failed_total[5m]) > 50
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} refuses many logins."
          description: The lines login.fail in its log say for whom and from where.

      - alert: BraidCertificateExpiring
        expr: braid_tls_certificate_expiry_timestamp_seconds - time() < 14 * 24 * 3600
        labels:
          severity: warning
        annotations:
          summary: "The certificate of {{ $labels.instance }} expires within two weeks."
          description: Replace its files. Braid reads them again by itself.

      - alert: BraidCertificateReloadFailed
        expr: braid_tls_reload_failed == 1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.instance }} cannot use its new TLS files, and serves the earlier certificate."
          description: Its log says why. Mend them before it is restarted.
