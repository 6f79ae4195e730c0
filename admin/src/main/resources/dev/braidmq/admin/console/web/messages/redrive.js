import { own, send } from '../core/api.js';
import { count, plural } from '../core/format.js';
import { may } from '../core/session.js';
import { addressOf } from '../core/things.js';
import { html } from '../core/ui.js';
import { described } from '../parts/actions.js';
import { ask } from '../parts/dialog.js';
import { reasonOf } from '../parts/toasts.js';

/** @import { Selection, Thing } from '../core/types.js' */

/** @type {Record<string, string>} */
const WAYS = {
  queue: 'back to the queue where each last died, for a fresh start without the history of deaths.',
  topic: 'back to the group that gave up on them, for a fresh start without the history of deaths.',
  undeliverable: 'on to where each was going. Those that still cannot get there stay.',
};

/** @param {Thing} thing */
export const canRedrive = (thing) => (['queue', 'undeliverable'].includes(thing.kind) || (thing.kind === 'topic' && thing.name.startsWith('%DLQ%'))) && may('read', thing);

/** @param {{thing: Thing, which: string, selection?: Selection, label: string, style?: string}} props */
export function RedriveButton({ thing, which, selection = {}, label, style }) {
  const onClick = () =>
    ask({
      title: `Redrive from ${described(thing)}?`,
      about: html`This moves <b>${which}</b> ${WAYS[thing.kind]}${thing.name === 'unresolved_transaction' && thing.kind === 'undeliverable' && ' That commits them.'}`,
      fields: thing.kind === 'topic' ? [] : [{ name: 'to', label: 'Send them to this queue instead', hint: 'Leave it empty to send each one its own way.' }],
      verb: 'Redrive',
      run: ({ to }) => redrive(thing, selection, to || undefined),
    });
  return canRedrive(thing) && html`<button class=${style} onClick=${onClick}>${label}</button>`;
}

/**
 * The broker moves a bounded number for each request. Any that stay make it a failure, so that the reasons are read.
 * @param {Thing} thing
 * @param {Selection} selection
 * @param {string} [to]
 */
async function redrive(thing, selection, to) {
  /** @type {Map<string, number>} */
  const skipped = new Map();
  let moved = 0;
  let page = { next: undefined, at_end: false, moved: 0, skipped: {} };
  while (!page.at_end) {
    const body = { ...selection, address: addressOf(thing), to, position: page.next };
    page = await send('POST', own('redrive', thing.vhost), body).catch((error) => {
      throw moved > 0 ? new Error(`after moving ${plural(moved, 'message')}: ${reasonOf(error)}`) : error;
    });
    moved += page.moved;
    Object.entries(page.skipped).forEach(([reason, some]) => skipped.set(reason, (skipped.get(reason) ?? 0) + some));
  }
  const outcome = `Moved ${plural(moved, 'message')}`;
  if (skipped.size > 0) {
    throw new Error([outcome, ...[...skipped].map(([reason, some]) => `${count(some)} stayed: ${reason}`)].join('. '));
  }
  return outcome;
}
