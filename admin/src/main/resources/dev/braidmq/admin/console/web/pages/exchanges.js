import { api } from '../core/api.js';
import { count, plural, rate } from '../core/format.js';
import { href } from '../core/location.js';
import { useGet } from '../core/poll.js';
import { useScope } from '../core/session.js';
import { idOf, thingOf } from '../core/things.js';
import { html } from '../core/ui.js';
import { PublishButton } from '../messages/publish.js';
import { DeleteButton } from '../parts/actions.js';
import { Bindings } from '../parts/bindings.js';
import { Card, Empty, Facts, figure, Figures, Heading, Pending, ThingLink } from '../parts/bits.js';
import { CreateButton } from '../parts/create.js';
import { Charts, Detail, settingsFacts } from '../parts/detail.js';
import { readTable, tableField } from '../parts/fields.js';
import { MainTable, useVhostColumn } from '../parts/table.js';

/** @import { Exchange, Thing } from '../core/types.js' */
/** @import { Values } from '../parts/fields.js' */
/** @import { Column } from '../parts/table.js' */

/** @type {Record<string, string>} */
const TYPES = {
  direct: 'A direct exchange: a message goes to the bindings whose key is its own.',
  topic: 'A topic exchange: in a binding key, * stands for one word and # for any number.',
  fanout: 'A fanout exchange: a message goes to every binding.',
  headers: 'A headers exchange: a message goes to the bindings whose arguments match its headers.',
  'x-consistent-hash': "A consistent-hash exchange: a message goes to one binding, chosen by its key.",
  'x-delayed-message': 'A delayed exchange: a message waits for as many milliseconds as its x-delay header says.',
};

/** @param {Exchange} exchange */
const arriving = (exchange) => exchange.message_stats.publish_in_details.rate;

/** @param {Exchange} exchange */
const routed = (exchange) => exchange.message_stats.publish_out_details.rate;

export function ExchangesPage() {
  /** @type {Column<Exchange>[]} */
  const columns = [
    { label: 'Exchange', sort: 'name', style: 'main', cell: (row) => html`<${ThingLink} thing=${thingOf('exchange', row)} />` },
    ...useVhostColumn(),
    { label: 'Type', sort: 'type', style: 'minor', cell: (row) => row.type },
    { label: 'Bindings', sort: 'bindings', style: 'number', cell: (row) => figure(row.bindings) },
    { label: 'In', sort: 'message_stats.publish_in_details.rate', style: 'number', cell: (row) => figure(arriving(row), rate) },
    { label: 'Routed', sort: 'message_stats.publish_out_details.rate', style: 'number minor', cell: (row) => figure(routed(row), rate) },
    { label: 'Delayed', sort: 'messages_delayed', style: 'number minor', cell: (row) => figure(row.messages_delayed) },
  ];
  const fields = [{ name: 'type', label: 'Type', options: Object.keys(TYPES) }, tableField('arguments', 'Arguments', 'alternate-exchange = unrouted')];
  const body = (/** @type {Values} */ values) => ({ type: values.type, arguments: readTable(values.arguments) });
  return html`
    <${Heading} title="Exchanges" about="AMQP clients publish to an exchange, whose bindings say where each message goes.">
      <${CreateButton} kind="exchange" path=${api} fields=${fields} body=${body} />
    <//>
    <${MainTable} path=${api('exchanges', ...useScope())} columns=${columns} sort="-bindings" noun="exchange" empty=${html`<${Empty} title="No exchanges" />`} />
  `;
}

/** @param {{thing: Thing}} props */
export function ExchangePage({ thing }) {
  /** @type {import('../core/poll.js').Polled<Exchange>} */
  const { data: exchange, error } = useGet(api('exchanges', thing.vhost, thing.name || 'amq.default'));
  if (!exchange) {
    return html`<${Pending} error=${error} />`;
  }
  const isDefault = thing.name === '';
  const buttons = html`
    <a class="button" href=${href(['flow'], { vhost: thing.vhost, focus: idOf(thing), exchange: thing.name || 'amq.default' })}>Try a key</a>
    ${!exchange.internal && html`<${PublishButton} thing=${thing} />`}
    ${!isDefault && !thing.name.startsWith('amq.') && html`
      <${DeleteButton} thing=${thing}
        loses=${`This removes its ${plural(exchange.bindings, 'binding')} and drops ${plural(exchange.messages_delayed, 'delayed message')}. Publishing to it will fail.`} />
    `}
  `;
  const figures = [
    ['In', rate(arriving(exchange))],
    ['Routed', rate(routed(exchange))],
    ['Bindings', count(exchange.bindings)],
    exchange.messages_delayed > 0 && ['Delayed', count(exchange.messages_delayed)],
  ];
  const facts = [
    ['Lifetime', exchange.auto_delete ? 'Until its last binding goes' : exchange.durable ? 'Until it is deleted' : 'Until the broker restarts'],
    exchange.internal && ['Internal', 'Only other exchanges can send to it'],
    ...settingsFacts({ policy: exchange.policy ?? null, arguments: exchange.arguments, policy_definition: exchange.effective_policy_definition }),
  ];
  return html`
    <${Detail} thing=${thing} about=${isDefault ? 'A message goes to the queue that its key names.' : TYPES[exchange.type]} buttons=${buttons}
      figures=${html`<${Figures} items=${figures} />`} delayed=${exchange.messages_delayed}>
      <${Charts} thing=${thing} rates=${[{ column: 'published', label: 'In', colour: 'first' }, { column: 'delivered', label: 'Routed', colour: 'second' }]} />
      <div class="columns">
        <${Bindings} thing=${thing} outgoing />
        <div class="stack">
          ${!isDefault && html`<${Bindings} thing=${thing} />`}
          <${Card} title="Settings"><${Facts} items=${facts} /><//>
        </div>
      </div>
    <//>
  `;
}
