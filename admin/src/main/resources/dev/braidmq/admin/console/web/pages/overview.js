// The first page: what needs attention, and the last hour.
import { own } from '../core/api.js';
import { bytes, count, duration, plural, rate, sentence } from '../core/format.js';
import { useHistory } from '../core/history.js';
import { useGet } from '../core/poll.js';
import { PROTOCOLS } from '../core/protocols.js';
import { may, useScope, vhostNames } from '../core/session.js';
import { pageOf } from '../core/things.js';
import { html, useState } from '../core/ui.js';
import { GiveUpButton } from '../parts/actions.js';
import { Card, Chip, Empty, figure, Heading, Name, Note, Pending, Protocol, ThingLink } from '../parts/bits.js';
import { Chart, SpanChoice } from '../parts/chart.js';
import { labelOf, REASONS } from '../parts/concerns.js';
import { Icon } from '../parts/icons.js';
import { SpaceCards } from '../parts/space.js';
import { Grid } from '../parts/table.js';
import { ClusterCard, problemsOf, useCluster } from './cluster.js';
import { dialable, Recipes } from './connect.js';

/** @import { Attention, Concern, Damage, History, Status } from '../core/types.js' */
/** @import { Column } from '../parts/table.js' */

const FIRST_CONCERNS = 5;

export function OverviewPage() {
  const scope = useScope();
  /** @type {import('../core/poll.js').Polled<Status>} */
  const { data: status, error } = useGet(own('status', ...scope));
  /** @type {import('../core/poll.js').Polled<Attention>} */
  const { data: attention, error: attentionError } = useGet(own('attention', ...scope));
  const history = useHistory(own('history', ...scope));
  const cluster = useCluster();
  if (vhostNames().length === 0) {
    return html`<${Empty} title="You have no permissions in any vhost">An administrator can grant them under Admin.<//>`;
  } else if (!status || !attention) {
    return html`<${Pending} error=${error ?? attentionError} />`;
  }
  const concerns = Object.values(attention.counts).reduce((sum, some) => sum + some, 0);
  const problems = [...status.problems.map(withUnits), ...problemsOf(cluster)];
  const troubles = concerns + problems.length;
  const clusterCard = cluster && html`<${ClusterCard} cluster=${cluster} />`;
  if (troubles === 0 && isEmpty(status)) {
    return html`
      <${Heading} title="Ready for its first message" about="Use the client library that you already have. This page changes as soon as something arrives." />
      <${Recipes} listeners=${status.listeners} />
      ${clusterCard}
    `;
  }
  const title = troubles === 0 ? 'All is well' : `${plural(troubles, 'thing needs', 'things need')} attention`;
  return html`
    <${Heading} title=${title} about=${summaryOf(status)}><${SpanChoice} /><//>
    <div class="columns lead">
      <div class="stack"><${Concerns} problems=${problems} damage=${status.damage} items=${attention.items} total=${concerns} />${clusterCard}</div>
      <${Protocols} status=${status} />
    </div>
    <${Charts} status=${status} history=${history} />
    <${SpaceCards} />
    <p class="colophon">Braid ${status.version}, up for ${duration(status.uptime_ms)}. A sync to disk takes ${status.disk.mean_sync_ms.toFixed(2)} ms on average.</p>
  `;
}

/** @param {string} problem which may count free space in bytes */
const withUnits = (problem) =>
  problem.replace(/(\d+) bytes free and needs (\d+)/, (_, free, needed) => `${bytes(Number(free))} free and needs ${bytes(Number(needed))}`);

/** @param {Status} status */
const isEmpty = ({ counts, messages, protocols }) =>
  counts.queues + counts.topics + messages.ready + messages.scheduled + messages.unacknowledged === 0 && protocols.every((one) => one.published.total === 0);

/** @param {Status} status */
function summaryOf({ counts, messages, protocols }) {
  const total = (/** @type {'published' | 'delivered'} */ way) => protocols.reduce((sum, one) => sum + one[way].rate, 0);
  const present = ['queue', 'topic', 'list'].filter((kind) => counts[`${kind}s`] > 0).map((kind) => plural(counts[`${kind}s`], kind));
  const through = present.length > 0 ? `, through ${new Intl.ListFormat('en-GB').format(present)}` : '';
  const later = messages.scheduled > 0 ? ` ${plural(messages.scheduled, 'job is', 'jobs are')} scheduled.` : '';
  return `${rate(total('published'))} in and ${rate(total('delivered'))} out${through}. ${plural(messages.ready, 'message waits', 'messages wait')}.${later}`;
}

