import { own, send } from '../core/api.js';
import { count, plural, rate, sentence } from '../core/format.js';
import { go, href } from '../core/location.js';
import { useGet } from '../core/poll.js';
import { hasTag, useScope } from '../core/session.js';
import { pageOf, routeOf, thingAddressed, thingOf } from '../core/things.js';
import { html } from '../core/ui.js';
import { Card, Chip, Empty, Facts, figure, Figures, Heading, Name, Pending, ThingLink } from '../parts/bits.js';
import { useConcern } from '../parts/concerns.js';
import { Charts, Detail } from '../parts/detail.js';
import { ask } from '../parts/dialog.js';
import { vhostField } from '../parts/fields.js';
import { MainTable, useVhostColumn } from '../parts/table.js';

/** @import { Link, Thing } from '../core/types.js' */
/** @import { Column } from '../parts/table.js' */

const KINDS = ['exchange', 'queue', 'topic', 'list'];

/** What each job library calls the name of a job, and the list that its workers read. */
const LIBRARIES = [
  { kind: 'bullmq', title: 'BullMQ job', label: "The job's name", list: 'bull:QUEUE:wait' },
  { kind: 'sidekiq', title: 'Sidekiq job', label: "The job's class", list: 'queue:QUEUE, such as queue:default' },
  { kind: 'celery', title: 'Celery task', label: "The task's name", list: "the queue's name, such as celery" },
];

/** @param {string | null} format */
const libraryOf = (format) => LIBRARIES.find(({ kind }) => kind === format?.split(':')[0]);

/** @type {(link: Link, end: 'source' | 'destination') => import('../core/ui.js').Content} */
const endOf = (link, end) => html`<${ThingLink} thing=${thingAddressed(link.vhost, link[end])} />`;

/** @param {Link} link */
const moves = (link) => /^(queue|list)/.test(link.source);

/** @param {Link} link */
const pageOfLink = (link) => pageOf(thingOf('link', { vhost: link.vhost, name: String(link.id) }));

export function LinksPage() {
  /** @type {Column<Link>[]} */
  const columns = [
    { label: 'Link', sort: 'id', cell: (row) => html`<a href=${pageOfLink(row)}>Link ${row.id}</a>` },
    { label: 'From', sort: 'source', style: 'main', cell: (row) => endOf(row, 'source') },
    { label: 'To', sort: 'destination', style: 'main', cell: (row) => endOf(row, 'destination') },
    ...useVhostColumn(),
    {
      label: 'State',
      sort: 'problem',
      style: 'main',
      cell: (row) =>
        row.problem
          ? html`<${Chip} tone="bad">stalled<//> <span title=${sentence(row.problem)}>${sentence(row.problem)}</span>`
          : html`${moves(row) ? 'Moves' : 'Copies'} ${row.key && html`<code><${Name} text=${row.key} /></code>`}
              ${row.as && html` as <code><${Name} text=${row.as} /></code>`}`,
    },
    { label: 'Waiting', sort: 'waiting', style: 'number minor', cell: (row) => figure(row.waiting) },
    { label: 'Carries', sort: 'carried.rate', style: 'number minor', cell: (row) => figure(row.carried.rate, rate) },
  ];
  const empty = html`<${Empty} title="No links yet">With one, what an AMQP service publishes can reach a Redis worker, or any other pair.<//>`;
  return html`
    <${Heading} title="Links" about="A link carries messages from one kind of destination to another, in order and exactly once.">
      ${hasTag('policymaker') && html`<button onClick=${addLink}>New link</button>`}
    <//>
    <${MainTable} path=${own('links', ...useScope())} columns=${columns} sort="-waiting" noun="link" empty=${empty} />
  `;
}

