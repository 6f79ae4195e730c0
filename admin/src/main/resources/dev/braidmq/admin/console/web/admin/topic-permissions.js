import { api, send } from '../core/api.js';
import { printable } from '../core/format.js';
import { useScope } from '../core/session.js';
import { html } from '../core/ui.js';
import { Empty, Name } from '../parts/bits.js';
import { ask } from '../parts/dialog.js';
import { vhostField } from '../parts/fields.js';
import { MainTable } from '../parts/table.js';
import { RowButtons } from './row-buttons.js';
import { requireNew } from './taken.js';

/** @import { Column } from '../parts/table.js' */

/** @typedef {{vhost: string, user: string, exchange: string, write: string, read: string}} TopicPermission */

/** @type {['write' | 'read', string, string][]} */
const RIGHTS = [
  ['write', 'Write', 'The keys that they may publish with'],
  ['read', 'Read', 'The keys that they may bind with'],
];

/** @param {TopicPermission} permission */
const described = ({ user, exchange }) => `the topic permission of “${printable(user)}” for “${printable(exchange)}”`;

/** @type {Column<TopicPermission>[]} */
const COLUMNS = [
  { label: 'User', sort: 'user', style: 'main', cell: (row) => html`<${Name} text=${row.user} />` },
  { label: 'Vhost', sort: 'vhost', style: 'main minor', cell: (row) => html`<${Name} text=${row.vhost} />` },
  { label: 'Exchange', sort: 'exchange', style: 'main', cell: (row) => html`<${Name} text=${row.exchange} />` },
  ...RIGHTS.map(([right, label]) => ({
    label,
    style: 'main minor',
    cell: (/** @type {TopicPermission} */ row) =>
      row[right] === '' ? html`<span class="faint">The empty key</span>` : html`<code><${Name} text=${row[right]} /></code>`,
  })),
  {
    label: '',
    style: 'number',
    cell: (row) => html`
      <${RowButtons} what=${described(row)} path=${api('topic-permissions', row.vhost, row.user, row.exchange)} onEdit=${() => editTopicPermission(row)}
        loses="They may then use any routing key on that exchange." />
    `,
  },
];

export function TopicPermissions() {
  const scope = useScope();
  const path = api(...(scope.length > 0 ? ['vhosts', ...scope] : []), 'topic-permissions');
  const empty = html`<${Empty} title="No topic permissions">Whoever may use a topic exchange may use any routing key on it.<//>`;
  return html`<${MainTable} path=${path} columns=${COLUMNS} sort="user" noun="topic permission" empty=${empty} />`;
}

/** @param {TopicPermission} [old] none for a new one */
export function editTopicPermission(old) {
  ask({
    title: old ? `Edit ${described(old)}` : 'New topic permission',
    about: 'Each is a regular expression that is searched for in a routing key. {username} and {vhost} stand for those names.',
    fields: [
      ...(old ? [] : [{ name: 'user', label: 'User', required: true }, vhostField(), { name: 'exchange', label: 'Topic exchange', required: true }]),
      ...RIGHTS.map(([name, label, hint]) => ({ name, label, hint, example: '^{username}\\.', value: old?.[name] })),
    ],
    verb: old ? 'Save' : 'Create',
    run: async ({ user = old?.user ?? '', vhost = old?.vhost ?? '', exchange = old?.exchange ?? '', write, read }) => {
      if (!old) {
        await requireNew(api('topic-permissions', vhost, user, exchange), 'a topic permission for that user and exchange');
      }
      await send('PUT', api('topic-permissions', vhost, user), { exchange, write, read });
      return 'Saved';
    },
  });
}
