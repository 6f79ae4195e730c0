// The shapes of the broker's answers, as far as the console reads them. openapi.yaml has them whole.

/** @typedef {Record<string, unknown>} Table */
/** @typedef {{kind: string, vhost: string, within: string, name: string, title?: string | null}} Thing */
/** @typedef {{total: number, rate: number}} Count */
/** @typedef {{published: Count, delivered: Count, redelivered: Count, acknowledged: Count}} Flow */
/** @typedef {{vhost: string, name: string}} Named */
/** @typedef {{policy: string | null, operator_policy?: string | null, arguments: Table, policy_definition: Table}} Settings */
/** @typedef {{start_ms: number, step_ms: number, columns: Record<string, (number | null)[]>}} History */
/** @typedef {{configure: string, write: string, read: string}} Rights */
/** @typedef {{name: string, tags: string[], serves_anonymous: boolean, vhosts: (Rights & {name: string})[]}} Session */

/**
 * @typedef {object} Backlog
 * @property {number} backlog
 * @property {number} ready
 * @property {number} unacknowledged
 * @property {number} delayed
 * @property {number} oldest_age_ms
 * @property {number} consumers
 * @property {boolean} paused
 */

/**
 * @typedef {Named & Backlog & Flow & Settings & {type: string, durable: boolean, exclusive: boolean,
 *   auto_delete: boolean, bytes: number, dead_letter_exchange: string | null, ignored_arguments: string[], rules: Table,
 *   duplicates: number}} Queue
 */

/**
 * @typedef {{partition: number, first_offset: number, end_offset: number, messages: number, bytes: number}} Partition
 * @typedef {Named & Flow & Settings & {partitions: number, paused: boolean, messages: number, bytes: number,
 *   delayed: number, oldest_age_ms: number, retention_ms: number | null, readers: number, groups: number, max_lag: number,
 *   partition_details: Partition[], duplicates: number}} Topic
 */

/**
 * @typedef {{partition: number, offset: number, end_offset: number, lag: number}} Progress
 * @typedef {Named & Backlog & Flow & {topic: string, kind: string, mode: string | null, lost: number, abandoned: boolean, warning: string | null,
 *   partition_details: Progress[], rules: Table}} Group
 */

/** @typedef {Named & {db: number, length: number, waiting: number, expires_at_ms: number | null}} List */

/** @typedef {Named & {explanation: string, messages: number, bytes: number, oldest_age_ms: number, expires_in_ms: number}} Undeliverable */

/** @typedef {Record<string, {rate: number}>} Stats RabbitMQ's, with keys such as publish_details */

/**
 * @typedef {Named & {type: string, durable: boolean, auto_delete: boolean, internal: boolean, arguments: Table,
 *   bindings: number, messages_delayed: number, policy?: string, effective_policy_definition: Table,
 *   message_stats: Stats}} Exchange
 */

/**
 * @typedef {{vhost: string, source: string, destination: string, destination_kind: string, routing_key: string,
 *   arguments: Table, properties_key: string}} Binding
 */

/**
 * @typedef {Named & {user: string, protocol: string, ssl: boolean, connected_at: number, channels: number,
 *   consumers: number, messages_unacknowledged: number, user_provided_name?: string, client_properties: Table,
 *   message_stats: Stats, peer_host: string, peer_port: number}} Connection
 */

/**
 * @typedef {{client: string, address: string, protocol: string, connection?: string, queue: string, group?: string,
 *   prefetch?: number, unacknowledged?: number, active: boolean, filter?: string}} Consumer
 */

/**
 * @typedef {{id: number, vhost: string, source: string, destination: string, key: string, old_end: string, as: string | null,
 *   waiting: number, unrouted: number, problem: string | null, carried: Count}} Link
 */

/**
 * @typedef {{id: string, time_ms: number | null, due_ms: number | null, partition: number | null, offset: number | null, held: boolean,
 *   redelivered: boolean, exchange: string, routing_key: string, properties: Table & {headers?: Table},
 *   payload_bytes: number, payload_encoding: string, payload: string,
 *   undeliverable: {reason: string, explanation: string, source: string, target: string} | null}} Message
 * @typedef {{text?: string, key?: string, headers?: Table, ids?: string[]}} Selection
 */

/**
 * @typedef {Thing & {backlog: number, unacknowledged: number, oldest_age_ms: number, consumers: number,
 *   in_rate: number, out_rate: number, paused: boolean, abandoned_ms: number, warning: string | null}} Reading
 * @typedef {Reading & {reason: string, growth_rate: number, finish_rate: number, drain_ms: number | null}} Concern
 * @typedef {{counts: Record<string, number>, items: Concern[]}} Attention
 * @typedef {Reading & {id: string, reason: string | null, hidden: number}} FlowNode
 * @typedef {{from: string, to: string, via: string, labels: string[], link?: Reading}} FlowEdge
 * @typedef {{nodes: FlowNode[], edges: FlowEdge[], left_out: number}} FlowMap
 * @typedef {Thing & {from: string, to: string, binding_key: string | null}} Hop
 */

/** @typedef {{id: string, name: string, other_owners: number, messages: number, problem: string, losses: {what: string}[]}} Damage */

/**
 * @typedef {object} Status
 * @property {string} version
 * @property {number} uptime_ms
 * @property {string[]} problems
 * @property {Damage[]} damage
 * @property {Record<string, string>} listeners
 * @property {{used_bytes: number, free_bytes: number, needed_bytes: number, alarm: boolean, mean_sync_ms: number}} disk
 * @property {{heap_used_bytes: number, heap_max_bytes: number, budget: {used_bytes: number, limit_bytes: number, largest: string}}} memory
 * @property {(Flow & {name: string, connections: number})[]} protocols
 * @property {Record<string, number>} counts
 * @property {{ready: number, scheduled: number, unacknowledged: number}} messages
 */

/**
 * @typedef {object} Space
 * @property {boolean} held_by_backup
 * @property {Record<string, number>} files
 * @property {{vhost: string, name: string, kind: string, count: number, bytes: number}[]} largest
 */

export {};
