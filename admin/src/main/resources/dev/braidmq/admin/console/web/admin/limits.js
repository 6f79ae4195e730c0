// The limits of a vhost or a user, in its row and in its form.
import { api, send } from '../core/api.js';
import { count } from '../core/format.js';
import { html } from '../core/ui.js';

/** @import { Field, Values } from '../parts/fields.js' */

/** @typedef {Record<string, number>} Limits */

/** @param {string} name */
const counted = (name) => name.replace('max-', '');

/** @param {Limits} limits */
export const limitsCell = (limits) =>
  Object.entries(limits).filter(([, most]) => most >= 0).map(([name, most]) => html`<div>${count(most)} ${counted(name)}</div>`);

/**
 * @param {string[]} names
 * @param {Limits} [old]
 * @returns {Field[]}
 */
export const limitFields = (names, old = {}) =>
  names.map((name) => ({ name, label: `Most ${counted(name)}`, type: 'number', example: 'No limit', value: old[name] >= 0 ? String(old[name]) : '' }));

/**
 * Sets or lifts those that the form has changed.
 * @param {string[]} route that of the vhost's or user's limits
 * @param {Field[]} fields
 * @param {Values} values
 */
export async function saveLimits(route, fields, values) {
  for (const { name } of fields.filter((field) => values[field.name] !== field.value)) {
    await (values[name] === '' ? send('DELETE', api(...route, name)) : send('PUT', api(...route, name), { value: values[name] }));
  }
}
