// Who is logged in, and what they may do. The broker decides; this only spares them buttons that would be refused.
import { ApiError, get, lockouts, own, send } from './api.js';
import { preference, Store, useStore } from './store.js';

/** @import { Session, Thing } from './types.js' */

const RETRY_MS = 2500;

/** Null when nobody is logged in, and undefined until that is known. */
export const session = new Store(/** @type {Session | null | undefined} */ (undefined));

/** Why the login form has come back. */
export const farewell = new Store('');

/** Why this port takes no password, if it does not. */
export const wrongPort = new Store('');

/** The vhost that the pages are narrowed to, or '' for all. */
export const chosenVhost = preference('vhost', '');

lockouts.listen(() => {
  if (session.value) {
    farewell.set('Your session has ended. Log in again to go on.');
  }
  session.set(null);
});

export async function loadSession() {
  try {
    const loaded = await get(own('session'));
    if (JSON.stringify(loaded) !== JSON.stringify(session.value)) {
      session.set(loaded);
    }
  } catch (error) {
    if (error instanceof ApiError && error.status === 403) {
      wrongPort.set(error.message.startsWith('this port is not encrypted') ? error.message : '');
      farewell.set('Your user may no longer use the console.');
      session.set(null);
    } else if (session.value === undefined) {
      setTimeout(loadSession, RETRY_MS);
    }
  }
}

/**
 * @param {string} username
 * @param {string} password
 */
export async function logIn(username, password) {
  await send('POST', own('session'), { username, password });
  session.set(await get(own('session')));
  farewell.set('');
}

export async function logOut() {
  await send('DELETE', own('session'));
  session.set(null);
}

export const vhostNames = () => (session.value?.vhosts ?? []).map((vhost) => vhost.name).sort();

/** Returns the chosen vhost as the end of a list's path: one part, or none for all. */
export function useScope() {
  const chosen = useStore(chosenVhost);
  return vhostNames().includes(chosen) ? [chosen] : [];
}

/** Returns the vhost in which to begin when one must be named. */
export const likelyVhost = () => [chosenVhost.value, '/', ...vhostNames()].find((name) => vhostNames().includes(name)) ?? '/';

/** @param {string} tag */
export const hasTag = (tag) => (session.value?.tags ?? []).some((held) => held === tag || held === 'administrator');

/**
 * Whether the user has a right to a thing. The rights to a channel or group are those to its topic.
 * @param {'configure' | 'write' | 'read'} right
 * @param {Thing} thing
 */
export function may(right, thing) {
  const pattern = session.value?.vhosts.find((vhost) => vhost.name === thing.vhost)?.[right];
  const name = ['channel', 'group'].includes(thing.kind) ? thing.within : thing.name || 'amq.default';
  if (!pattern || thing.kind === 'undeliverable') {
    // Each undeliverable message has a source of its own, so the broker judges them one by one.
    return Boolean(pattern);
  }
  // A pattern with repeated groups can take for ever here, and Java's syntax is wider: the broker judges those.
  return /\)[*+{]|\(\?[a-z]|\\[A-Zpz]/.test(pattern) || matches(pattern, name);
}

/** Whether the user may make anything anywhere. */
export const mayConfigure = () => (session.value?.vhosts ?? []).some((vhost) => !['', '^$'].includes(vhost.configure));

/**
 * @param {string} pattern
 * @param {string} name
 */
function matches(pattern, name) {
  try {
    return new RegExp(pattern).test(name);
  } catch {
    return true;
  }
}
