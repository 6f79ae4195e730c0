// The members of a cluster, for the overview. A single broker has none.
import { get, own } from '../core/api.js';
import { bytes } from '../core/format.js';
import { useGet, usePoll } from '../core/poll.js';
import { html } from '../core/ui.js';
import { Card, Chip, Name } from '../parts/bits.js';
import { Grid } from '../parts/table.js';

/** @import { Column } from '../parts/table.js' */

/** @typedef {{version: string | null, oldest_format: number | null, newest_format: number | null}} Release */
/** @typedef {{name: string, address: string, state: string, voting: boolean, lag_bytes: number | null} & Release} Member */
/** @typedef {{leader: string | null, term: number, format_level: number | null, members: Member[]}} Cluster */

/** @type {Record<string, string>} */
const TONES = { leader: 'good', starting: 'warn', stopping: 'warn', copying: 'warn', empty: 'warn', unreachable: 'bad' };

/**
 * A broker that has no such route is not asked again.
 * @returns {Cluster | undefined}
 */
export function useCluster() {
  const first = useGet(own('cluster'), {}, Infinity).data;
  return usePoll(String(Boolean(first)), async () => first && get(own('cluster'))).data ?? first;
}

/** @param {Cluster} [cluster] */
export const problemsOf = (cluster) =>
  (cluster?.members ?? [])
    .filter(({ state }) => state === 'unreachable')
    .map(({ name, address }) => `the cluster's member ${name} cannot be reached at ${address}; the cluster serves only while a majority can`);

/** @param {Release} release */
const formatsOf = ({ oldest_format: oldest, newest_format: newest }) =>
  oldest === newest ? String(newest ?? '–') : `${oldest}–${newest}`;

/** @param {{cluster: Cluster}} props */
export function ClusterCard({ cluster: { leader, term, format_level, members } }) {
  /** @type {Column<Member>[]} */
  const columns = [
    { label: 'Member', style: 'main', cell: (row) => html`<${Name} text=${row.name} />` },
    { label: 'Address', style: 'minor', cell: (row) => html`<${Name} text=${row.address} />` },
    { label: 'State', cell: (row) => html`<${Chip} tone=${TONES[row.state]}>${row.state}${!row.voting && ', no vote'}<//>` },
    { label: 'Version', style: 'minor', cell: (row) => row.version ?? '–' },
    { label: 'Formats', style: 'minor', cell: formatsOf },
    {
      label: 'Behind by',
      style: 'number',
      cell: (row) => (row.lag_bytes === null || row.state === 'leader' || row.state === 'unreachable' ? '–' : bytes(row.lag_bytes)),
    },
  ];
  const aside = leader === null ? html`<${Chip} tone="bad">no leader<//>` : html`<span class="faint">Term ${term}, format level ${format_level}</span>`;
  return html`<${Card} title="Cluster" aside=${aside}><${Grid} columns=${columns} rows=${members} /><//>`;
}
