// The fields of forms, and reading what was typed into them.
import { printable } from '../core/format.js';
import { likelyVhost, vhostNames } from '../core/session.js';
import { html, useId } from '../core/ui.js';

/** @import { Table } from '../core/types.js' */

/**
 * @typedef {object} Field
 * @property {string} name
 * @property {string} label
 * @property {string} [type] an input's type, or `lines` for a text area
 * @property {string} [value] at first; for a checkbox, anything but '' ticks it
 * @property {(string | [string, string])[]} [options] values to choose from, each perhaps with its text
 * @property {string} [hint]
 * @property {string} [example]
 * @property {boolean} [required]
 * @property {(values: Values) => boolean} [when] whether it applies, given the other fields
 */

/** @typedef {Record<string, string>} Values */

/** @param {{field: Field, value: string, onChange: (value: string) => void}} props */
export function FieldView({ field, value, onChange }) {
  const id = useId();
  const { label, type = 'text', options, hint, example, required } = field;
  const onInput = (/** @type {Event} */ event) => {
    const input = /** @type {HTMLInputElement} */ (event.currentTarget);
    onChange(type === 'checkbox' && !input.checked ? '' : input.value);
  };
  const common = { id, required, onInput, 'aria-describedby': hint && `${id}-hint` };
  const typed = { ...common, value, placeholder: example, spellcheck: false, autocomplete: type === 'password' ? 'new-password' : 'off' };
  const choices = options?.map((option) => (Array.isArray(option) ? option : [option, printable(option)]));
  return html`
    <div class=${type === 'checkbox' ? 'field tick' : 'field'}>
      <label for=${id}>${label}</label>
      ${choices
        ? html`<select ...${common} value=${value}>${choices.map(([one, text]) => html`<option value=${one}>${text}</option>`)}</select>`
        : type === 'lines'
          ? html`<textarea rows="4" ...${typed}></textarea>`
          : type === 'checkbox'
            ? html`<input type="checkbox" checked=${value !== ''} ...${common} />`
            : html`<input type=${type} step=${type === 'datetime-local' ? 1 : undefined} ...${typed} />`}
      ${hint && html`<small id=${`${id}-hint`}>${hint}</small>`}
    </div>
  `;
}

/** @returns {Field} */
export const vhostField = () => ({
  name: 'vhost',
  label: 'Vhost',
  value: likelyVhost(),
  options: vhostNames(),
  when: () => vhostNames().length > 1,
});

/** @type {Field} */
export const NAME_FIELD = { name: 'name', label: 'Name', required: true };

/**
 * @param {string} name
 * @param {string} label
 * @param {string} example
 * @returns {Field} one to read with `readTable`
 */
export const tableField = (name, label, example) => ({
  name,
  label,
  example,
  type: 'lines',
  hint: 'One name = value on each line. Put quotes around a number that is meant as text.',
});

/** The fields for keys, by the arguments that they give. @type {Field[]} */
export const KEY_FIELDS = [
  { name: 'x-order-by', label: 'Order by', example: 'header:customer', hint: 'One message of a key is out at a time. A key is routing-key, message-id, group-id, header:NAME or json:POINTER.' },
  { name: 'x-fair-by', label: 'Take turns by', example: 'json:/tenant' },
  { name: 'x-dedup-window', label: 'Milliseconds in which a message id is a repeat', type: 'number' },
];

/**
 * Returns the arguments of a form that has the fields for keys, and a table of others.
 * @param {Values} values
 * @returns {Table}
 */
export const readArguments = (values) => ({
  ...Object.fromEntries(KEY_FIELDS.filter(({ name }) => values[name]).map(({ name, type }) => [name, type ? Number(values[name]) : values[name]])),
  ...readTable(values.arguments),
});

/**
 * Reads lines of `name = value`, where a value is JSON if it can be and text otherwise.
 * @param {string} lines
 * @returns {Table}
 */
export function readTable(lines) {
  const entries = lines.split('\n').filter((line) => line.trim()).map((line) => {
    const [, name, value] = line.match(/^([^=]+)=(.*)$/s) ?? [];
    if (!name?.trim()) {
      throw new Error(`write "${line.trim()}" as name = value`);
    }
    return [name.trim(), readValue(value.trim())];
  });
  return Object.fromEntries(entries);
}

/** @param {Table} table */
export const writeTable = (table) =>
  Object.entries(table).map(([name, value]) => `${name} = ${JSON.stringify(value)}`).join('\n');

/**
 * A whole number too large for JavaScript stays text, where it keeps its digits.
 * @param {string} text
 */
function readValue(text) {
  try {
    const value = JSON.parse(text);
    return typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER ? text : value;
  } catch {
    return text;
  }
}
