"""Where Braid differs from RabbitMQ on purpose. These are recorded but not compared."""
from fnmatch import fnmatchcase

# Fields that Braid has no true value for, and that none of the tools in the docs needs. Each pattern also covers
# whatever is within such a field.
ABSENT = {
    "*": """garbage_collection reductions* user_who_performed_action idle_since incoming outgoing deliveries
            *messages_details *messages_ready_details *messages_unacknowledged_details erlang_* crypto_lib_version
            contexts message_stats.deliver message_stats.deliver_details message_stats.deliver_no_ack*
            message_stats.get* message_stats.confirm* message_stats.*_unroutable* message_stats.disk_*""",
    "logins/whoami": "is_internal_user",
    "connection": "peer_cert_* ssl_* recv_cnt send_cnt send_pend",
    "channels/*": "cached_segments pending_raft_commands message_stats",
    "overview": """churn_rates cluster_tags node_tags enable_queue_totals exchange_types.description
                   listeners.socket_opts listeners.tls sample_retention_policies statistics_db_event_queue""",
    "node": """*_details applications auth_mechanisms exchange_types cluster_links config_files db_dir log_files
               net_ticktime rabbitmq_version channel_* connection_* queue_* context_switches gc_* mnesia_* msg_store_*
               io_read_* io_reopen_* io_seek_* io_write_* mem_calculation_strategy metrics_gc_queue_length
               ra_open_file_metrics""",
    "feature_flags": "callbacks experiment_level require_level",
    "queues_of_each_type/*": """memory *_ram *_paged_out *_dlx consumer_capacity consumer_utilisation internal
                                internal_owner storage_version open_files readers segments publishers
                                messages_ready_high messages_ready_normal messages_ready_returned
                                single_active_consumer_tag""",
    "definitions/*": "explanation original_* rabbitmq_definition_format",
}
QUIRKS = [
    # RabbitMQ adds this argument, which Terraform then sees as a change that it must undo.
    "terraform_makes_reads_and_destroys_a_queue/arguments/x-queue-type",
    # RabbitMQ counts a basic.get as a consumer, and lists the default binding of a queue that is not there.
    "queues_of_each_type/quorum/consumers",
    "bindings_of_what_is_not_there/queues/{v}/absent/bindings",
    # Both give 400, and RabbitMQ has a name for it that it uses nowhere else.
    "bad_requests/page",
    # RabbitMQ 4.2 takes a queue type that does not exist, which 4.3 refuses too.
    "vhosts/bad_type",
    # The node's name is the key.
    "vhosts/read/fields/cluster_state.*",
    # These repeat what the file has under "metadata" and "parameters".
    "definitions/of_vhost/fields/description", "definitions/of_vhost/fields/limits",
    # Braid answers 200, with what it changed and skipped.
    "definitions/imported",
]
WAIVED = QUIRKS + [f"{place}/fields/{field}{within}"
                   for place, fields in ABSENT.items() for field in fields.split() for within in ("", ".*")]


def is_waived(path: str) -> bool:
    return any(fnmatchcase(path, pattern) for pattern in WAIVED)
