// What needs attention, in words: what is wrong, why, and the way out.
import { own } from '../core/api.js';
import { count, duration, plural, printable, rate, sentence } from '../core/format.js';
import { useGet } from '../core/poll.js';
import { idOf } from '../core/things.js';
import { html } from '../core/ui.js';

/** @import { Concern, Reading, Thing } from '../core/types.js' */

/**
 * @typedef {object} Reason
 * @property {string} label
 * @property {string} tone
 * @property {(concern: Concern) => string} why
 * @property {(concern: Concern) => string} remedy
 */

/** @param {Concern} concern */
const waiting = ({ backlog }) => plural(backlog, 'message waits', 'messages wait');

/** @param {Concern} concern */
const oldest = ({ backlog, oldest_age_ms: age }) => (age >= 1000 ? `${backlog > 1 ? ', the oldest' : ''} for ${duration(age)}` : '');

/** @param {Concern} concern */
function draining({ drain_ms: drain, growth_rate: growth }) {
  if (drain === null) {
    return '';
  }
  const time = drain < 1000 ? 'a moment' : `about ${duration(drain)}`;
  return growth < 0 ? ` It will drain in ${time}.` : ` If publishing stopped, it would drain in ${time}.`;
}

/** @param {Concern} concern */
const moreConsumers = ({ kind }) =>
  kind === 'group'
    ? 'Add members. If they pull, and there is one for each partition already, spread the backlog over more partitions.'
    : `Add consumers or make them faster${kind === 'list' ? '' : ', or hold publishers back with a max-publish-rate policy'}.`;

/** @type {Record<string, Reason>} */
export const REASONS = {
  warning: {
    label: 'Mismatch',
    tone: 'bad',
    why: ({ warning }) => sentence(warning ?? ''),
    remedy: ({ kind }) =>
      kind === 'link'
        ? 'Nothing is lost. It goes on by itself once the cause is gone.'
        : 'Give every member the same topics and filters, or put those that differ in a group of their own.',
  },
  stuck: {
    label: 'Stuck',
    tone: 'bad',
    why: (it) => `${waiting(it)}${oldest(it)}. Its ${plural(it.consumers, 'consumer has', 'consumers have')} finished none for a minute.`,
    remedy: () => 'Look at the consumer that holds messages. Closing its connection hands them to the others.',
  },
  growing: {
    label: 'Growing',
    tone: 'bad',
    why: (it) => `${waiting(it)}, and that grows by ${rate(it.growth_rate)}.${draining(it)}`,
    remedy: moreConsumers,
  },
  abandoned: {
    label: 'Abandoned',
    tone: 'warn',
    why: (it) => `It has had no consumer for ${duration(it.abandoned_ms)}, and its topic keeps ${plural(it.backlog, 'message')} for it.`,
    remedy: () => 'Start its consumer. If it will not come back, delete it to free the space, or give the topic a max-age policy.',
  },
  no_consumers: {
    label: 'No consumers',
    tone: 'warn',
    why: (it) => `${waiting(it)}${oldest(it)}, and nothing reads ${it.backlog === 1 ? 'it' : 'them'}.`,
    remedy: () => 'Start its consumer. If it has none any more, delete it, so that it holds no disk space.',
  },
  undeliverable: {
    label: 'Undeliverable',
    tone: 'bad',
    why: (it) => `${plural(it.backlog, 'message is', 'messages are')} kept for a while, since ${it.warning}.`,
    remedy: () => 'Read one to see where it was going. Mend the cause, then redrive them.',
  },
  dead_letters_wait: {
    label: 'Dead letters wait',
    tone: 'warn',
    why: (it) => `${plural(it.backlog, 'dead letter waits', 'dead letters wait')} here, since ${printable(it.warning ?? '')}.`,
    remedy: () => 'Nothing is lost. They go on by themselves once their target has a route and room.',
  },
  dead_letters: {
    label: 'Dead letters',
    tone: 'warn',
    why: (it) => `${count(it.backlog)} ${it.backlog === 1 ? 'message was' : 'messages were'} given up on elsewhere and ended here.`,
    remedy: () => 'Read one to see where and why it died. Mend the cause, then redrive them.',
  },
  paused: {
    label: 'Paused',
    tone: 'calm',
    why: (it) => `${waiting(it)}${oldest(it)}, until it is resumed.`,
    remedy: () => 'Resume it when its consumers are ready.',
  },
  behind: {
    label: 'Behind',
    tone: 'calm',
    why: (it) => `${waiting(it)}${oldest(it)}.${draining(it)}`,
    remedy: moreConsumers,
  },
};

/** @param {Reading & {reason: string}} concern */
export const labelOf = ({ kind, reason }) => (kind === 'link' && reason === 'warning' ? 'Stalled' : REASONS[reason].label);

/**
 * @param {Thing} thing
 * @returns {Concern | undefined}
 */
export const useConcern = (thing) => useGet(own('attention', thing.vhost), { id: idOf(thing) }).data?.items[0];

/** @param {{concern: Concern}} props */
export function Diagnosis({ concern }) {
  const { tone, why, remedy } = REASONS[concern.reason];
  return html`<div class=${`callout ${tone}`}><b>${labelOf(concern)}</b><p>${why(concern)}<span>${remedy(concern)}</span></p></div>`;
}