/** @param {{thing: Thing}} props */
export function LinkPage({ thing }) {
  /** @type {import('../core/poll.js').Polled<Link>} */
  const { data: link, error } = useGet(routeOf(thing));
  const concern = useConcern(thing);
  if (!link) {
    return html`<${Pending} error=${error} />`;
  }
  const figures = [
    ['Waiting', count(link.waiting)],
    ['Carries', rate(link.carried.rate)],
    ['Carried', count(link.carried.total), 'since the broker started'],
    link.unrouted > 0 && ['Unrouted', count(link.unrouted), 'no binding matched, so they went to the undeliverable store'],
  ];
  const library = libraryOf(link.as);
  const facts = [
    ['From', endOf(link, 'source')],
    ['To', endOf(link, 'destination')],
    link.key !== '' && [link.source.startsWith('exchange') ? 'Binding key' : 'New routing key', html`<code><${Name} text=${link.key} /></code>`],
    library && ['Each message becomes', html`The ${library.title} <code><${Name} text=${link.as?.slice(library.kind.length + 1)} /></code>`],
    (link.source.startsWith('list') || (link.destination.startsWith('list') && !library)) && ["A list's oldest item", `Is at the ${link.old_end}`],
  ];
  return html`
    <${Detail} thing=${{ ...thing, title: `${link.source} → ${link.destination}` }} mapped=${thingAddressed(link.vhost, link.destination)}
      about=${moves(link) ? 'A link that moves messages out of its source.' : 'A link that copies messages, and leaves its source as it is.'}
      concern=${concern} figures=${html`<${Figures} items=${figures} />`}
      buttons=${hasTag('policymaker') && html`<button class="danger" onClick=${() => removeLink(thing, link)}>Remove</button>`}>
      <${Charts} thing=${thing} held=${['Backlog', { column: 'ready', label: 'Waiting', colour: 'first' }]}
        rates=${[{ column: 'delivered', label: 'Carried', colour: 'second' }]} />
      <${Card} title="Settings"><${Facts} items=${facts} /><//>
    <//>
  `;
}

function addLink() {
  ask({
    title: 'New link',
    about: 'It copies from an exchange or a topic, and moves from a queue or a list.',
    fields: [
      vhostField(),
      { name: 'from', label: 'From a', options: KINDS },
      { name: 'source', label: "The source's name", required: true },
      { name: 'to', label: 'To a', options: KINDS, value: 'topic' },
      { name: 'destination', label: "The destination's name", required: true },
      { name: 'key', label: 'Key', hint: "From an exchange, the binding key. Otherwise a new routing key, or empty to keep each message's own." },
      {
        name: 'format',
        label: 'Each message becomes',
        options: [
          ['', 'An item'],
          ...LIBRARIES.map(({ kind, title }) => /** @type {[string, string]} */ ([kind, `A ${title}`])),
          ['item', "An item, even in a list named as BullMQ's or RQ's are"],
        ],
        when: ({ to }) => to === 'list',
      },
      ...LIBRARIES.map(({ kind, label, list }) => ({
        name: kind,
        label,
        required: true,
        hint: `The destination is the list that its workers read: ${list}.`,
        when: (/** @type {Record<string, string>} */ { to, format }) => to === 'list' && format === kind,
      })),
      {
        name: 'end',
        label: "The list's oldest item is at",
        options: [['left', 'The left (RPUSH in, LPOP out)'], ['right', 'The right (LPUSH in, RPOP out)']],
        when: ({ from, to, format }) => from === 'list' || (to === 'list' && !libraryOf(format)),
      },
    ],
    verb: 'Create',
    run: async ({ vhost, from, source, to, destination, key, end, format, ...names }) => {
      const as = to !== 'list' || !format ? null : libraryOf(format) ? `${format}:${names[format]}` : format;
      const body = { source: `${from}:${source}`, destination: `${to}:${destination}`, key, old_end: end, as };
      go(pageOfLink(await send('POST', own('links', vhost), body)));
      return 'The link is at work';
    },
  });
}

/**
 * @param {Thing} thing
 * @param {Link} link
 */
function removeLink(thing, link) {
  const waiting = plural(link.waiting, 'message');
  ask({
    title: 'Remove this link?',
    about: `It has ${waiting} yet to carry. ${link.source.startsWith('exchange') ? 'Those copies are dropped.' : 'They stay in its source.'}`,
    verb: 'Remove',
    destroys: true,
    run: async () => {
      await send('DELETE', routeOf(thing));
      go(href(['links']));
      return 'Removed the link';
    },
  });
}
