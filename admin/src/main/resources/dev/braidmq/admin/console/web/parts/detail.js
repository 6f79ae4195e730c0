// What the pages of queues, topics, groups, lists, exchanges and links have in common.
import { count, duration, plural, rate } from '../core/format.js';
import { useHistoryOf } from '../core/history.js';
import { href, place } from '../core/location.js';
import { may, vhostNames } from '../core/session.js';
import { useStore } from '../core/store.js';
import { mapOf, nameOf, pageOf } from '../core/things.js';
import { html } from '../core/ui.js';
import { Browser } from '../messages/browser.js';
import { Bar, Chip, factsOf, figure, Heading, Name, Tabs } from './bits.js';
import { Chart, SpanChoice } from './chart.js';
import { Diagnosis } from './concerns.js';

/** @import { Backlog, Concern, Flow, Settings, Thing } from '../core/types.js' */
/** @import { Content } from '../core/ui.js' */
/** @import { Line } from './chart.js' */
/** @import { Column } from './table.js' */

/**
 * @param {{thing: Thing, about?: Content, concern?: Concern, buttons?: Content, figures: Content, messages?: number,
 *   delayed?: number, mapped?: Thing, children: Content}} props where `messages` is how many there are to browse, if it
 *   holds any, and `delayed` how many wait for it
 */
export function Detail({ thing, about, concern, buttons, figures, messages, delayed = 0, mapped = thing, children }) {
  const canBrowse = messages !== undefined && may('read', thing);
  const { tab } = useStore(place).query;
  const isDelayed = tab === 'delayed' && may('read', thing);
  const isBrowsing = isDelayed || (tab === 'messages' && canBrowse);
  const section = thing.kind === 'channel' ? 'groups' : `${thing.kind}s`;
  const above = html`<a href=${href([section])}>${section}</a>${vhostNames().length > 1 && html` in <${Name} text=${thing.vhost} />`}`;
  const tabs = [
    ['Activity', pageOf(thing), !isBrowsing],
    ...(canBrowse ? [['Messages', pageOf(thing, { tab: 'messages' }), tab === 'messages']] : []),
    ...(isDelayed || (delayed > 0 && may('read', thing)) ? [['Delayed', pageOf(thing, { tab: 'delayed' }), isDelayed]] : []),
    ['On the map', mapOf(mapped), false],
  ];
  return html`
    <${Heading} title=${nameOf(thing)} above=${above} about=${about}>${buttons}<//>
    ${concern && html`<${Diagnosis} concern=${concern} />`}
    ${figures}
    <div class="tabbar"><${Tabs} label="Views" tabs=${tabs} />${!isBrowsing && html`<${SpanChoice} />`}</div>
    ${isBrowsing ? html`<${Browser} thing=${thing} total=${isDelayed ? delayed : messages} delayed=${isDelayed} />` : children}
  `;
}

/**
 * @param {{thing: Thing, held?: [string, ...Line[]], rates?: Line[]}} props where `held` begins with the chart's title
 */
export function Charts({ thing, held, rates }) {
  const history = useHistoryOf(thing);
  return html`
    <div class="columns">
      ${held && html`<${Chart} title=${held[0]} history=${history} lines=${held.slice(1)} format=${count} />`}
      ${rates && html`<${Chart} title="Messages a second" history=${history} lines=${rates} format=${rate} />`}
    </div>
  `;
}

/** The charts of a queue, channel or group. @param {{thing: Thing}} props */
export const BacklogCharts = ({ thing }) => html`
  <${Charts}
    thing=${thing}
    held=${['Backlog', { column: 'ready', label: 'Ready', colour: 'first' }, { column: 'unacknowledged', label: 'With consumers', colour: 'second' }]}
    rates=${[
      { column: 'published', label: 'In', colour: 'first' },
      { column: 'delivered', label: 'Delivered', colour: 'second' },
      { column: 'acknowledged', label: 'Finished', colour: 'third' },
    ]}
  />
`;

/**
 * @param {Backlog & Flow} it
 * @returns {([string, string, string?] | false)[]}
 */
export const backlogFigures = (it) => [
  ['Ready', count(it.ready)],
  ['With consumers', count(it.unacknowledged)],
  it.delayed > 0 && ['Delayed', count(it.delayed)],
  ['Oldest', it.backlog > 0 ? duration(it.oldest_age_ms) : '–'],
  ['Consumers', count(it.consumers)],
  ['In', rate(it.published.rate)],
  ['Finished', rate(it.acknowledged.rate), it.redelivered.total > 0 ? plural(it.redelivered.total, 'redelivery', 'redeliveries') : ''],
];

/**
 * @param {{duplicates: number}} it
 * @returns {[string, string, string] | false}
 */
export const duplicatesFigure = ({ duplicates }) => duplicates > 0 && ['Duplicates', count(duplicates), 'not stored'];

/** A handful of messages is no backlog, and should not fill its bar. */
const FULL_BAR = 100;

/** @type {Column<Backlog & Flow>[]} */
export const BACKLOG_COLUMNS = [
  { label: 'Backlog', sort: 'backlog', style: 'number', cell: (row) => figure(row.backlog) },
  { label: '', style: 'share minor', cell: (row, rows) => html`<${Bar} value=${row.backlog} of=${Math.max(FULL_BAR, ...rows.map((one) => one.backlog))} />` },
  { label: 'With consumers', sort: 'unacknowledged', style: 'number minor', cell: (row) => figure(row.unacknowledged) },
  { label: 'Oldest', sort: 'oldest_age_ms', style: 'number minor', cell: (row) => figure(row.oldest_age_ms, duration) },
  {
    label: 'Consumers',
    sort: 'consumers',
    style: 'number',
    cell: (row) => (row.consumers === 0 && row.ready > 0 ? html`<${Chip} tone="warn">none<//>` : figure(row.consumers)),
  },
  { label: 'In', sort: 'published.rate', style: 'number minor', cell: (row) => figure(row.published.rate, rate) },
  { label: 'Finished', sort: 'acknowledged.rate', style: 'number minor', cell: (row) => figure(row.acknowledged.rate, rate) },
];

/**
 * @param {string} name
 * @returns {[Content, Content]}
 */
const operatorFact = (name) => ['Operator policy', html`<a href=${href(['admin', 'operator-policies'], { q: name })}><${Name} text=${name} /></a>`];

/**
 * @param {Settings} settings
 * @returns {[Content, Content][]}
 */
export const settingsFacts = ({ policy, operator_policy: operator, arguments: given, policy_definition: ruled }) => [
  ['Policy', policy ? html`<a href=${href(['admin', 'policies'], { q: policy })}><${Name} text=${policy} /></a>` : 'None'],
  ...(operator ? [operatorFact(operator)] : []),
  ...factsOf(given),
  ...factsOf(ruled, 'by policy'),
];
