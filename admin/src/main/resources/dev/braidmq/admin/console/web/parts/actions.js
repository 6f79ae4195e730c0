// What can be done to a queue, topic, channel, group or list. Whatever cannot be undone says what it affects, and asks.
import { api, own, send } from '../core/api.js';
import { count, moment, plural, printable } from '../core/format.js';
import { go, href } from '../core/location.js';
import { hasTag, may } from '../core/session.js';
import { addressOf, nameOf, routeOf } from '../core/things.js';
import { html } from '../core/ui.js';
import { ask } from './dialog.js';
import { attempt } from './toasts.js';

/** @import { Damage, Thing } from '../core/types.js' */
/** @import { Values } from './fields.js' */

/** @type {Record<string, string>} */
const LOSSES = {
  topic: 'Channels and groups that have not read them will never get them.',
  channel: "The topic keeps them for as long as its retention says, and other readers are not affected.",
  group: "The topic keeps them for as long as its retention says, and other readers are not affected.",
};

/** @param {Thing} thing */
export const described = (thing) =>
  `${thing.kind} “${printable(nameOf(thing))}”${thing.vhost === '/' ? '' : ` in vhost “${printable(thing.vhost)}”`}`;

/** @param {{thing: Thing, messages: number}} props */
export function PurgeButton({ thing, messages }) {
  const isSkip = thing.kind === 'channel' || thing.kind === 'group';
  const onClick = () =>
    ask({
      title: `Purge ${described(thing)}?`,
      about: html`This ${isSkip ? 'skips' : 'deletes'} <b>${plural(messages, 'message')}</b>, and any that arrive before
        you confirm. ${LOSSES[thing.kind] ?? 'It cannot be undone.'}`,
      verb: 'Purge',
      destroys: true,
      run: async () => `Purged ${plural((await send('POST', routeOf(thing, 'purge'))).purged, 'message')}`,
    });
  return may(thing.kind === 'topic' ? 'configure' : 'read', thing) && html`<button class="danger" disabled=${messages === 0} onClick=${onClick}>Purge</button>`;
}

/** A topic's delayed messages are for all its readers, so only its own page drops them. @param {{thing: Thing, messages: number}} props */
export function PurgeDelayedButton({ thing, messages }) {
  const what = thing.kind === 'channel' ? 'the messages that its consumers have deferred' : plural(messages, 'delayed message');
  const onClick = () =>
    ask({
      title: `Purge what waits for ${described(thing)}?`,
      about: html`This deletes <b>${what}</b>, whatever you have searched for, and any that are delayed before you confirm. It cannot be undone.`,
      verb: 'Purge',
      destroys: true,
      run: async () => {
        const { purged } = await send('POST', own('delayed', thing.vhost, 'purge'), { address: addressOf(thing) });
        return `Purged ${plural(purged, 'delayed message')}`;
      },
    });
  const isAllowed = thing.kind !== 'group' && may(thing.kind === 'topic' ? 'configure' : 'read', thing);
  return isAllowed && html`<button class="danger" disabled=${messages === 0} onClick=${onClick}>Purge delayed</button>`;
}

/** @param {{damage: Damage}} props */
export function GiveUpButton({ damage }) {
  const others = damage.other_owners > 0 && `, and from ${plural(damage.other_owners, 'other owner')}`;
  const what =
    damage.losses.length > 0
      ? html`<b>${printable(damage.losses.map((loss) => loss.what).join('; '))}</b>`
      : html`<b>${plural(damage.messages, 'message')}</b> from ${printable(damage.name)}${others}`;
  const onClick = () =>
    ask({
      title: 'Give up on what is damaged?',
      about: html`This drops ${what}. What waits behind goes on. It cannot be undone.`,
      verb: 'Give up',
      destroys: true,
      run: async () => `Dropped ${plural((await send('POST', own('damage', damage.id, 'give-up'))).dropped, 'message')}`,
    });
  return hasTag('administrator') && html`<button class="small danger" onClick=${onClick}>Give up</button>`;
}

/** @param {{thing: Thing, loses: string}} props */
export function DeleteButton({ thing, loses }) {
  const onClick = () =>
    ask({
      title: `Delete ${described(thing)}?`,
      about: `${loses} It cannot be undone.`,
      verb: 'Delete',
      destroys: true,
      run: async () => {
        await send('DELETE', thing.kind === 'exchange' ? api('exchanges', thing.vhost, thing.name) : routeOf(thing));
        go(href([`${thing.kind}s`]));
        return `Deleted ${described(thing)}`;
      },
    });
  return may('configure', thing) && html`<button class="danger" onClick=${onClick}>Delete</button>`;
}

