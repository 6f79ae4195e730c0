import { own, send } from '../core/api.js';
import { bytes, count, duration, plural, rate } from '../core/format.js';
import { useGet } from '../core/poll.js';
import { may, useScope } from '../core/session.js';
import { routeOf, thingOf } from '../core/things.js';
import { html } from '../core/ui.js';
import { PublishButton } from '../messages/publish.js';
import { RedriveButton } from '../messages/redrive.js';
import { DeleteButton, described, PauseButton, PurgeButton } from '../parts/actions.js';
import { Bindings } from '../parts/bindings.js';
import { Bar, Card, Chip, Empty, Facts, figure, Figures, Heading, Note, Pending, ThingLink } from '../parts/bits.js';
import { useConcern } from '../parts/concerns.js';
import { Consumers } from '../parts/consumers.js';
import { CreateButton } from '../parts/create.js';
import { BACKLOG_COLUMNS, Charts, Detail, duplicatesFigure, settingsFacts } from '../parts/detail.js';
import { ask } from '../parts/dialog.js';
import { KEY_FIELDS, NAME_FIELD, readArguments, tableField } from '../parts/fields.js';
import { InsetTable, MainTable, ShortTable, useVhostColumn } from '../parts/table.js';
import { GROUP_COLUMN, KIND_COLUMN } from './groups.js';

/** @import { Partition, Thing, Topic } from '../core/types.js' */
/** @import { Values } from '../parts/fields.js' */
/** @import { Column } from '../parts/table.js' */

const HOUR_MS = 3_600_000;

/** A retention of a century or more is none. */
const FOREVER_MS = 876_000 * HOUR_MS;

/** @type {Column<Partition>[]} */
const PARTITIONS = [
  { label: 'Partition', cell: (row) => row.partition },
  { label: 'Share', style: 'main', cell: (row, rows) => html`<${Bar} value=${row.messages} of=${Math.max(...rows.map((one) => one.messages))} />` },
  { label: 'Kept', style: 'number', cell: (row) => figure(row.messages) },
  { label: 'Next offset', style: 'number minor', cell: (row) => count(row.end_offset) },
  { label: 'Size', style: 'number', cell: (row) => figure(row.bytes, bytes) },
];

export function TopicsPage() {
  /** @type {Column<Topic>[]} */
  const columns = [
    {
      label: 'Topic',
      sort: 'name',
      style: 'main',
      cell: (row) => html`<${ThingLink} thing=${thingOf('topic', row)} />${row.paused && html`<${Chip} tone="calm">paused<//>`}`,
    },
    ...useVhostColumn(),
    { label: 'Partitions', sort: 'partitions', style: 'number minor', cell: (row) => count(row.partitions) },
    { label: 'Groups', sort: 'groups', style: 'number minor', cell: (row) => figure(row.groups) },
    { label: 'Largest lag', sort: 'max_lag', style: 'number', cell: (row) => figure(row.max_lag) },
    { label: 'Kept', sort: 'messages', style: 'number', cell: (row) => figure(row.messages) },
    { label: 'In', sort: 'published.rate', style: 'number minor', cell: (row) => figure(row.published.rate, rate) },
    { label: 'Out', sort: 'delivered.rate', style: 'number minor', cell: (row) => figure(row.delivered.rate, rate) },
    { label: 'Size', sort: 'bytes', style: 'number minor', cell: (row) => figure(row.bytes, bytes) },
  ];
  const fields = [
    { name: 'partitions', label: 'Partitions', type: 'number', value: '1', required: true },
    { name: 'hours', label: 'Hours to keep a message', type: 'number', hint: 'Empty for no limit. A limit set here also removes what is unread.' },
    ...KEY_FIELDS,
    tableField('arguments', 'Other arguments for keys and retries', 'x-dedup-by = json:/id'),
  ];
  const body = (/** @type {Values} */ values) => ({
    partitions: values.partitions,
    max_age_ms: values.hours ? Number(values.hours) * HOUR_MS : undefined,
    arguments: readArguments(values),
  });
  const empty = html`<${Empty} title="No topics yet">An NSQ or RocketMQ client makes one by publishing. <a href="#/connect">See how to connect.</a><//>`;
  return html`
    <${Heading} title="Topics" about="An NSQ topic, a RocketMQ topic and an AMQP stream of the same name are one topic.">
      <${CreateButton} kind="topic" path=${own} fields=${fields} body=${body} />
    <//>
    <${MainTable} path=${own('topics', ...useScope())} columns=${columns} sort="-max_lag" noun="topic" empty=${empty} />
  `;
}

