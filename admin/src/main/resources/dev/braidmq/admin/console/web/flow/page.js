// The map of a vhost, and where a routing key would go on it.
import { api, own, send } from '../core/api.js';
import { count, plural, printable, sentence } from '../core/format.js';
import { go, href, place, setQuery } from '../core/location.js';
import { encodeName } from '../core/names.js';
import { useGet, usePoll } from '../core/poll.js';
import { chosenVhost, likelyVhost, useScope, vhostNames } from '../core/session.js';
import { useStore } from '../core/store.js';
import { idOf, thingAddressed } from '../core/things.js';
import { html, useEffect, valueOf } from '../core/ui.js';
import { Empty, Heading, Pending, ThingLink } from '../parts/bits.js';
import { readTable } from '../parts/fields.js';
import { Icon } from '../parts/icons.js';
import { SearchBox } from '../parts/search.js';
import { Drawing } from './drawing.js';

/** @import { FlowMap, Hop } from '../core/types.js' */

/** @typedef {{hop_count: number, hops: Hop[]}} DryRun */

const FIRST_NODES = 40;
const MAX_NODES = 200;
const MAX_NAMED = 8;

/** The ids of what a trace passes go in the query, and a request's first line has a limit. */
const MAX_PINNED_CHARACTERS = 2000;

const KINDS = ['exchange', 'queue', 'topic', 'channel', 'group', 'list'];

