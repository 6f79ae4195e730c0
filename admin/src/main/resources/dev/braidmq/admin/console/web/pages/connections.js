import { api, own, send } from '../core/api.js';
import { count, duration, moment, plural, printable, rate, shown } from '../core/format.js';
import { go, href } from '../core/location.js';
import { useGet } from '../core/poll.js';
import { hasTag, session, useScope } from '../core/session.js';
import { thingOf } from '../core/things.js';
import { html, useEffect, useState } from '../core/ui.js';
import { Card, Chip, Empty, Facts, factsOf, figure, Figures, Heading, Name, Note, Pending, Protocol, ThingLink } from '../parts/bits.js';
import { Chart } from '../parts/chart.js';
import { HOLDING } from '../parts/consumers.js';
import { ask } from '../parts/dialog.js';
import { MainTable, ShortTable, useVhostColumn } from '../parts/table.js';

/** @import { Connection, Consumer, History } from '../core/types.js' */
/** @import { Column } from '../parts/table.js' */

const STEP_MS = 5000;
const MAX_STEPS = 720;

/** @param {Connection} connection */
const peerOf = (connection) => connection.name.split(' -> ')[0];

/** @param {Connection} connection */
const titleOf = (connection) => connection.user_provided_name || peerOf(connection);

/** @param {Connection} connection */
const sending = (connection) => connection.message_stats.publish_details.rate;

/** @param {Connection} connection */
const receiving = (connection) => connection.message_stats.deliver_get_details.rate;

export function ConnectionsPage() {
  /** @type {Column<Connection>[]} */
  const columns = [
    {
      label: 'Client',
      sort: 'user_provided_name',
      style: 'main',
      cell: (row) => html`<a href=${href(['connections', row.name])}><${Name} text=${titleOf(row)} /></a>${row.ssl && html`<${Chip}>TLS<//>`}`,
    },
    { label: 'Protocol', sort: 'protocol', cell: (row) => html`<${Protocol} name=${row.protocol} />` },
    { label: 'From', sort: 'name', style: 'minor', cell: peerOf },
    { label: 'User', sort: 'user', style: 'minor', cell: (row) => html`<${Name} text=${row.user} />` },
    ...useVhostColumn(),
    { label: 'Holds', sort: 'messages_unacknowledged', style: 'number', cell: (row) => figure(row.messages_unacknowledged) },
    { label: 'Sends', sort: 'message_stats.publish_details.rate', style: 'number minor', cell: (row) => figure(sending(row), rate) },
    { label: 'Receives', sort: 'message_stats.deliver_get_details.rate', style: 'number minor', cell: (row) => figure(receiving(row), rate) },
    { label: 'Open for', sort: 'connected_at', style: 'number minor', cell: (row) => duration(Date.now() - row.connected_at) },
  ];
  const scope = useScope();
  const empty = html`<${Empty} title="No client is connected"><a href="#/connect">See how to connect.</a><//>`;
  return html`
    <${Heading} title="Connections" about=${hasTag('monitoring') ? 'The clients of all four protocols.' : 'The clients that are logged in as you.'}>
      <a class="button" href="#/connect">How to connect</a>
    <//>
    <${MainTable} path=${api(...(scope.length > 0 ? ['vhosts', ...scope] : []), 'connections')} columns=${columns} sort="protocol" noun="connection" empty=${empty} />
  `;
}

