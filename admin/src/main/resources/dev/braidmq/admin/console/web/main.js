// Starts the console: the login form, or the page that the address names.
import { AdminPage } from './admin/admin.js';
import { place } from './core/location.js';
import { loadSession, session } from './core/session.js';
import { useStore } from './core/store.js';
import { html, render } from './core/ui.js';
import { FlowPage } from './flow/page.js';
import { ConnectPage } from './pages/connect.js';
import { ConnectionPage, ConnectionsPage } from './pages/connections.js';
import { ExchangePage, ExchangesPage } from './pages/exchanges.js';
import { GroupPage, GroupsPage } from './pages/groups.js';
import { LinkPage, LinksPage } from './pages/links.js';
import { ListPage, ListsPage } from './pages/lists.js';
import { LoginPage } from './pages/login.js';
import { OverviewPage } from './pages/overview.js';
import { QueuePage, QueuesPage } from './pages/queues.js';
import { TopicPage, TopicsPage } from './pages/topics.js';
import { UndeliverablePage, UndeliverablesPage } from './pages/undeliverables.js';
import { Empty } from './parts/bits.js';
import { Frame, Outage } from './parts/frame.js';
import { thingAt } from './core/things.js';

/** By the first part of the address: the page of all, and the page of one. @type {Map<string, Function[]>} */
const PAGES = new Map([
  ['', [OverviewPage]],
  ['flow', [FlowPage]],
  ['queues', [QueuesPage, QueuePage]],
  ['topics', [TopicsPage, TopicPage]],
  ['groups', [GroupsPage, GroupPage]],
  ['channels', [GroupsPage, GroupPage]],
  ['lists', [ListsPage, ListPage]],
  ['exchanges', [ExchangesPage, ExchangePage]],
  ['links', [LinksPage, LinkPage]],
  ['undeliverables', [UndeliverablesPage, UndeliverablePage]],
  ['connections', [ConnectionsPage, ConnectionPage]],
  ['connect', [ConnectPage]],
  ['admin', [AdminPage, AdminPage]],
]);

function NoPage() {
  return html`<${Empty} title="There is no such page"><a href="#/">Go to the overview</a><//>`;
}

function App() {
  const user = useStore(session);
  const { parts } = useStore(place);
  if (user === undefined) {
    return html`<${Outage} />`;
  } else if (user === null) {
    return html`<${Outage} /><${LoginPage} />`;
  }
  const Page = PAGES.get(parts[0] ?? '')?.[parts.length > 1 ? 1 : 0] ?? NoPage;
  return html`<${Frame} user=${user}><${Page} key=${JSON.stringify(parts)} parts=${parts} thing=${thingAt(parts)} /><//>`;
}

render(html`<${App} />`, /** @type {HTMLElement} */ (document.getElementById('app')));
loadSession();
