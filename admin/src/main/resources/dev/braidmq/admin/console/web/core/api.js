// Requests to the broker.
import { encodeName, encodeQuery } from './names.js';
import { Store } from './store.js';

/** @import { Query } from './names.js' */

const READ_TIMEOUT_MS = 20_000;

/** While the broker does not answer: since when, and why. @type {Store<{since: number, reason: string} | null>} */
export const outage = new Store(null);

/** Counts the answers that said that nobody is logged in. */
export const lockouts = new Store(0);

export class ApiError extends Error {
  /**
   * @param {number} status 0 if there was no answer
   * @param {string} reason
   */
  constructor(status, reason) {
    super(reason);
    this.status = status;
  }
}

/**
 * The path of one of the routes that RabbitMQ also has.
 * @param {...string} parts
 */
export const api = (...parts) => `api/${parts.map(encodeName).join('/')}`;

/**
 * The path of one of Braid's own routes.
 * @param {...string} parts
 */
export const own = (...parts) => api('braid', 'v1', ...parts);

/**
 * @param {string} path
 * @param {Query} [query]
 * @returns {Promise<any>}
 */
export const get = (path, query = {}) => send('GET', path + encodeQuery(query));

/**
 * Sends a request, and returns the answer's JSON if it has any.
 * @param {string} method
 * @param {string} path
 * @param {object} [body] sent as JSON, or as it is if it is a file
 * @returns {Promise<any>}
 */
export async function send(method, path, body) {
  const text = await sendForText(method, path, body);
  return text ? JSON.parse(text) : undefined;
}

/**
 * @param {string} method
 * @param {string} path
 * @param {object} [body]
 */
export async function sendForText(method, path, body) {
  if (/\/\.\.?(\/|\?|$)/.test(path)) {
    // The browser would resolve the dots, and so act on something else.
    throw new ApiError(400, 'a browser cannot ask for the name "." or ".."; use the braid command');
  }
  let response;
  let text;
  try {
    response = await fetch(path, {
      method,
      headers: { 'x-braid-console': '1', 'content-type': 'application/json' },
      body: body instanceof Blob ? body : JSON.stringify(body),
      signal: method === 'GET' ? AbortSignal.timeout(READ_TIMEOUT_MS) : null,
    });
    text = await response.text();
  } catch {
    noteOutage('The broker is not answering.');
    throw new ApiError(0, `the broker did not answer${method === 'GET' ? '' : ', so this may or may not have been done'}`);
  }
  if (method === 'GET' && response.status >= 502) {
    noteOutage(`The broker cannot serve: ${reasonIn(text, response)}.`);
    throw new ApiError(0, reasonIn(text, response));
  }
  outage.set(null);
  if (response.status === 401) {
    lockouts.set(lockouts.value + 1);
  }
  if (!response.ok) {
    throw new ApiError(response.status, reasonIn(text, response));
  }
  return text;
}

/** @param {string} reason */
function noteOutage(reason) {
  outage.set({ since: outage.value?.since ?? Date.now(), reason });
}

/**
 * @param {string} text
 * @param {Response} response which may be a proxy's
 */
function reasonIn(text, response) {
  const status = `${response.status} ${response.statusText}`;
  try {
    const { detail, reason } = JSON.parse(text);
    return String(detail ?? reason ?? status);
  } catch {
    return status;
  }
}