/** @param {{problems: string[], damage: Damage[], items: Concern[], total: number}} props */
function Concerns({ problems, damage, items, total }) {
  const [showsAll, setShowsAll] = useState(false);
  const listed = showsAll ? items : firstOf(items);
  const aside = items.length > FIRST_CONCERNS && html`<button class="small" onClick=${() => setShowsAll(!showsAll)}>${showsAll ? 'Show fewer' : 'Show more'}</button>`;
  return html`
    <${Card} title="Needs attention" aside=${aside}>
      ${total + problems.length === 0 && html`
        <div class="all-well"><${Icon} name="check" /><p>No backlog is growing, all that waits has a consumer, and there are no dead letters.</p></div>
      `}
      <ul class="concerns">
        ${problems.map((problem) => html`<${ProblemRow} problem=${problem} damage=${damage.find((one) => one.problem === problem)} />`)}
        ${listed.map((concern) => html`<${ConcernRow} concern=${concern} />`)}
      </ul>
      ${total > listed.length && html`<${Note}>And ${count(total - listed.length)} more.<//>`}
    <//>
  `;
}

/**
 * Many concerns of one kind must not hide the only one of another.
 * @param {Concern[]} items the worst first
 */
function firstOf(items) {
  const leaders = items.filter((concern, at) => concern.reason !== items[at - 1]?.reason);
  const chosen = new Set([...new Set([...leaders, ...items])].slice(0, Math.max(FIRST_CONCERNS, leaders.length)));
  return items.filter((concern) => chosen.has(concern));
}

/** @param {{problem: string, damage?: Damage}} props */
function ProblemRow({ problem, damage }) {
  return html`
    <li>
      <${Chip} tone="alarm">${damage ? 'Damaged' : 'Alarm'}<//>
      <p class="alarming">${sentence(problem)}</p>
      ${damage && html`<${GiveUpButton} damage=${damage} />`}
    </li>
  `;
}

/** @param {{concern: Concern}} props */
function ConcernRow({ concern }) {
  const { tone, why } = REASONS[concern.reason];
  const toRead = ['dead_letters', 'undeliverable'].includes(concern.reason) && may('read', concern);
  return html`
    <li>
      <${Chip} tone=${tone}>${labelOf(concern)}<//>
      <div>
        <${ThingLink} thing=${concern} />
        <span class="faint">
          ${concern.kind}${concern.kind !== 'list' && concern.within && html` of <${Name} text=${concern.within} />`}
          ${concern.vhost !== '/' && html` in <${Name} text=${concern.vhost} />`}
        </span>
        <p>${why(concern)}</p>
      </div>
      <a class="button small minor" href=${pageOf(concern, { tab: toRead ? 'messages' : '' })}>${toRead ? 'Read them' : 'Look into it'}</a>
    </li>
  `;
}

/** @param {{status: Status}} props */
function Protocols({ status }) {
  const rows = PROTOCOLS.map(({ id, listener }) => ({ id, listener, seen: status.protocols.find((one) => one.name === id) }));
  /** @type {Column<typeof rows[0]>[]} */
  const columns = [
    {
      label: 'Protocol',
      style: 'main',
      cell: ({ id, listener }) => html`<${Protocol} name=${id} /><small class="listener">${dialable(status.listeners[listener]) ?? 'port off'}</small>`,
    },
    { label: 'Clients', style: 'number', cell: ({ seen }) => figure(seen?.connections ?? 0) },
    { label: 'In', style: 'number', cell: ({ seen }) => figure(seen?.published.rate ?? 0, rate) },
    { label: 'Out', style: 'number', cell: ({ seen }) => figure(seen?.delivered.rate ?? 0, rate) },
  ];
  return html`<${Card} title="Clients" aside=${html`<a href="#/connect">How to connect</a>`}><${Grid} columns=${columns} rows=${rows} /><//>`;
}

/** @param {{status: Status, history?: History}} props */
function Charts({ status, history }) {
  const strands = (/** @type {string} */ way) =>
    [...PROTOCOLS, ...(history?.columns[`http_${way}`].some(Boolean) ? [{ id: 'http', label: 'HTTP', colour: 'http' }] : [])].map(({ id, label, colour }) => ({
      column: `${id}_${way}`,
      label,
      colour,
    }));
  const backlog = [
    { column: 'ready', label: 'Ready', colour: 'first' },
    { column: 'unacknowledged', label: 'With consumers', colour: 'second' },
    { column: 'in_lists', label: 'In lists', colour: 'redis' },
    { column: 'in_redis_streams', label: 'In Redis streams', colour: 'third' },
    { column: 'in_sorted_sets', label: 'In sorted sets', colour: 'http' },
  ];
  return html`
    <div class="columns">
      <${Chart} title="Published" history=${history} lines=${strands('published')} format=${rate} />
      <${Chart} title="Delivered" history=${history} lines=${strands('delivered')} format=${rate} />
    </div>
    <div class="columns three">
      <${Chart} title="Backlog" history=${history} lines=${backlog} format=${count} />
      <${Chart} title="Disk" remark=${`${bytes(status.disk.free_bytes)} free`} history=${history} format=${bytes} inBytes
        lines=${[{ column: 'disk_used_bytes', label: 'Data folder', colour: 'first' }]} />
      <${Chart} title="Memory" remark=${`Budget: ${bytes(status.memory.budget.used_bytes)} of ${bytes(status.memory.budget.limit_bytes)}, mostly ${status.memory.budget.largest}`} history=${history} format=${bytes} inBytes
        lines=${[{ column: 'memory_bytes', label: 'Heap and buffers', colour: 'first' }]} />
    </div>
  `;
}
