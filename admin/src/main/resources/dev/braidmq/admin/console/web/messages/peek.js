// Reading messages without consuming them.
import { own, send } from '../core/api.js';
import { addressOf } from '../core/things.js';
import { bytesOf } from './body.js';

/** @import { Message, Selection, Thing } from '../core/types.js' */

export const PAGE_MESSAGES = 25;

/** A search comes back with what it has after this long, and goes on if the user wants. */
const SEARCH_MS = 2000;
const MAX_BODY_BYTES = 16 << 20;

/** @typedef {{position?: string, since?: number, skip?: number, delayed?: boolean}} Start */
/** @typedef {{messages: Message[], next: string, at_end: boolean, looked: number}} Page */

/**
 * @param {Thing} thing
 * @param {object} terms
 * @returns {Promise<Page>}
 */
const peek = (thing, terms) => send('POST', own('peek', thing.vhost), { ...terms, address: addressOf(thing) });

/**
 * @param {Thing} thing
 * @param {Start} start
 * @param {Selection} selection
 */
export async function readPage(thing, start, selection) {
  const deadline = performance.now() + SEARCH_MS;
  let page = await peek(thing, { ...selection, ...start, limit: PAGE_MESSAGES });
  while (!page.at_end && page.messages.length < PAGE_MESSAGES && performance.now() < deadline) {
    const more = await peek(thing, { ...selection, delayed: start.delayed, position: page.next, limit: PAGE_MESSAGES - page.messages.length });
    page = { ...more, messages: [...page.messages, ...more.messages], looked: page.looked + more.looked };
  }
  return page;
}

/**
 * Returns a message with all of its body. A page has only the beginning of a large one.
 * @param {Thing} thing
 * @param {Start} start that of its page
 * @param {Message} message
 */
export async function readWhole(thing, start, message) {
  if (bytesOf(message).length === message.payload_bytes) {
    return message;
  }
  const terms = { ids: [message.id], limit: 1, max_body: MAX_BODY_BYTES };
  let page = await peek(thing, { ...terms, ...start });
  while (!page.at_end && page.messages.length === 0) {
    page = await peek(thing, { ...terms, delayed: start.delayed, position: page.next });
  }
  const [whole] = page.messages;
  // A list's items are named by their places, which shift.
  if (whole?.payload_bytes !== message.payload_bytes) {
    throw new Error('the message is no longer there');
  } else if (whole.payload_bytes > MAX_BODY_BYTES) {
    throw new Error('a body of more than 16 MiB can be read only by a consumer');
  }
  return whole;
}
