// Administration. A user sees the parts that their tags allow.
import { href } from '../core/location.js';
import { hasTag } from '../core/session.js';
import { html } from '../core/ui.js';
import { Heading, Tabs } from '../parts/bits.js';
import { Definitions } from './definitions.js';
import { grantPermission, Permissions } from './permissions.js';
import { editPolicy, OPERATOR, OperatorPolicies, Policies, REGULAR } from './policies.js';
import { editTopicPermission, TopicPermissions } from './topic-permissions.js';
import { editUser, Users } from './users.js';
import { addVhost, Vhosts } from './vhosts.js';

const PARTS = [
  { title: 'Users', View: Users, needs: 'administrator', add: 'New user', onAdd: editUser, about: 'One user logs in on every protocol. Tags say what they may do here.' },
  { title: 'Permissions', View: Permissions, needs: 'administrator', add: 'Grant', onAdd: grantPermission, about: 'Which names a user may configure, write to and read from in a vhost.' },
  { title: 'Topic permissions', View: TopicPermissions, needs: 'administrator', add: 'New topic permission', onAdd: editTopicPermission, about: 'Which routing keys a user may use on a topic exchange.' },
  { title: 'Vhosts', View: Vhosts, add: 'New vhost', onAdd: addVhost, about: 'Each vhost has its own queues, topics, lists and permissions.' },
  { title: 'Policies', View: Policies, addNeeds: 'policymaker', add: 'New policy', onAdd: () => editPolicy(REGULAR), about: 'A policy gives settings to everything whose name matches. Of several, the highest priority wins.' },
  { title: 'Operator policies', View: OperatorPolicies, add: 'New operator policy', onAdd: () => editPolicy(OPERATOR), about: 'An operator policy caps what arguments and policies ask for. Only an administrator can change one.' },
  { title: 'Definitions', View: Definitions, needs: 'administrator', about: "Everything but the messages, in RabbitMQ's definitions.json." },
];

/** @param {string} title */
const slug = (title) => title.toLowerCase().replace(' ', '-');

/** @param {{parts: string[]}} props */
export function AdminPage({ parts: [, wanted] }) {
  const allowed = PARTS.filter(({ needs }) => !needs || hasTag(needs));
  const open = allowed.find(({ title }) => slug(title) === wanted) ?? allowed[0];
  const tabs = allowed.map((part) => [part.title, href(['admin', slug(part.title)]), part === open]);
  return html`
    <${Heading} title=${open.title} about=${open.about}>
      ${open.onAdd && hasTag(open.addNeeds ?? 'administrator') && html`<button onClick=${() => open.onAdd()}>${open.add}</button>`}
    <//>
    <div class="tabbar"><${Tabs} label="Administration" tabs=${tabs} /></div>
    <${open.View} />
  `;
}
