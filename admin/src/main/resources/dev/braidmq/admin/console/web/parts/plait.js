// The four protocols as strands of a plait, which repeats across whatever width it is given.
import { STRANDS } from '../core/protocols.js';
import { html, useId } from '../core/ui.js';

/** Where in its period a strand passes over another. It passes under at the crossings between these. */
const OVER = [0, 3 / 8, 5 / 8];

/** @param {{height: number, period: number, thickness: number}} props in pixels */
export function Plait({ height, period, thickness }) {
  const id = useId();
  /** @type {(strand: number, middle: number, reach: number) => string} */
  const stretch = (strand, middle, reach) => {
    const count = Math.ceil(reach * 160);
    const points = Array.from({ length: count + 1 }, (_, at) => middle - reach + (2 * reach * at) / count);
    const y = (/** @type {number} */ turn) => height / 2 + (Math.sin(2 * Math.PI * turn) * (height - thickness)) / 2;
    return `M${points.map((turn) => `${((turn - strand / 4) * period).toFixed(2)} ${y(turn).toFixed(2)}`).join('L')}`;
  };
  /** @type {(strand: number, reach: number) => string} */
  const crossings = (strand, reach) => [0, 1, 2].flatMap((lap) => OVER.map((at) => stretch(strand, lap + at, reach))).join('');
  return html`
    <svg class="plait" height=${height} aria-hidden="true">
      <pattern id=${id} width=${period} height=${height} patternUnits="userSpaceOnUse" stroke-width=${thickness}>
        ${STRANDS.map((colour, strand) => html`<path class=${colour} d=${stretch(strand, 1, 1.1)} />`)}
        ${STRANDS.map((_, strand) => html`<path class="gap" stroke-width=${thickness * 1.7} d=${crossings(strand, 0.06)} />`)}
        ${STRANDS.map((colour, strand) => html`<path class=${colour} d=${crossings(strand, 0.07)} />`)}
      </pattern>
      <rect width="100%" height=${height} fill=${`url(#${id})`} />
    </svg>
  `;
}
