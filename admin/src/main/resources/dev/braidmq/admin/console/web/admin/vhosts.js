import { api, own, send } from '../core/api.js';
import { plural, printable, rate } from '../core/format.js';
import { href } from '../core/location.js';
import { hasTag } from '../core/session.js';
import { html } from '../core/ui.js';
import { Chip, Empty, figure, Name } from '../parts/bits.js';
import { ask } from '../parts/dialog.js';
import { NAME_FIELD } from '../parts/fields.js';
import { MainTable } from '../parts/table.js';
import { limitFields, limitsCell, saveLimits } from './limits.js';
import { RowButtons } from './row-buttons.js';
import { requireNew } from './taken.js';

/** @import { Stats } from '../core/types.js' */
/** @import { Limits } from './limits.js' */
/** @import { Column } from '../parts/table.js' */

/**
 * @typedef {{name: string, description: string, tags: string[], default_queue_type: string, queues: number, messages: number,
 *   message_stats: Stats, limits: Limits, protected_from_deletion: boolean, tracing: boolean}} Vhost
 */

/** @type {Column<Vhost>[]} */
const COLUMNS = [
  { label: 'Vhost', sort: 'name', style: 'main', cell: (row) => html`<a href=${href(['flow'], { vhost: row.name })}><${Name} text=${row.name} /></a>` },
  { label: 'Description', sort: 'description', style: 'main minor', cell: (row) => html`${printable(row.description)} ${row.protected_from_deletion && html`<${Chip}>protected<//>`} ${row.tracing && html`<${Chip}>tracing<//>`}` },
  { label: 'Limits', style: 'minor', cell: (row) => limitsCell(row.limits) },
  { label: 'Queues and topics', sort: 'queues', style: 'number minor', cell: (row) => figure(row.queues) },
  { label: 'Messages', sort: 'messages', style: 'number', cell: (row) => figure(row.messages) },
  { label: 'In', sort: 'message_stats.publish_details.rate', style: 'number minor', cell: (row) => figure(row.message_stats.publish_details.rate, rate) },
  {
    label: '',
    style: 'number',
    cell: (row) => hasTag('administrator') && html`
      <${RowButtons} what=${`the vhost “${printable(row.name)}”`} path=${api('vhosts', row.name)} onEdit=${() => editVhost(row)}
        loses=${`This deletes ${plural(row.queues, 'queue or topic', 'queues and topics')} with ${plural(row.messages, 'message')}, and all its
          exchanges, links and Redis keys. Its connections close. It cannot be undone.`} />
    `,
  },
];

export const Vhosts = () => html`<${MainTable} path=${api('vhosts')} columns=${COLUMNS} sort="name" noun="vhost" empty=${html`<${Empty} title="No vhosts" />`} />`;

export const addVhost = () => editVhost();

/** @param {Vhost} [old] none for a new one */
function editVhost(old) {
  const limits = limitFields(['max-connections', 'max-queues'], old?.limits);
  ask({
    title: old ? `Edit the vhost “${printable(old.name)}”` : 'New vhost',
    about: old ? 'Queues that exist keep their type.' : 'You get all permissions in it.',
    fields: [
      ...(old ? [] : [NAME_FIELD]),
      { name: 'description', label: 'Description', value: old?.description },
      { name: 'tags', label: 'Tags', example: 'production, eu', value: old?.tags.join(', ') },
      { name: 'type', label: 'Default queue type', options: ['classic', 'quorum', 'stream'], value: old?.default_queue_type },
      ...limits,
      { name: 'keep', label: 'Protect it from deletion', type: 'checkbox', value: old?.protected_from_deletion ? 'on' : '' },
      { name: 'trace', label: 'Copy its AMQP messages to amq.rabbitmq.trace', type: 'checkbox', value: old?.tracing ? 'on' : '' },
    ],
    verb: old ? 'Save' : 'Create',
    run: async ({ name = old?.name ?? '', description, tags, type, keep, trace, ...values }) => {
      if (!old) {
        await requireNew(api('vhosts', name), 'a vhost of that name');
      }
      await send('PUT', own('vhosts', name), { description, tags, default_queue_type: type, protected_from_deletion: keep !== '', tracing: trace !== '' });
      await saveLimits(['vhost-limits', name], limits, values);
      return old ? 'Saved' : `The vhost “${name}” is ready`;
    },
  });
}
