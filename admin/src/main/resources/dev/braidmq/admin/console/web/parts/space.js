// What holds the disk space: the largest holders, and what the data folder's files are.
import { own } from '../core/api.js';
import { bytes } from '../core/format.js';
import { useGet } from '../core/poll.js';
import { useScope } from '../core/session.js';
import { html } from '../core/ui.js';
import { Card, Facts, figure, Name, Note } from './bits.js';
import { Grid, useVhostColumn } from './table.js';

/** @import { Space } from '../core/types.js' */
/** @import { Column } from './table.js' */

const PAUSE_MS = 10_000;

/** @type {Record<string, string>} */
const KINDS = {
  queue: 'Queue',
  topic: 'Topic',
  channel: 'Channel',
  delayed: 'Delayed',
  dead_letters: 'Dead letters that wait',
  undeliverable: 'Undeliverable',
  list: 'List',
  keys: 'Keys',
};

/** @type {Record<string, string>} */
const FILES = {
  live: 'Live data',
  garbage: 'Garbage not yet reclaimed',
  recent: 'Recent log',
  index: 'Index',
  pages: 'Pages of keys',
  checkpoints: 'Checkpoints',
  spares: 'Spares',
  cluster: "The cluster's log",
  other: 'Other files',
};

export function SpaceCards() {
  /** @type {import('../core/poll.js').Polled<Space>} */
  const { data: space } = useGet(own('space', ...useScope()), {}, PAUSE_MS);
  /** @type {Column<Space['largest'][0]>[]} */
  const columns = [
    { label: 'Holder', style: 'main', cell: (row) => html`<${Name} text=${row.name} />` },
    ...useVhostColumn(),
    { label: 'Kind', style: 'minor', cell: (row) => KINDS[row.kind] },
    { label: 'Count', style: 'number minor', cell: (row) => figure(row.count) },
    { label: 'Size', style: 'number', cell: (row) => figure(row.bytes, bytes) },
  ];
  if (!space) {
    return null;
  }
  const files = Object.entries(space.files).filter(([, size]) => size > 0).map(([part, size]) => [FILES[part], bytes(size)]);
  return html`
    <div class="columns lead">
      <${Card} title="What holds the space">
        ${space.largest.length > 0 ? html`<${Grid} columns=${columns} rows=${space.largest} />` : html`<${Note}>No message or key is stored.<//>`}
      <//>
      <${Card} title="Data folder">
        <${Facts} items=${files} />
        ${space.held_by_backup && html`<${Note}>A backup is running, and no space is reclaimed until it ends.<//>`}
      <//>
    </div>
  `;
}
