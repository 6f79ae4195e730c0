// The small pieces that pages are made of.
import { count, printable, sentence, shown } from '../core/format.js';
import { protocolOf } from '../core/protocols.js';
import { nameOf, pageOf } from '../core/things.js';
import { classes, html, useEffect } from '../core/ui.js';
import { Icon } from './icons.js';

/** @import { ApiError } from '../core/api.js' */
/** @import { Table, Thing } from '../core/types.js' */
/** @import { Content } from '../core/ui.js' */

/** Somebody's text, kept from the direction of the text around it. @param {{text: string}} props */
export const Name = ({ text }) => html`<bdi>${printable(text)}</bdi>`;

/** @param {{thing: Thing, plain?: boolean}} props */
export const ThingLink = ({ thing, plain }) => html`
  <a class="thing" href=${pageOf(thing)} title=${`${thing.kind} ${printable(nameOf(thing))}`}>
    ${!plain && html`<${Icon} name=${thing.kind} />`}<${Name} text=${nameOf(thing)} />
  </a>
`;

/** @param {{tone?: string, children: Content}} props */
export const Chip = ({ tone, children }) => html`<span class=${classes('chip', tone)}>${children}</span>`;

/** @param {{name: string}} props */
export function Protocol({ name }) {
  const { colour, label } = protocolOf(name);
  return html`<span class="protocol"><i class=${`swatch ${colour}`}></i>${label}</span>`;
}

/**
 * A figure in a table, where a zero stays in the background.
 * @param {number} value
 * @param {(value: number) => string} [format]
 */
export const figure = (value, format = count) => (value ? format(value) : html`<span class="faint">–</span>`);

/** @param {{value: number, of: number}} props */
export const Bar = ({ value, of }) =>
  html`<span class="bar" aria-hidden="true"><i style=${{ width: `${of > 0 ? (100 * value) / of : 0}%` }}></i></span>`;

/** The top of a page. @param {{title: string, above?: Content, about?: Content, children?: Content}} props */
export function Heading({ title, above, about, children }) {
  useEffect(() => {
    document.title = `${printable(title)} · Braid`;
  }, [title]);
  return html`
    <header class="heading">
      <div>
        ${above && html`<p class="above">${above}</p>`}
        <h1><${Name} text=${title} /></h1>
        ${about && html`<p class="about">${about}</p>`}
      </div>
      <div class="buttons">${children}</div>
    </header>
  `;
}

/** @param {{title: string, aside?: Content, children: Content}} props */
export const Card = ({ title, aside, children }) => html`
  <section class="card" aria-label=${title}>
    <header><h2>${title}</h2>${aside}</header>
    ${children}
  </section>
`;

/** @param {{title: string, children?: Content}} props */
export const Empty = ({ title, children }) => html`<div class="empty"><h3>${title}</h3><p>${children}</p></div>`;

/** @param {{children: Content}} props */
export const Note = ({ children }) => html`<p class="note">${children}</p>`;

/** Stands where something is still loading, or could not be loaded. @param {{error?: ApiError}} props */
export function Pending({ error }) {
  if (!error) {
    return html`<p class="note loading" role="status">Loading…</p>`;
  }
  const title = error.status === 404 ? 'Not found' : error.status === 403 ? 'Not allowed' : 'This could not be loaded';
  return html`<${Empty} title=${title}>${sentence(error.message)}<//>`;
}

/** A row of large figures. @param {{items: ([string, string, string?] | false)[]}} props label, figure and remark */
export const Figures = ({ items }) => html`
  <dl class="figures">
    ${items.map((item) => item && html`<div><dt>${item[0]}</dt><dd>${item[1]} ${item[2] && html`<small>${item[2]}</small>`}</dd></div>`)}
  </dl>
`;

/** Labels and values. @param {{items: ([Content, Content] | false)[]}} props */
export const Facts = ({ items }) => html`
  <dl class="facts">${items.map((item) => item && html`<dt>${item[0]}</dt><dd>${item[1]}</dd>`)}</dl>
`;

/**
 * Turns a table of somebody's keys and values into facts.
 * @param {Table} table
 * @param {string} [remark]
 * @returns {[Content, Content][]}
 */
export const factsOf = (table, remark) =>
  Object.entries(table).map(([key, value]) => [
    html`<code><${Name} text=${key} /></code>`,
    html`<code><bdi>${shown(value)}</bdi></code> ${remark && html`<span class="faint">${remark}</span>`}`,
  ]);

/** @param {{label: string, tabs: [string, string, boolean][]}} props each with its text, address and whether it is open */
export const Tabs = ({ label, tabs }) => html`
  <nav class="tabs" aria-label=${label}>
    ${tabs.map(([text, address, isOpen]) => html`<a href=${address} aria-current=${isOpen ? 'page' : undefined}>${text}</a>`)}
  </nav>
`;
