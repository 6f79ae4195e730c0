// The messages that could not be delivered: how many for each reason, and the messages themselves.
import { own } from '../core/api.js';
import { bytes, count, duration, plural, sentence } from '../core/format.js';
import { href } from '../core/location.js';
import { useGet } from '../core/poll.js';
import { useScope, vhostNames } from '../core/session.js';
import { nameOf, routeOf, thingOf } from '../core/things.js';
import { html } from '../core/ui.js';
import { Browser } from '../messages/browser.js';
import { RedriveButton } from '../messages/redrive.js';
import { PurgeButton } from '../parts/actions.js';
import { Empty, figure, Figures, Heading, Name, Pending, ThingLink } from '../parts/bits.js';
import { MainTable, useVhostColumn } from '../parts/table.js';

/** @import { Thing, Undeliverable } from '../core/types.js' */
/** @import { Column } from '../parts/table.js' */

export function UndeliverablesPage() {
  /** @type {Column<Undeliverable>[]} */
  const columns = [
    { label: 'Reason', sort: 'name', style: 'main', cell: (row) => html`<${ThingLink} thing=${thingOf('undeliverable', row)} />` },
    ...useVhostColumn(),
    { label: 'Messages', sort: 'messages', style: 'number', cell: (row) => figure(row.messages) },
    { label: 'Size', sort: 'bytes', style: 'number minor', cell: (row) => figure(row.bytes, bytes) },
    { label: 'Oldest', sort: 'oldest_age_ms', style: 'number minor', cell: (row) => figure(row.oldest_age_ms, duration) },
    { label: 'Dropped in', sort: 'expires_in_ms', style: 'number', cell: (row) => figure(row.expires_in_ms, duration) },
  ];
  const empty = html`<${Empty} title="Nothing is undeliverable">A dead letter, a delayed message or a link's message that has nowhere to go would be kept here.<//>`;
  return html`
    <${Heading} title="Undeliverable" about="Messages that had nowhere to go, and that nobody asked to drop. They are kept for a while." />
    <${MainTable} path=${own('undeliverables', ...useScope())} columns=${columns} sort="-messages" noun="reason" empty=${empty} />
  `;
}

/** @param {{thing: Thing}} props */
export function UndeliverablePage({ thing }) {
  /** @type {import('../core/poll.js').Polled<Undeliverable>} */
  const { data: kept, error } = useGet(routeOf(thing));
  if (!kept) {
    return html`<${Pending} error=${error} />`;
  }
  const above = html`<a href=${href(['undeliverables'])}>undeliverable</a>${vhostNames().length > 1 && html` in <${Name} text=${thing.vhost} />`}`;
  const figures = [
    ['Messages', count(kept.messages)],
    ['Size', bytes(kept.bytes)],
    kept.messages > 0 && ['Oldest', duration(kept.oldest_age_ms), `dropped in ${duration(kept.expires_in_ms)}`],
  ];
  return html`
    <${Heading} title=${nameOf(thing)} above=${above} about=${sentence(kept.explanation)}>
      ${kept.messages > 0 && html`<${RedriveButton} thing=${thing} which=${plural(kept.messages, 'message')} label="Redrive all" style="primary" />`}
      <${PurgeButton} thing=${thing} messages=${kept.messages} />
    <//>
    <${Figures} items=${figures} />
    <${Browser} thing=${thing} total=${kept.messages} />
  `;
}
