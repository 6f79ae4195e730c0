import { api, send } from '../core/api.js';
import { printable, shown } from '../core/format.js';
import { hasTag, useScope } from '../core/session.js';
import { html } from '../core/ui.js';
import { Empty, Name } from '../parts/bits.js';
import { ask } from '../parts/dialog.js';
import { NAME_FIELD, readTable, vhostField, writeTable } from '../parts/fields.js';
import { MainTable, useVhostColumn } from '../parts/table.js';
import { RowButtons } from './row-buttons.js';
import { requireNew } from './taken.js';

/** @import { Named, Table } from '../core/types.js' */
/** @import { Column } from '../parts/table.js' */

/** @typedef {Named & {pattern: string, 'apply-to': string, priority: number, definition: Table, ignored_keys: string[]}} Policy */

const SCOPES = ['queues', 'classic_queues', 'quorum_queues', 'streams', 'exchanges', 'all'];

export const REGULAR = {
  noun: 'policy',
  nouns: 'policies',
  route: 'policies',
  needs: 'policymaker',
  scopes: SCOPES,
  keys: 'dead-letter-exchange, delivery-limit, max-length, message-ttl, retention, max-age, max-publish-rate, order-by, fair-by, fair-max-in-flight, '
    + 'dedup-window, dedup-by, delayed-retry-type, delayed-retry-min, delayed-retry-max, delayed-retry-factor',
  example: 'retention = 1h',
  use: 'With one, queues get dead-lettering, limits or replay without a change to their clients.',
};

export const OPERATOR = {
  noun: 'operator policy',
  nouns: 'operator policies',
  route: 'operator-policies',
  needs: 'administrator',
  scopes: SCOPES.filter((scope) => scope !== 'exchanges'),
  keys: 'max-length, max-length-bytes, overflow, message-ttl, expires, delivery-limit, delayed-retry-type, delayed-retry-min, delayed-retry-max',
  example: 'max-length = 100000',
  use: 'With one, no queue outgrows a limit, whatever its owner asks for.',
};

export const Policies = () => html`<${PolicyTable} kind=${REGULAR} />`;
export const OperatorPolicies = () => html`<${PolicyTable} kind=${OPERATOR} />`;

/** @param {{kind: typeof REGULAR}} props */
function PolicyTable({ kind }) {
  /** @type {Column<Policy>[]} */
  const columns = [
    { label: 'Policy', sort: 'name', style: 'main', cell: (row) => html`<${Name} text=${row.name} />` },
    ...useVhostColumn(),
    { label: 'Names', sort: 'pattern', style: 'main', cell: (row) => html`<code><${Name} text=${row.pattern} /></code>` },
    { label: 'Of', sort: 'apply-to', style: 'minor', cell: (row) => row['apply-to'].replace('_', ' ') },
    {
      label: 'Sets',
      style: 'main minor',
      cell: (row) => Object.entries(row.definition).map(([key, value]) => html`
        <div><code>${printable(key)} = ${shown(value)}</code>${row.ignored_keys.includes(key) && ' (no effect)'}</div>
      `),
    },
    { label: 'Priority', sort: 'priority', style: 'number minor', cell: (row) => row.priority },
    {
      label: '',
      style: 'number',
      cell: (row) => hasTag(kind.needs) && html`
        <${RowButtons} what=${`the ${kind.noun} “${printable(row.name)}”`} path=${api(kind.route, row.vhost, row.name)} onEdit=${() => editPolicy(kind, row)}
          loses=${`Whatever matches ${printable(row.pattern)} loses these settings at once: ${printable(Object.keys(row.definition).join(', '))}.`} />
      `,
    },
  ];
  const empty = html`<${Empty} title=${`No ${kind.nouns} yet`}>${kind.use}<//>`;
  return html`<${MainTable} path=${api(kind.route, ...useScope())} columns=${columns} sort="name" noun=${kind.noun} nouns=${kind.nouns} empty=${empty} />`;
}

/**
 * @param {typeof REGULAR} kind
 * @param {Policy} [old] none for a new one
 */
export function editPolicy(kind, old) {
  ask({
    title: old ? `Edit the ${kind.noun} “${printable(old.name)}”` : `New ${kind.noun}`,
    about: 'It holds at once. A limit on length or age removes the messages that are already beyond it.',
    fields: [
      ...(old ? [] : [vhostField(), NAME_FIELD]),
      { name: 'pattern', label: 'For names that match', required: true, example: '^orders\\.', value: old?.pattern },
      { name: 'scope', label: 'Of', options: kind.scopes.map((scope) => /** @type {[string, string]} */ ([scope, scope.replace('_', ' ')])), value: old?.['apply-to'] },
      {
        name: 'definition',
        label: 'Settings',
        type: 'lines',
        required: true,
        example: kind.example,
        value: writeTable(old?.definition ?? {}),
        hint: `One name = value on each line, such as ${kind.keys}.`,
      },
      { name: 'priority', label: 'Priority', type: 'number', required: true, value: String(old?.priority ?? 0) },
    ],
    verb: old ? 'Save' : 'Create',
    run: async ({ vhost = old?.vhost ?? '', name = old?.name ?? '', pattern, scope, definition, priority }) => {
      if (!old) {
        await requireNew(api(kind.route, vhost, name), 'a policy of that name');
      }
      await send('PUT', api(kind.route, vhost, name), { pattern, 'apply-to': scope, priority, definition: readTable(definition) });
      /** @type {Policy} */
      const { ignored_keys: ignored } = await send('GET', api(kind.route, vhost, name));
      return ignored.length === 0 ? 'Saved' : `Saved, but these have no effect here: ${printable(ignored.join(', '))}`;
    },
  });
}