/** @param {{parts: string[]}} props */
export function ConnectionPage({ parts: [, name] }) {
  /** @type {import('../core/poll.js').Polled<Connection>} */
  const { data: connection, error } = useGet(api('connections', name));
  const history = useOwnHistory(connection);
  if (!connection) {
    return error?.status === 404
      ? html`<${Empty} title="This connection has closed, or is another user's"><a href="#/connections">See those that are open.</a><//>`
      : html`<${Pending} error=${error} />`;
  }
  const mayClose = hasTag('administrator') || connection.user === session.value?.name;
  const { product, version } = connection.client_properties;
  const figures = [
    ['Sends', rate(sending(connection))],
    ['Receives', rate(receiving(connection))],
    ['Holds', count(connection.messages_unacknowledged)],
    ['Open for', duration(Date.now() - connection.connected_at)],
  ];
  const facts = [
    ['Addresses', connection.name],
    ['User', html`<${Name} text=${connection.user} /> in vhost <${Name} text=${connection.vhost} />`],
    ['Encryption', connection.ssl ? 'TLS' : 'None'],
    ['Opened', moment(connection.connected_at)],
    ...factsOf(connection.client_properties),
  ];
  const lines = [{ column: 'sends', label: 'Sends', colour: 'first' }, { column: 'receives', label: 'Receives', colour: 'second' }];
  return html`
    <${Heading} title=${titleOf(connection)} above=${html`<a href="#/connections">connections</a>`}
      about=${html`<${Protocol} name=${connection.protocol} /> ${[product, version].filter(Boolean).map(shown).join(' ')}`}>
      ${mayClose && html`<button class="danger" onClick=${() => close(connection)}>Close</button>`}
    <//>
    <${Figures} items=${figures} />
    <div class="columns">
      <div class="stack">
        <${Chart} title="Messages a second" remark="Since this page was opened" history=${history} lines=${lines} format=${rate} />
        <${Subscriptions} connection=${connection} />
      </div>
      <${Card} title="Client"><${Facts} items=${facts} /><//>
    </div>
  `;
}

/** @param {{connection: Connection}} props */
function Subscriptions({ connection: { vhost, name, protocol } }) {
  const { data = [] } = useGet(own('consumers', vhost), { connection: name });
  /** @param {Consumer} row */
  const cell = ({ queue, group }) =>
    html`<${ThingLink} thing=${thingOf(group ? 'channel' : 'queue', group ? { vhost, topic: queue, name: group } : { vhost, name: queue })} />`;
  // Not every protocol subscribes, so an empty list says something only of those that are known to.
  return (data.length > 0 || /^(AMQP|NSQ)/.test(protocol)) && html`
    <${Card} title="Consumes">
      ${data.length > 0
        ? html`<${ShortTable} columns=${[{ label: 'From', style: 'main', cell }, ...HOLDING]} rows=${data} />`
        : html`<${Note}>It has no consumers.<//>`}
    <//>
  `;
}

/**
 * The broker keeps no history for connections, which come and go.
 * @param {Connection | undefined} connection
 */
function useOwnHistory(connection) {
  const [history, setHistory] = useState(/** @type {History | undefined} */ (undefined));
  useEffect(() => {
    if (connection) {
      const now = Date.now() - (Date.now() % STEP_MS);
      const steps = Math.max(1, (now - (history?.start_ms ?? now)) / STEP_MS + 1);
      const kept = Math.min(steps, MAX_STEPS);
      /** @type {(column: string, latest: number) => (number | null)[]} */
      const extended = (column, latest) =>
        Array.from({ length: kept }, (_, at) => (at === kept - 1 ? latest : (history?.columns[column][at + steps - kept] ?? null)));
      const columns = { sends: extended('sends', sending(connection)), receives: extended('receives', receiving(connection)) };
      setHistory({ start_ms: now - (kept - 1) * STEP_MS, step_ms: STEP_MS, columns });
    }
  }, [connection]);
  return history;
}

/** @param {Connection} connection */
function close(connection) {
  ask({
    title: `Close the connection of “${printable(titleOf(connection))}”?`,
    about: `It holds ${plural(connection.messages_unacknowledged, 'message')}, which will be delivered again. Most clients connect again by themselves.`,
    verb: 'Close it',
    destroys: true,
    run: async () => {
      await send('DELETE', api('connections', connection.name));
      go(href(['connections']));
      return 'Closed the connection';
    },
  });
}