/** @param {{thing: Thing}} props */
export function TopicPage({ thing }) {
  /** @type {import('../core/poll.js').Polled<Topic>} */
  const { data: topic, error } = useGet(routeOf(thing));
  const concern = useConcern(thing);
  if (!topic) {
    return html`<${Pending} error=${error} />`;
  }
  const buttons = html`
    ${topic.messages > 0 && html`
      <${RedriveButton} thing=${thing} which=${`all dead letters here, now ${count(topic.messages)},`} label="Redrive all" style="primary" />
    `}
    <${PublishButton} thing=${thing} />
    <${PauseButton} thing=${thing} paused=${topic.paused} />
    <${PurgeButton} thing=${thing} messages=${topic.messages} />
    <${DeleteButton} thing=${thing}
      loses=${`This deletes its ${plural(topic.messages, 'message')}, and the progress of ${plural(topic.groups, 'channel or group', 'channels and groups')}.`} />
  `;
  const figures = [
    ['Kept', count(topic.messages), bytes(topic.bytes)],
    topic.delayed > 0 && ['Delayed', count(topic.delayed)],
    ['Oldest', topic.messages > 0 ? duration(topic.oldest_age_ms) : '–'],
    ['Largest lag', count(topic.max_lag)],
    ['In', rate(topic.published.rate)],
    ['Out', rate(topic.delivered.rate)],
    duplicatesFigure(topic),
  ];
  const rates = [{ column: 'published', label: 'In', colour: 'first' }, { column: 'delivered', label: 'Out', colour: 'second' }];
  const retention = topic.retention_ms !== null && topic.retention_ms < FOREVER_MS ? duration(topic.retention_ms) : 'No limit by age';
  return html`
    <${Detail} thing=${thing} about=${`A ${topic.paused ? 'paused ' : ''}topic with ${plural(topic.partitions, 'partition')}.`} concern=${concern}
      buttons=${buttons} figures=${html`<${Figures} items=${figures} />`} messages=${topic.messages} delayed=${topic.delayed}>
      <${Charts} thing=${thing} held=${['Messages kept', { column: 'ready', label: 'Kept', colour: 'first' }]} rates=${rates} />
      <${Card} title="Channels and groups" aside=${may('configure', thing) && html`<button class="small" onClick=${() => addChannel(thing)}>Add a channel</button>`}>
        <${InsetTable} path=${own('groups', thing.vhost, thing.name)} columns=${[GROUP_COLUMN, KIND_COLUMN, ...BACKLOG_COLUMNS]} sort="-backlog"
          empty=${html`<${Note}>None yet. Each that subscribes gets every message.<//>`} />
      <//>
      <div class="columns">
        <${Card} title="Partitions"><${ShortTable} columns=${PARTITIONS} rows=${topic.partition_details} /><//>
        <div class="stack">
          <${Card} title="Settings"><${Facts} items=${[['Retention', retention], ...settingsFacts(topic)]} /><//>
          ${topic.readers > 0 && html`<${Consumers} thing=${thing} title="Stream readers" />`}
          <${Bindings} thing=${thing} />
        </div>
      </div>
    <//>
  `;
}

/** @param {Thing} topic */
function addChannel(topic) {
  ask({
    title: `Add a channel to ${described(topic)}`,
    about: 'It holds every new message until an NSQ consumer finishes it.',
    fields: [NAME_FIELD],
    verb: 'Add',
    run: async ({ name }) => {
      const channel = { kind: 'channel', vhost: topic.vhost, within: topic.name, name };
      await send('PUT', routeOf(channel));
      return `The ${described(channel)} is ready`;
    },
  });
}
