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
const KEYS = 'dead-letter-exchange, delivery-limit, max-length, message-ttl, retention, max-age, max-publish-rate';

export function Policies() {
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
      cell: (row) => hasTag('policymaker') && html`
        <${RowButtons} what=${`the policy “${printable(row.name)}”`} path=${api('policies', row.vhost, row.name)} onEdit=${() => editPolicy(row)}
          loses=${`Whatever matches ${printable(row.pattern)} loses these settings at once: ${printable(Object.keys(row.definition).join(', '))}.`} />
      `,
    },
  ];
  const empty = html`<${Empty} title="No policies yet">With one, queues get dead-lettering, limits or replay without a change to their clients.<//>`;
  return html`<${MainTable} path=${api('policies', ...useScope())} columns=${columns} sort="name" noun="policy" nouns="policies" empty=${empty} />`;
}

/** @param {Policy} [old] none for a new one */
export function editPolicy(old) {
  ask({
    title: old ? `Edit the policy “${printable(old.name)}”` : 'New policy',
    about: 'It holds at once. A limit on length or age removes the messages that are already beyond it.',
    fields: [
      ...(old ? [] : [vhostField(), NAME_FIELD]),
      { name: 'pattern', label: 'For names that match', required: true, example: '^orders\\.', value: old?.pattern },
      { name: 'scope', label: 'Of', options: SCOPES.map((scope) => /** @type {[string, string]} */ ([scope, scope.replace('_', ' ')])), value: old?.['apply-to'] },
      {
        name: 'definition',
        label: 'Settings',
        type: 'lines',
        required: true,
        example: 'retention = 1h',
        value: writeTable(old?.definition ?? {}),
        hint: `One name = value on each line, such as ${KEYS}.`,
      },
      { name: 'priority', label: 'Priority', type: 'number', required: true, value: String(old?.priority ?? 0) },
    ],
    verb: old ? 'Save' : 'Create',
    run: async ({ vhost = old?.vhost ?? '', name = old?.name ?? '', pattern, scope, definition, priority }) => {
      if (!old) {
        await requireNew(api('policies', vhost, name), 'a policy of that name');
      }
      await send('PUT', api('policies', vhost, name), { pattern, 'apply-to': scope, priority, definition: readTable(definition) });
      /** @type {Policy} */
      const { ignored_keys: ignored } = await send('GET', api('policies', vhost, name));
      return ignored.length === 0 ? 'Saved' : `Saved, but these have no effect here: ${printable(ignored.join(', '))}`;
    },
  });
}
