// NSQ's channels and RocketMQ's consumer groups.
import { own } from '../core/api.js';
import { count, plural } from '../core/format.js';
import { useGet } from '../core/poll.js';
import { useScope } from '../core/session.js';
import { routeOf, thingOf } from '../core/things.js';
import { html } from '../core/ui.js';
import { DeleteButton, DeleteGroupButton, PauseButton, PurgeButton, ReplayButton, SpreadButton } from '../parts/actions.js';
import { Bar, Card, Chip, Empty, Facts, factsOf, figure, Figures, Heading, Pending, Protocol, ThingLink } from '../parts/bits.js';
import { useConcern } from '../parts/concerns.js';
import { Consumers } from '../parts/consumers.js';
import { BACKLOG_COLUMNS, BacklogCharts, backlogFigures, Detail } from '../parts/detail.js';
import { Keys } from '../parts/keys.js';
import { MainTable, ShortTable, useVhostColumn } from '../parts/table.js';

/** @import { Group, Progress, Thing } from '../core/types.js' */
/** @import { Column } from '../parts/table.js' */

/** @type {Column<Group>} */
export const GROUP_COLUMN = {
  label: 'Name',
  sort: 'name',
  style: 'main',
  cell: (row) => html`
    <${ThingLink} thing=${thingOf(row.kind, row)} />
    ${row.mode === 'pop' && html`<${Chip} tone="calm">POP<//>`}
    ${row.paused && html`<${Chip} tone="calm">paused<//>`}${row.warning && html`<${Chip} tone="bad">members differ<//>`}
    ${row.abandoned && html`<${Chip} tone="warn">abandoned<//>`}
  `,
};

/** @type {Column<Group>} */
export const KIND_COLUMN = {
  label: 'Protocol',
  sort: 'kind',
  style: 'minor',
  cell: (row) => html`<${Protocol} name=${row.kind === 'channel' ? 'nsq' : 'rocketmq'} />`,
};

/** @type {Column<Progress>[]} */
const PROGRESS = [
  { label: 'Partition', cell: (row) => row.partition },
  { label: 'Share', style: 'main', cell: (row, rows) => html`<${Bar} value=${row.lag} of=${Math.max(...rows.map((one) => one.lag))} />` },
  { label: 'Lag', style: 'number', cell: (row) => figure(row.lag) },
  { label: 'At offset', style: 'number', cell: (row) => count(row.offset) },
  { label: 'Of', style: 'number minor', cell: (row) => count(row.end_offset) },
];

/** @param {Group} group */
const topicOf = (group) => html`<${ThingLink} plain thing=${thingOf('topic', { vhost: group.vhost, name: group.topic })} />`;

export function GroupsPage() {
  const columns = [GROUP_COLUMN, { label: 'Topic', sort: 'topic', style: 'main minor', cell: topicOf }, ...useVhostColumn(), KIND_COLUMN, ...BACKLOG_COLUMNS];
  const empty = html`<${Empty} title="No channels or groups yet">An NSQ or RocketMQ consumer makes one by subscribing to a topic.<//>`;
  return html`
    <${Heading} title="Groups" about="NSQ's channels and RocketMQ's consumer groups. Each gets all of its topic, and shares that among its consumers." />
    <${MainTable} path=${own('groups', ...useScope())} columns=${columns} sort="-backlog" noun="group" empty=${empty} />
  `;
}

/** @param {{thing: Thing}} props */
export function GroupPage({ thing }) {
  /** @type {import('../core/poll.js').Polled<Group>} */
  const { data: group, error } = useGet(routeOf(thing));
  const concern = useConcern(thing);
  if (!group) {
    return html`<${Pending} error=${error} />`;
  }
  const isChannel = thing.kind === 'channel';
  const buttons = html`
    <${ReplayButton} thing=${thing} consumers=${group.consumers} />
    ${group.mode === 'pull' && html`<${SpreadButton} thing=${thing} partitions=${group.partition_details.length} backlog=${group.backlog} />`}
    <${PauseButton} thing=${thing} paused=${group.paused} />
    <${PurgeButton} thing=${thing} messages=${group.backlog} />
    ${!isChannel && html`<${DeleteGroupButton} thing=${thing} backlog=${group.backlog} />`}
    ${isChannel && html`
      <${DeleteButton} thing=${thing} loses=${`This drops its ${plural(group.backlog, 'unfinished message')}, and disconnects ${plural(group.consumers, 'consumer')}.`} />
    `}
  `;
  const about = html`${isChannel ? 'An NSQ channel' : 'A RocketMQ consumer group'} of the topic ${topicOf(group)}${group.mode === 'pop' && ', read by POP'}${group.paused && ', now paused'}.`;
  const figures = [...backlogFigures(group), group.lost > 0 && ['Lost', count(group.lost), "to the topic's limit"]];
  return html`
    <${Detail} thing=${thing} about=${about} concern=${concern} buttons=${buttons} figures=${html`<${Figures} items=${figures} />`}
      messages=${group.backlog} delayed=${group.delayed}>
      <${BacklogCharts} thing=${thing} />
      <${Keys} thing=${thing} rules=${group.rules} />
      <div class="columns">
        <${Card} title="Lag by partition"><${ShortTable} columns=${PROGRESS} rows=${group.partition_details} size=${16} /><//>
        <div class="stack">
          <${Consumers} thing=${thing} title=${isChannel ? 'Consumers' : 'Members'} />
          ${Object.keys(group.rules).length > 0 && html`<${Card} title="Settings"><${Facts} items=${factsOf(group.rules)} /><//>`}
        </div>
      </div>
    <//>
  `;
}
