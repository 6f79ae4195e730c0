import { api, send } from '../core/api.js';
import { printable } from '../core/format.js';
import { session } from '../core/session.js';
import { html } from '../core/ui.js';
import { Chip, Empty, Name } from '../parts/bits.js';
import { ask } from '../parts/dialog.js';
import { NAME_FIELD } from '../parts/fields.js';
import { MainTable } from '../parts/table.js';
import { limitFields, limitsCell, saveLimits } from './limits.js';
import { RowButtons } from './row-buttons.js';
import { requireNew } from './taken.js';

/** @import { Limits } from './limits.js' */
/** @import { Column } from '../parts/table.js' */

/** @typedef {{name: string, tags: string[], password_hash: string, limits: Limits}} User */

/** The tags that the console knows, the strongest first. @type {[string, string][]} */
const ROLES = [
  ['administrator', 'Administrator: everything'],
  ['policymaker', 'Policymaker: their vhosts, with policies and links'],
  ['monitoring', 'Monitoring: sees every vhost and connection'],
  ['management', 'Management: their vhosts'],
  ['', 'None: for a client program'],
];

/** @type {Column<User>[]} */
const COLUMNS = [
  {
    label: 'User',
    sort: 'name',
    style: 'main',
    cell: (row) => html`<${Name} text=${row.name} /> ${row.name === session.value?.name && html`<span class="faint">you</span>`}`,
  },
  { label: 'Tags', style: 'main', cell: (row) => row.tags.map((tag) => html`<${Chip}><${Name} text=${tag} /><//>`) },
  { label: 'Limits', style: 'minor', cell: (row) => limitsCell(row.limits) },
  { label: 'Password', style: 'minor', cell: (row) => (row.password_hash ? 'Set' : 'None') },
  {
    label: '',
    style: 'number',
    cell: (row) => html`
      <${RowButtons} what=${`the user “${printable(row.name)}”`} path=${api('users', row.name)} onEdit=${() => editUser(row)}
        loses=${`Their connections close, and their permissions go.${row.name === session.value?.name ? ' This is you: you will be logged out, and cannot come back.' : ''}`} />
    `,
  },
];

export const Users = () => html`<${MainTable} path=${api('users')} columns=${COLUMNS} sort="name" noun="user" empty=${html`<${Empty} title="No users" />`} />`;

/** @param {User} [user] none for a new one */
export function editUser(user) {
  const tags = user?.tags ?? [];
  const limits = limitFields(['max-connections', 'max-channels'], user?.limits);
  const oldRole = ROLES.find(([tag]) => tags.includes(tag))?.[0] ?? '';
  ask({
    title: user ? `Edit the user “${printable(user.name)}”` : 'New user',
    fields: [
      ...(user ? [] : [NAME_FIELD]),
      { name: 'password', label: 'Password', type: 'password', required: !user, hint: user && 'Empty keeps it. A new one logs them out of the console.' },
      { name: 'role', label: 'Use of the console and the HTTP API', options: ROLES, value: oldRole },
      { name: 'secret', label: 'Secret key', type: 'password', hint: 'Only for RocketMQ clients, which sign with it. Empty changes nothing.' },
      ...limits,
    ],
    verb: user ? 'Save' : 'Create',
    run: async ({ name = user?.name ?? '', password, role, secret, ...values }) => {
      if (!user) {
        await requireNew(api('users', name), 'a user of that name');
      }
      const others = tags.filter((tag) => !ROLES.some(([known]) => known === tag));
      const body = { tags: role === oldRole ? tags : [role, ...others], password: password || undefined, secret_key: secret || undefined };
      await send('PUT', api('users', name), body);
      await saveLimits(['user-limits', name], limits, values);
      return user ? 'Saved' : 'Created. They can use a vhost once they have permissions there';
    },
  });
}
