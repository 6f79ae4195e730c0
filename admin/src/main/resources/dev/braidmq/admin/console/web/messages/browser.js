// Pages and searches through messages. The list holds still until the user moves or acts.
import { bytes, clock, count, moment, plural, printable } from '../core/format.js';
import { place, setQuery } from '../core/location.js';
import { refresh, usePoll } from '../core/poll.js';
import { useStore } from '../core/store.js';
import { classes, html, useState, valueOf } from '../core/ui.js';
import { PurgeDelayedButton } from '../parts/actions.js';
import { Chip, Empty, Name, Pending } from '../parts/bits.js';
import { SearchBox } from '../parts/search.js';
import { glimpseOf } from './body.js';
import { deathsOf, Opened } from './message.js';
import { PAGE_MESSAGES, readPage, readWhole } from './peek.js';
import { canRedrive, RedriveButton } from './redrive.js';

/** @import { Message, Selection, Thing } from '../core/types.js' */
/** @import { Page, Start } from './peek.js' */

/** @param {{thing: Thing, total: number, delayed?: boolean}} props where `delayed` asks for the messages that wait for it */
export function Browser({ thing, total, delayed = false }) {
  const { text, key, header, since } = useStore(place).query;
  const [name, ...value] = (header ?? '').split('=');
  /** @type {Selection} */
  const selection = { text, key, headers: header ? { [name.trim()]: value.join('=').trim() } : undefined };
  const first = delayed ? { delayed } : { since: Math.max(0, new Date(since).getTime()) || undefined };
  const box = (/** @type {string} */ field, /** @type {string} */ label, current = '') =>
    html`<${SearchBox} label=${label} value=${current} onSearch=${(/** @type {string} */ typed) => setQuery({ [field]: typed })} />`;
  return html`
    <div class="card">
      <div class="toolbar filters">
        ${box('text', 'Text in the body', text)}
        ${thing.kind !== 'list' && html`
          ${box('key', 'Key, tag or id', key)} ${box('header', 'Header, or header=value', header)}
        `}
        ${thing.kind !== 'list' && !delayed && html`
          <label class="inline">
            Since
            <input type="datetime-local" value=${since ?? ''} onChange=${(/** @type {Event} */ event) => setQuery({ since: valueOf(event) })} />
          </label>
        `}
        ${delayed && html`<${PurgeDelayedButton} thing=${thing} messages=${total} />`}
      </div>
      <${Pages} key=${JSON.stringify([selection, first])} thing=${thing} total=${total} selection=${selection} first=${first} />
    </div>
  `;
}

/** @param {{thing: Thing, total: number, selection: Selection, first: Start}} props */
function Pages({ thing, total, selection, first }) {
  const [trail, setTrail] = useState([first]);
  const [ticked, setTicked] = useState(/** @type {string[]} */ ([]));
  const start = trail[trail.length - 1];
  const { data: page, error, isCurrent } = usePoll(JSON.stringify(start), () => readPage(thing, start, selection), Infinity);
  if (!page) {
    return html`<${Pending} error=${error} />`;
  }
  const isSearch = Object.values(selection).some(Boolean);
  const isPart = isSearch || first.since !== undefined;
  const { delayed } = first;
  const hasDead = !delayed && canRedrive(thing) && (thing.kind !== 'queue' || page.messages.some((one) => deathsOf(one).length > 0));
  const ids = ticked.filter((id) => page.messages.some((message) => message.id === id));
  const tick = (/** @type {string} */ id) => setTicked(ids.includes(id) ? ids.filter((other) => other !== id) : [...ids, id]);
  const row = (/** @type {Message} */ message) => html`
    <${Row} key=${message.id} thing=${thing} start=${start} message=${message}
      isTicked=${ids.includes(message.id)} onTick=${hasDead ? () => tick(message.id) : undefined} />
  `;
  return html`
    ${page.messages.length > 0
      ? html`<ol class=${classes('messages', !isCurrent && 'stale')} aria-label="Messages">${page.messages.map(row)}</ol>`
      : html`<${Nothing} page=${page} isPart=${isPart || trail.length > 1} />`}
    <nav class="pager pinned" aria-label="Pages">
      ${ids.length > 0
        ? html`<${RedriveButton} thing=${thing} selection=${{ ids }} which=${plural(ids.length, 'selected message')} label=${`Redrive ${ids.length} selected`} style="primary" />`
        : hasDead && isSearch && first.since === undefined && html`
            <${RedriveButton} thing=${thing} selection=${selection} which="every message that matches the search" label="Redrive the matches" />
          `}
      <span>${isSearch ? `${count(page.messages.length)} found among ${count(page.looked)}.` : 'Reading here consumes nothing.'}</span>
      <button onClick=${refresh}>Reload</button>
      <button disabled=${trail.length === 1} onClick=${() => setTrail(trail.slice(0, -1))}>Back</button>
      <button disabled=${page.at_end || !isCurrent} onClick=${() => setTrail([...trail, { delayed, position: page.next }])}>Next</button>
      ${!isPart && html`
        <button disabled=${page.at_end} onClick=${() => setTrail([...trail, { delayed, skip: Math.max(0, total - PAGE_MESSAGES) }])}>Last</button>
      `}
    </nav>
  `;
}

/** @param {{page: Page, isPart: boolean}} props */
function Nothing({ page, isPart }) {
  if (!page.at_end) {
    return html`<${Empty} title="No match so far">Next searches further on.<//>`;
  }
  return html`<${Empty} title=${isPart ? 'No message from here on matches' : 'There are no messages here now'} />`;
}

/** @param {{thing: Thing, start: Start, message: Message, isTicked: boolean, onTick?: () => void}} props */
function Row({ thing, start, message, isTicked, onTick }) {
  const [isOpen, setOpen] = useState(false);
  const [death] = deathsOf(message);
  return html`
    <li class=${classes(isOpen && 'open')}>
      <div class="line">
        ${onTick && html`<input type="checkbox" aria-label=${`Select message ${message.id}`} checked=${isTicked} onChange=${onTick} />`}
        <button aria-expanded=${isOpen} onClick=${() => setOpen(!isOpen)}>
          <span class="when">
            ${message.time_ms === null ? message.id : html`<span class="minor">${moment(message.time_ms).slice(0, 10)}</span> ${clock(message.time_ms)}`}
          </span>
          ${message.routing_key && html`<code class="routing minor"><${Name} text=${message.routing_key} /></code>`}
          <code class="glimpse"><bdi>${glimpseOf(message)}</bdi></code>
          ${death && html`<${Chip} tone="warn minor">${printable(String(death.reason)).slice(0, 20)}<//>`}
          ${message.due_ms !== null && html`<${Chip} tone="calm minor">due ${moment(message.due_ms)}<//>`}
          ${message.held && html`<${Chip} tone="calm minor">with a consumer<//>`}
          <span class="size minor">${bytes(message.payload_bytes)}</span>
        </button>
      </div>
      ${isOpen && html`<${Opened} vhost=${thing.vhost} message=${message} whole=${() => readWhole(thing, start, message)} />`}
    </li>
  `;
}