/** @param {{thing: Thing, backlog: number}} props a group in one of its topics */
export function DeleteGroupButton({ thing, backlog }) {
  const onClick = () =>
    ask({
      title: `Delete ${described(thing)}?`,
      fields: [{ name: 'scope', label: 'Delete', options: [['topic', 'Its offsets in this topic'], ['all', 'The whole group']] }],
      preview: ({ scope }) => html`
        <p class="about">
          The topic no longer keeps its <b>${plural(backlog, 'unfinished message')}</b> for it.
          ${scope === 'all' && ' Its offsets in other topics, its retries and its dead letters go too.'} It cannot be undone.
        </p>
      `,
      verb: 'Delete',
      destroys: true,
      run: async ({ scope }) => {
        await send('DELETE', scope === 'all' ? own('consumer-groups', thing.vhost, thing.name) : routeOf(thing));
        go(href(['groups']));
        return `Deleted ${described(thing)}`;
      },
    });
  return may('configure', thing) && html`<button class="danger" onClick=${onClick}>Delete</button>`;
}

/** @param {{thing: Thing, paused: boolean}} props */
export function PauseButton({ thing, paused }) {
  const run = async () => {
    await send('POST', routeOf(thing, paused ? 'resume' : 'pause'));
    return `${paused ? 'Resumed' : 'Paused'} ${described(thing)}`;
  };
  const about = `Its consumers get nothing until it is resumed${thing.kind === 'group' ? ', from any topic' : ''}. Publishing goes on, and nothing is lost.`;
  const onClick = () => (paused ? attempt(run) : ask({ title: `Pause ${described(thing)}?`, about, verb: 'Pause', run }));
  return may('configure', thing) && html`<button onClick=${onClick}>${paused ? 'Resume' : 'Pause'}</button>`;
}

/** @param {{thing: Thing, consumers: number}} props */
export function ReplayButton({ thing, consumers }) {
  const onClick = () => {
    const now = Date.now();
    const sinceOf = (/** @type {Values} */ { back, time }) =>
      back === 'time' ? new Date(time).getTime() : back === 'all' ? 0 : now - Number(back) * 60_000;
    ask({
      title: `Replay ${described(thing)}`,
      fields: [
        {
          name: 'back',
          label: 'From',
          options: [['5', '5 minutes ago'], ['60', 'An hour ago'], ['1440', 'A day ago'], ['all', 'The oldest message kept'], ['time', 'A chosen time']],
        },
        { name: 'time', label: 'Time', type: 'datetime-local', required: true, value: moment(now - 60_000).replace(' ', 'T'), when: ({ back }) => back === 'time' },
      ],
      preview: (values) => html`
        <p class="about">
          Every message that is still kept${sinceOf(values) > 0 && html` and arrived since <b>${moment(sinceOf(values))}</b>`} is
          delivered again${consumers > 0 ? ` to its ${plural(consumers, 'consumer')}` : ', once it has a consumer'}, even if it was
          handled before. No other reader is affected.
        </p>
      `,
      verb: 'Replay',
      destroys: true,
      run: async (values) => {
        const { replayed } = await send('POST', own('replay', thing.vhost), { address: addressOf(thing), since: sinceOf(values) });
        return replayed > 0 ? `${plural(replayed, 'message')} will be delivered again` : 'Nothing that it has finished arrived since then';
      },
    });
  };
  return may('read', thing) && html`<button onClick=${onClick}>Replay</button>`;
}

/** @param {{thing: Thing, partitions: number, backlog: number}} props a group */
export function SpreadButton({ thing, partitions, backlog }) {
  const onClick = () =>
    ask({
      title: `Spread the backlog of ${described(thing)}`,
      about: html`A partition is read by one member at a time, and the topic has ${count(partitions)}. This widens it for good, and
        deals this group's <b>${plural(backlog, 'unfinished message')}</b> over the new partitions.`,
      fields: [
        { name: 'partitions', label: 'Partitions', type: 'number', required: true, value: String(Math.min(1024, 2 * partitions)) },
        { name: 'order', label: 'Keep in order', options: [['property', 'By a property'], ['sharding', "By RocketMQ's sharding key"], ['none', 'Nothing']] },
        {
          name: 'property',
          label: 'Property',
          required: true,
          hint: 'A user property or header, KEYS, TAGS or routing_key. Messages with the same value stay in order.',
          when: ({ order }) => order === 'property',
        },
      ],
      verb: 'Spread',
      run: async (values) => {
        const path = own('topics', thing.vhost, thing.within, 'spread');
        const order = values.order === 'property' ? { order_by: values.property } : { unordered: values.order === 'none' };
        return `Spread ${plural((await send('POST', path, { group: thing.name, partitions: values.partitions, ...order })).spread, 'message')}`;
      },
    });
  return may('configure', thing) && html`<button onClick=${onClick}>Spread</button>`;
}