export function FlowPage() {
  useScope();
  useEffect(() => chosenVhost.listen(() => go(href(['flow']))), []);
  const { vhost = likelyVhost(), focus, q, limit, exchange: chosen, key, headers } = useStore(place).query;
  const exchanges = useExchanges(vhost);
  const named = chosen ?? exchanges[0]?.name ?? '';
  const exchange = named === 'amq.default' ? '' : named;
  const needsHeaders = Boolean(headers) || exchanges.some(({ name, type }) => name === exchange && type === 'headers');
  const isTracing = Boolean(chosen || key || headers);
  const traced = usePoll(JSON.stringify([isTracing, vhost, exchange, key, headers]), async () =>
    isTracing ? trace(vhost, exchange, key ?? '', headers ?? '') : undefined,
  );
  const hops = isTracing ? traced.data?.hops : undefined;
  const passed = hops ? [...new Set([`exchange:${exchange}`, ...hops.map((hop) => hop.to)])] : [];
  /** @type {import('../core/poll.js').Polled<FlowMap>} */
  const { data: map, error } = useGet(own('flow', vhost), { focus, name: q, limit, show: fitting(passed) });
  const lit = hops ? new Set([...passed, ...hops.map((hop) => `${hop.from}>${hop.to}`)]) : null;
  const set = (/** @type {string} */ field) => (/** @type {string} */ text) => setQuery({ [field]: text });
  const names = [...new Set([...exchanges.map(({ name }) => name), exchange])];
  return html`
    <${Heading} title="Flow" about=${`Where messages go${vhostNames().length > 1 ? ` in the vhost “${printable(vhost)}”` : ''}, with the rates of the last few seconds.`} />
    <div class="card">
      <div class="toolbar">
        <${SearchBox} label="Find on the map" value=${q ?? ''} onSearch=${set('q')} />
        <div class="tracer" role="group" aria-label="Where would a message go?">
          <label class="inline">
            Try a message to
            <select value=${exchange || 'amq.default'} onChange=${(/** @type {Event} */ event) => setQuery({ exchange: valueOf(event) })}>
              ${names.map((name) => html`<option value=${name || 'amq.default'}>${printable(name) || '(default exchange)'}</option>`)}
            </select>
          </label>
          <${SearchBox} label="Routing key" value=${key ?? ''} onSearch=${set('key')} />
          ${needsHeaders && html`<${SearchBox} label="header=value, …" value=${headers ?? ''} onSearch=${set('headers')} />`}
        </div>
      </div>
      ${isTracing && html`
        <p class="strip" role="status">
          <span>${traced.error ? sentence(traced.error.message) : traced.data && html`<${Outcome} trace=${traced.data} />`}</span>
          <button class="small" onClick=${() => setQuery({ exchange: '', key: '', headers: '' })}>Clear</button>
        </p>
      `}
      ${focus && html`
        <p class="strip">
          <span>Showing what leads to and from <${ThingLink} thing=${thingWithId(vhost, focus)} /></span>
          <a class="button small" href=${href(['flow'], { vhost })}>Show everything</a>
        </p>
      `}
      ${!map
        ? html`<${Pending} error=${error} />`
        : map.nodes.length === 0
          ? html`<${Empty} title=${q || focus ? 'Nothing on the map matches' : 'Nothing to draw yet'}>Queues, topics and lists appear here as clients make them.<//>`
          : html`<${Drawing} map=${withSteps(map, hops ?? [])} lit=${lit} />`}
      <${Foot} leftOut=${map?.left_out ?? 0} limit=${Number(limit) || FIRST_NODES} />
    </div>
  `;
}

/**
 * @param {string} vhost
 * @returns {{name: string, type: string}[]} those with the most bindings first, and the default one last
 */
function useExchanges(vhost) {
  const query = { sort: 'bindings', sort_reverse: true, page: 1, page_size: 1000, columns: 'name,type,bindings' };
  /** @type {{name: string, type: string, bindings: number}[]} */
  const all = useGet(api('exchanges', vhost), query, Infinity).data?.items ?? [];
  return [...all.filter(({ name, bindings }) => name !== '' && (bindings > 0 || !name.startsWith('amq.'))), { name: '', type: 'direct' }];
}

/** @type {(vhost: string, exchange: string, key: string, headers: string) => Promise<DryRun>} */
const trace = (vhost, exchange, key, headers) =>
  send('POST', own('flow', vhost, 'trace'), { exchange, routing_key: key, properties: { headers: readTable(headers.replaceAll(',', '\n')) } });

/** @param {string[]} ids */
function fitting(ids) {
  let characters = 0;
  return ids.filter((id) => (characters += encodeName(id).length + 6) <= MAX_PINNED_CHARACTERS);
}

/** @type {(vhost: string, id: string) => import('../core/types.js').Thing} */
const thingWithId = (vhost, id) => thingAddressed(vhost, id.replace(/^list:(\d+)\//, 'list@$1:'));

/**
 * The default exchange's ways are drawn only when a trace takes one.
 * @param {FlowMap} map
 * @param {Hop[]} hops
 */
function withSteps(map, hops) {
  const has = (/** @type {string} */ id) => map.nodes.some((node) => node.id === id);
  const steps = hops.filter(({ from, to }) => from === 'exchange:' && has(from) && has(to));
  return { ...map, edges: [...map.edges, ...steps.map(({ from, to }) => ({ from, to, via: 'binding', labels: [] }))] };
}

/** @param {{trace: DryRun}} props */
function Outcome({ trace: { hops, hop_count: total } }) {
  const ends = [...new Map(hops.filter((hop) => hop.kind !== 'exchange').map((hop) => [idOf(hop), hop])).values()];
  if (ends.length === 0) {
    return html`<b>It would go nowhere.</b> No binding leads it to a queue, so it would be dropped, or returned if it is mandatory.`;
  }
  return html`
    <b>It would reach ${total > hops.length && 'at least '}${plural(ends.length, 'place')}:</b>
    ${ends.slice(0, MAX_NAMED).map((hop) => html` <${ThingLink} thing=${hop} />`)}
    ${ends.length > MAX_NAMED && ` and ${count(ends.length - MAX_NAMED)} more`}
  `;
}

/** @param {{leftOut: number, limit: number}} props */
const Foot = ({ leftOut, limit }) => html`
  <div class="pager">
    <span class="map-key">${KINDS.map((kind) => html`<span class=${kind}><${Icon} name=${kind} />${kind}</span>`)}</span>
    ${leftOut > 0 && html`
      <span>${count(leftOut)} quieter ones are left out; find them by name.</span>
      ${limit < MAX_NODES && html`<button onClick=${() => setQuery({ limit: Math.min(MAX_NODES, 2 * limit) })}>Draw more</button>`}
    `}
  </div>
`;
