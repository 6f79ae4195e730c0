// One message, opened: its body, where it died, and its headers and properties.
import { saveFile } from '../core/files.js';
import { count, moment, sentence, shown } from '../core/format.js';
import { thingAddressed, thingOf } from '../core/things.js';
import { html } from '../core/ui.js';
import { Facts, factsOf, Name, ThingLink } from '../parts/bits.js';
import { attempt } from '../parts/toasts.js';
import { Body, bytesOf } from './body.js';

/** @import { Message, Table } from '../core/types.js' */

const REASONS = new Map([
  ['rejected', 'Rejected by a consumer of'],
  ['expired', 'Expired in'],
  ['maxlen', 'Pushed out by the length limit of'],
  ['delivery_limit', 'Delivered too many times from'],
]);

/**
 * Returns a message's deaths, the latest first. A publisher can put anything in that header.
 * @param {Message} message
 * @returns {Table[]}
 */
export function deathsOf(message) {
  const deaths = message.properties.headers?.['x-death'];
  return Array.isArray(deaths) && deaths.every((death) => typeof death?.queue === 'string' && typeof death.reason === 'string') ? deaths : [];
}

/** @param {{vhost: string, death: Table}} props */
function Death({ vhost, death }) {
  const name = String(death.queue);
  const where = /^channel:.+\/[^/]+$/.test(name) ? thingAddressed(vhost, name) : thingOf('queue', { vhost, name });
  const times = typeof death.count === 'number' && death.count > 1 ? `${count(death.count)} times, first at ` : '';
  const keys = [death['routing-keys']].flat().filter(Boolean).map(shown).join(', ');
  return html`
    <li>
      ${REASONS.get(String(death.reason)) ?? `${shown(death.reason)} in`} <${ThingLink} thing=${where} plain />
      <span class="faint">${times}${typeof death.time === 'number' && moment(death.time * 1000)}</span>
      ${Boolean(death.exchange) && html`
        <span class="faint">It had come through <bdi>${shown(death.exchange)}</bdi>${keys && html` as <code><bdi>${keys}</bdi></code>`}</span>
      `}
    </li>
  `;
}

/** @param {{vhost: string, message: Message, whole: () => Promise<Message>}} props */
export function Opened({ vhost, message, whole }) {
  const { headers = {}, ...properties } = message.properties;
  const deaths = deathsOf(message);
  const isOwn = (/** @type {string} */ name) => deaths.length === 0 || !/^x-(first-|last-)?death/.test(name);
  const ownHeaders = Object.fromEntries(Object.entries(headers).filter(([name]) => isOwn(name)));
  const linkTo = (/** @type {string} */ address) => html`<${ThingLink} thing=${thingAddressed(vhost, address)} />`;
  const onSave = () => attempt(async () => saveFile('message.bin', bytesOf(await whole())));
  /** @type {Parameters<typeof Facts>[0]['items']} */
  const facts = [
    message.time_ms !== null && ['Arrived', moment(message.time_ms)],
    message.due_ms !== null && ['Due', moment(message.due_ms)],
    message.exchange !== '' && ['Exchange', html`<${ThingLink} plain thing=${thingOf('exchange', { vhost, name: message.exchange })} />`],
    message.routing_key !== '' && ['Key', html`<code><${Name} text=${message.routing_key} /></code>`],
    message.offset !== null && ['Offset', `${count(message.offset)} in partition ${message.partition}`],
    ...factsOf(properties),
  ];
  return html`
    <div class="opened">
      <${Body} message=${message} onSave=${onSave} />
      <div class="particulars">
        ${message.undeliverable && html`
          <h3>Why it is undeliverable</h3>
          <p>${sentence(message.undeliverable.explanation)}</p>
          <${Facts} items=${[['Came from', linkTo(message.undeliverable.source)], ['Was going to', linkTo(message.undeliverable.target)]]} />
        `}
        ${deaths.length > 0 && html`
          <h3>How it died</h3>
          <ol class="deaths">${deaths.map((death) => html`<${Death} vhost=${vhost} death=${death} />`)}</ol>
        `}
        ${Object.keys(ownHeaders).length > 0 && html`<h3>Headers</h3><${Facts} items=${factsOf(ownHeaders)} />`}
        ${facts.some(Boolean) && html`<h3>Properties</h3><${Facts} items=${facts} />`}
      </div>
    </div>
  `;
}
