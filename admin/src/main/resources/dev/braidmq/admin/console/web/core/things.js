// The things that have pages: where each one's page is, and its route.
import { own } from './api.js';
import { href } from './location.js';
import { encodeQuery } from './names.js';

/** @import { Query } from './names.js' */
/** @import { Thing } from './types.js' */

/** Those kinds whose names are unique only within a topic or a database. */
const NESTED = ['channel', 'group', 'list'];

/** The names of the queues and channels that links keep for themselves. @type {Record<string, RegExp>} */
const INLETS = { queue: /^amq\.link\.(\d+)$/, channel: /^link:(\d+)$/ };

/**
 * @param {string} kind
 * @param {{vhost: string, name: string, topic?: string, db?: number}} row
 * @returns {Thing}
 */
export function thingOf(kind, { vhost, name, topic = '', db = 0 }) {
  const link = INLETS[kind]?.exec(name)?.[1];
  return link
    ? { kind: 'link', vhost, within: '', name: link, title: `Link ${link}` }
    : { kind, vhost, within: kind === 'list' ? String(db) : topic, name };
}

/**
 * @param {string[]} parts of a page's address
 * @returns {Thing}
 */
export function thingAt([section = '', vhost = '', ...rest]) {
  const kind = section.slice(0, -1);
  const [within = '', name = ''] = NESTED.includes(kind) ? rest : ['', ...rest];
  return { kind, vhost, within, name };
}

/**
 * @param {Thing} thing
 * @param {Query} [query]
 */
export const pageOf = ({ kind, vhost, within, name }, query = {}) =>
  href([`${kind}s`, vhost, ...(NESTED.includes(kind) ? [within] : []), name], query);

/**
 * Returns the path of a thing among Braid's own routes, or of an action on it.
 * @param {Thing} thing
 * @param {string} [action]
 * @param {Query} [query]
 */
export function routeOf({ kind, vhost, within, name }, action, query = {}) {
  const names = kind === 'channel' || kind === 'group' ? [within, name] : [name || 'amq.default'];
  const path = own(`${kind}s`, vhost, ...names, ...(action ? [action] : []));
  return path + encodeQuery({ ...query, db: kind === 'list' ? within : undefined });
}

/**
 * Returns the name by which the flow map knows a thing.
 * @param {Thing} thing
 */
export const idOf = ({ kind, within, name }) => `${kind}:${within ? `${within}/` : ''}${name}`;

/** @param {Thing} thing */
export const mapOf = (thing) => href(['flow'], { vhost: thing.vhost, focus: idOf(thing) });

/** @param {Thing} thing */
export const nameOf = ({ kind, name, title }) =>
  title ?? (kind === 'exchange' && name === '' ? '(default exchange)' : kind === 'undeliverable' ? name.replaceAll('_', ' ') : name);

/**
 * Writes a thing as links and the command line do.
 * @param {Thing} thing
 */
export const addressOf = (thing) =>
  thing.kind === 'list' ? `list${thing.within === '0' ? '' : `@${thing.within}`}:${thing.name}` : idOf(thing);

/**
 * @param {string} vhost
 * @param {string} address as `addressOf` writes it
 * @returns {Thing}
 */
export function thingAddressed(vhost, address) {
  const [, kind = '', database = '0', rest = ''] = address.match(/^([a-z]+)(?:@(\d+))?:(.*)$/s) ?? [];
  const slash = kind === 'channel' || kind === 'group' ? rest.lastIndexOf('/') : -1;
  return { kind, vhost, within: kind === 'list' ? database : rest.slice(0, Math.max(0, slash)), name: rest.slice(slash + 1) };
}
