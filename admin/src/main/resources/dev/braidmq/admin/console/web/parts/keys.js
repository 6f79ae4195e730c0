// The keys of a queue or channel that has order-by or fair-by.
import { count, duration, plural } from '../core/format.js';
import { useGet } from '../core/poll.js';
import { may } from '../core/session.js';
import { routeOf } from '../core/things.js';
import { html } from '../core/ui.js';
import { Bar, Card, figure, Name, Note, Pending } from './bits.js';
import { ShortTable } from './table.js';

/** @import { Table, Thing } from '../core/types.js' */
/** @import { Column } from './table.js' */

/** @typedef {{key: string | null, ready: number, unacknowledged: number, oldest_age_ms: number}} Key */
/** @typedef {Key & {reason: string, holder_age_ms: number}} Blocked */
/** @typedef {{estimated: boolean, by_order: Key[], by_fairness: Key[], oldest_blocked: Blocked | null}} Report */

/** The broker reads messages to answer. */
const PAUSE_MS = 10_000;

/** @type {Record<string, string>} */
const REASONS = {
  unacknowledged: 'behind one that a consumer holds',
  retry: 'behind one that waits for a retry',
  in_flight_limit: 'at fair-max-in-flight, behind one that a consumer holds',
};

/** @param {Key} row */
const keyOf = ({ key }) => (key === null ? html`<span class="faint">No key</span>` : html`<code><${Name} text=${key} /></code>`);

/**
 * @param {string} label
 * @returns {Column<Key>[]}
 */
const columnsOf = (label) => [
  { label, style: 'main', cell: keyOf },
  { label: '', style: 'share minor', cell: (row, rows) => html`<${Bar} value=${row.ready} of=${Math.max(...rows.map((one) => one.ready))} />` },
  { label: 'Ready', style: 'number', cell: (row) => figure(row.ready, count) },
  { label: 'With consumers', style: 'number minor', cell: (row) => figure(row.unacknowledged) },
  { label: 'Oldest', style: 'number minor', cell: (row) => figure(row.oldest_age_ms, duration) },
];

/** Shows nothing for a thing without keys, or to a user who may not read them. @param {{thing: Thing, rules: Table}} props */
export const Keys = ({ thing, rules }) => ('order-by' in rules || 'fair-by' in rules) && may('read', thing) && html`<${KeysCard} thing=${thing} />`;

/** @param {{thing: Thing}} props */
function KeysCard({ thing }) {
  /** @type {import('../core/poll.js').Polled<Report>} */
  const { data: keys, error } = useGet(routeOf(thing, 'keys'), {}, PAUSE_MS);
  if (!keys) {
    return html`<${Card} title="Largest keys"><${Pending} error=${error} /><//>`;
  }
  const blocked = keys.oldest_blocked;
  return html`
    <${Card} title="Largest keys" aside=${keys.estimated && html`<span class="faint">Estimated from a sample</span>`}>
      <${Note}>
        ${blocked
          ? html`The oldest blocked key is ${keyOf(blocked)}: ${plural(blocked.ready, 'message')} ${REASONS[blocked.reason]}, which is ${duration(blocked.holder_age_ms)} old.`
          : 'No key is blocked.'}
      <//>
      ${keys.by_order.length > 0 && html`<${ShortTable} columns=${columnsOf('Order key')} rows=${keys.by_order} size=${10} />`}
      ${keys.by_fairness.length > 0 && html`<${ShortTable} columns=${columnsOf('Fair key')} rows=${keys.by_fairness} size=${10} />`}
    <//>
  `;
}
