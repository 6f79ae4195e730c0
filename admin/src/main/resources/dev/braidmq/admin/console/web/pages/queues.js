import { api, own } from '../core/api.js';
import { bytes, count, plural, printable } from '../core/format.js';
import { useGet } from '../core/poll.js';
import { useScope } from '../core/session.js';
import { pageOf, routeOf, thingOf } from '../core/things.js';
import { html, useEffect } from '../core/ui.js';
import { PublishButton } from '../messages/publish.js';
import { RedriveButton } from '../messages/redrive.js';
import { DeleteButton, PauseButton, PurgeButton, ReplayButton } from '../parts/actions.js';
import { Bindings } from '../parts/bindings.js';
import { Card, Chip, Empty, Facts, figure, Figures, Heading, Pending, ThingLink } from '../parts/bits.js';
import { useConcern } from '../parts/concerns.js';
import { Consumers } from '../parts/consumers.js';
import { CreateButton } from '../parts/create.js';
import { BACKLOG_COLUMNS, BacklogCharts, backlogFigures, Detail, duplicatesFigure, settingsFacts } from '../parts/detail.js';
import { KEY_FIELDS, readArguments, tableField } from '../parts/fields.js';
import { Keys } from '../parts/keys.js';
import { MainTable, useVhostColumn } from '../parts/table.js';

/** @import { Queue, Thing } from '../core/types.js' */
/** @import { Values } from '../parts/fields.js' */
/** @import { Column } from '../parts/table.js' */

export function QueuesPage() {
  /** @type {Column<Queue>[]} */
  const columns = [
    {
      label: 'Queue',
      sort: 'name',
      style: 'main',
      cell: (row) => html`
        <${ThingLink} thing=${thingOf('queue', row)} />
        ${row.paused && html`<${Chip} tone="calm">paused<//>`}${row.exclusive && html`<${Chip}>exclusive<//>`}
      `,
    },
    ...useVhostColumn(),
    { label: 'Type', sort: 'type', style: 'minor', cell: (row) => row.type },
    ...BACKLOG_COLUMNS,
    { label: 'Size', sort: 'bytes', style: 'number minor', cell: (row) => figure(row.bytes, bytes) },
  ];
  /** @type {[string, string][]} */
  const types = [['', 'default of the vhost'], ['classic', 'classic'], ['quorum', 'quorum']];
  const fields = [{ name: 'type', label: 'Type', options: types }, ...KEY_FIELDS, tableField('arguments', 'Arguments', 'x-dead-letter-exchange = dead')];
  const body = (/** @type {Values} */ values) => ({ type: values.type || undefined, arguments: readArguments(values) });
  const empty = html`<${Empty} title="No queues yet">An AMQP client makes one by declaring it. <a href="#/connect">See how to connect.</a><//>`;
  return html`
    <${Heading} title="Queues" about="Each message in a queue goes to one of its AMQP consumers.">
      <a class="button" href="#/undeliverables">Undeliverable</a>
      <${CreateButton} kind="queue" path=${api} fields=${fields} body=${body} />
    <//>
    <${MainTable} path=${own('queues', ...useScope())} columns=${columns} sort="-backlog" noun="queue" empty=${empty} />
  `;
}

/** @param {{thing: Thing}} props */
export function QueuePage({ thing }) {
  /** @type {import('../core/poll.js').Polled<Queue>} */
  const { data: queue, error } = useGet(routeOf(thing));
  const concern = useConcern(thing);
  // Consumers and dead-letter keys call a topic a queue.
  const isTopic = error?.message.endsWith('but a topic has that name');
  useEffect(() => (isTopic ? location.replace(pageOf({ ...thing, kind: 'topic' })) : undefined), [isTopic]);
  if (!queue) {
    return html`<${Pending} error=${isTopic ? undefined : error} />`;
  }
  const retains = 'x-retention' in queue.arguments || 'retention' in queue.policy_definition;
  const buttons = html`
    ${concern?.reason === 'dead_letters' && html`
      <${RedriveButton} thing=${thing} which=${`all dead letters here, now ${count(queue.ready)},`} label="Redrive all" style="primary" />
    `}
    <${PublishButton} thing=${thing} />
    ${retains && html`<${ReplayButton} thing=${thing} consumers=${queue.consumers} />`}
    <${PauseButton} thing=${thing} paused=${queue.paused} />
    <${PurgeButton} thing=${thing} messages=${queue.ready} />
    <${DeleteButton} thing=${thing}
      loses=${`This deletes its ${plural(queue.backlog + queue.delayed, 'message')} and its bindings, and cancels ${plural(queue.consumers, 'consumer')}.`} />
  `;
  const traits = [queue.paused && 'paused', queue.durable ? 'durable' : 'transient', queue.exclusive && 'exclusive', queue.type];
  const dead = queue.dead_letter_exchange;
  const deadKey = queue.arguments['x-dead-letter-routing-key'] ?? queue.policy_definition['dead-letter-routing-key'];
  const [kind, name] = dead === '' && typeof deadKey === 'string' ? ['queue', deadKey] : ['exchange', dead ?? ''];
  const facts = [
    ['Dead letters', dead === null ? 'Are dropped' : html`<${ThingLink} thing=${thingOf(kind, { vhost: thing.vhost, name })} />`],
    ['Replay', retains ? 'Finished messages are kept for it' : 'Off; a policy such as retention = 1h turns it on'],
    queue.auto_delete && ['Lifetime', 'Until its last consumer leaves'],
    ...settingsFacts(queue),
    queue.ignored_arguments.length > 0 && ['No effect', printable(queue.ignored_arguments.join(', '))],
  ];
  return html`
    <${Detail} thing=${thing} about=${`A ${traits.filter(Boolean).join(', ')} queue${queue.bytes > 0 ? ` that holds ${bytes(queue.bytes)}` : ''}.`} concern=${concern}
      buttons=${buttons} figures=${html`<${Figures} items=${[...backlogFigures(queue), duplicatesFigure(queue)]} />`} messages=${queue.backlog} delayed=${queue.delayed}>
      <${BacklogCharts} thing=${thing} />
      <${Keys} thing=${thing} rules=${queue.rules} />
      <div class="columns">
        <div class="stack"><${Consumers} thing=${thing} /><${Bindings} thing=${thing} /></div>
        <${Card} title="Settings"><${Facts} items=${facts} /><//>
      </div>
    <//>
  `;
}
