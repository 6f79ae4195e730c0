// The bindings to or from something.
import { api, own, send } from '../core/api.js';
import { printable, shown } from '../core/format.js';
import { may } from '../core/session.js';
import { thingOf } from '../core/things.js';
import { html } from '../core/ui.js';
import { described } from './actions.js';
import { Card, Name, Note, ThingLink } from './bits.js';
import { ask } from './dialog.js';
import { readTable, tableField } from './fields.js';
import { InsetTable } from './table.js';

/** @import { Binding, Thing } from '../core/types.js' */
/** @import { Field } from './fields.js' */
/** @import { Column } from './table.js' */

/** @param {Binding} binding */
const sourceOf = ({ vhost, source }) => thingOf('exchange', { vhost, name: source });

/** @param {Binding} binding */
const destinationOf = ({ vhost, destination, destination_kind: kind }) => thingOf(kind, { vhost, name: destination });

/** @type {(vhost: string, source: string, kind: string, destination: string, ...key: string[]) => string} */
const between = (vhost, source, kind, destination, ...key) =>
  api('bindings', vhost, 'e', source, kind.charAt(0), destination, ...key);

/** @type {Column<Binding>[]} */
const DETAILS = [
  {
    label: 'Key',
    sort: 'routing_key',
    style: 'main',
    cell: (row) => html`<code><${Name} text=${row.routing_key} /> ${Object.keys(row.arguments).length > 0 && shown(row.arguments)}</code>`,
  },
  {
    label: '',
    style: 'number',
    cell: (row) =>
      row.source !== '' && destinationOf(row).kind !== 'link' && may('write', destinationOf(row)) &&
      html`<button class="small" onClick=${() => unbind(row)}>Unbind</button>`,
  },
];

/** @param {{thing: Thing, outgoing?: boolean}} props an exchange, a queue or a topic */
export function Bindings({ thing, outgoing = false }) {
  const { vhost, kind, name } = thing;
  const path =
    kind === 'exchange'
      ? api('exchanges', vhost, name || 'amq.default', 'bindings', outgoing ? 'source' : 'destination')
      : (kind === 'topic' ? own : api)(`${kind}s`, vhost, name, 'bindings');
  /** @type {Column<Binding>} */
  const other = {
    label: outgoing ? 'To' : 'From',
    sort: outgoing ? 'destination' : 'source',
    style: 'main',
    cell: (row) => html`<${ThingLink} thing=${outgoing ? destinationOf(row) : sourceOf(row)} />`,
  };
  const canBind = name !== '' && may(outgoing ? 'read' : 'write', thing);
  const empty = outgoing ? 'Nothing is bound to it, so only a link or an alternate exchange gets its messages.' : 'No exchange passes messages to it.';
  return html`
    <${Card} title=${outgoing ? 'Sends to' : 'Receives from'}
      aside=${canBind && html`<button class="small" onClick=${() => bind(thing, outgoing)}>Add a binding</button>`}>
      <${InsetTable} path=${path} columns=${[other, ...DETAILS]} sort=${other.sort} empty=${html`<${Note}>${empty}<//>`} />
    <//>
  `;
}

/**
 * @param {Thing} thing
 * @param {boolean} outgoing
 */
function bind(thing, outgoing) {
  /** @type {Field[]} */
  const end = outgoing
    ? [{ name: 'kind', label: 'To', options: [['queue', 'A queue'], ['topic', 'A topic'], ['exchange', 'An exchange']] }, { name: 'other', label: 'Its name', required: true }]
    : [{ name: 'other', label: 'From the exchange', required: true }];
  ask({
    title: `Bind ${described(thing)}`,
    fields: [...end, { name: 'key', label: 'Binding key', example: 'order.*.eu' }, tableField('arguments', 'Arguments', 'x-match = any')],
    verb: 'Bind',
    run: async ({ kind, other, key, arguments: lines }) => {
      if (kind === 'queue') {
        // RabbitMQ's route would take a topic for a queue, and this one refuses it.
        await send('GET', own('queues', thing.vhost, other));
      }
      const path = outgoing ? between(thing.vhost, thing.name, kind, other) : between(thing.vhost, other, thing.kind, thing.name);
      await send('POST', path, { routing_key: key, arguments: readTable(lines) });
      return 'Bound';
    },
  });
}

/** @param {Binding} binding */
function unbind(binding) {
  const { vhost, source, destination, destination_kind: kind, routing_key: key } = binding;
  ask({
    title: 'Remove this binding?',
    about: `Messages that match ${key ? `“${printable(key)}”` : 'it'} will no longer go from ${described(sourceOf(binding))} to
      ${described(destinationOf(binding))}. Those that are already there stay.`,
    verb: 'Unbind',
    destroys: true,
    run: async () => {
      await send('DELETE', between(vhost, source, kind, destination, binding.properties_key));
      return 'Unbound';
    },
  });
}
