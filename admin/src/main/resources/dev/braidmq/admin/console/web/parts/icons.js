// Line drawings on a grid of 16.
import { html } from '../core/ui.js';

/** @type {Record<string, string>} */
const PATHS = {
  exchange: 'M8 1.8 14.2 8 8 14.2 1.8 8Z',
  queue: 'M1.8 4.5h12.4v7H1.8ZM8 4.5v7M11.1 4.5v7',
  topic: 'M2 3.5h12M2 8h9M2 12.5h11',
  channel: 'M2 3v4a3 3 0 0 0 3 3h9M11 7l3 3-3 3',
  group: 'M2 8h5M7 8l3-4h4M7 8h7M7 8l3 4h4',
  list: 'M4.5 3h-2v10h2M11.5 3h2v10h-2M6 8h.1M8 8h.1M10 8h.1',
  link: 'M6.5 4.8H5a3.2 3.2 0 0 0 0 6.4h1.5M9.5 4.8H11a3.2 3.2 0 0 1 0 6.4H9.5M5.5 8h5',
  undeliverable: 'M1.8 3.5h12.4v9H1.8ZM6 6l4 4M10 6l-4 4',
  search: 'M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9ZM10.4 10.4 14 14',
  focus: 'M2.5 5.5v-3h3M10.5 2.5h3v3M13.5 10.5v3h-3M5.5 13.5h-3v-3M8 8h.1',
  light: 'M8 5.2a2.8 2.8 0 1 0 0 5.6 2.8 2.8 0 0 0 0-5.6ZM8 1.2v1.4M8 13.4v1.4M1.2 8h1.4M13.4 8h1.4M3.2 3.2l1 1M11.8 11.8l1 1M3.2 12.8l1-1M11.8 4.2l1-1',
  dark: 'M13.5 9.6A5.8 5.8 0 0 1 6.4 2.5a5.8 5.8 0 1 0 7.1 7.1Z',
  check: 'M3 8.5 6.5 12 13 4.5',
};

/** @param {{name: string}} props */
export const Icon = ({ name }) => html`<svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><path d=${PATHS[name]} /></svg>`;
