// What is stuck, why, and mending it.
import assert from 'node:assert/strict';
import { call, damage, depthOf, Member, OWN, withAmqp } from './broker.js';

/** @type {import('./visitor.js').Checks} */
export const mending = {
  async 'finds a stuck queue from the overview'(visitor) {
    await withAmqp(async (channel) => {
      await channel.assertExchange('orders', 'topic');
      await channel.assertQueue('invoices.dead');
      await channel.assertQueue('invoices', { deadLetterExchange: '', deadLetterRoutingKey: 'invoices.dead' });
      await channel.assertQueue('audit');
      await channel.bindQueue('invoices', 'orders', 'order.paid.*');
      await channel.bindQueue('audit', 'orders', '#');
      for (const order of [1, 2, 3]) {
        const body = `{"order":${order},"id":9007199254740993,"to":"Zoë \\u6771\\u4eac"}`;
        channel.publish('orders', 'order.paid.eu', Buffer.from(body), { headers: { region: 'eu' } });
        await channel.waitForConfirms();
        channel.reject((await channel.get('invoices')) || assert.fail('no message'), false);
      }
    });
    await visitor.open('/', '2 things need attention');
    const concern = visitor.page.getByRole('listitem').filter({ hasText: 'No consumers' });
    await visitor.sees(/3 messages wait/, concern);
    await concern.getByRole('link', { name: 'audit' }).click();
    await visitor.sees('Start its consumer.');
    await visitor.page.locator('canvas').first().waitFor();
    assert.match(visitor.page.url(), /#\/queues\/%2F\/audit$/);
  },

  async 'reads a dead letter without consuming it, and redrives'(visitor) {
    const { page } = visitor;
    await visitor.open('/', /attention/);
    await page.getByRole('link', { name: 'Read them' }).click();
    await page.getByLabel('Text in the body').fill('"order":2');
    await visitor.sees('1 found among 3');
    await page.getByRole('button', { name: /"order":2/ }).click();
    assert.equal(await page.locator('pre').innerText(), '{\n  "order": 2,\n  "id": 9007199254740993,\n  "to": "Zoë 東京"\n}');
    await visitor.sees('Rejected by a consumer of invoices');
    await visitor.sees('region');
    assert.equal(await depthOf('invoices.dead'), 3);

    await page.getByRole('checkbox').check();
    await visitor.button('Redrive 1 selected').click();
    await visitor.confirm('Redrive');
    await visitor.sees('Moved 1 message.');
    const back = await withAmqp((channel) => channel.get('invoices', { noAck: true }));
    assert.match(String(back && back.content), /"order":2/);

    await visitor.button('Redrive all').click();
    await visitor.confirm('Redrive');
    await visitor.sees('Moved 2 messages.');
    assert.deepEqual([await depthOf('invoices'), await depthOf('invoices.dead')], [2, 0]);
  },

  async 'finds an undeliverable message, and sends it on once it has a route'(visitor) {
    const { page } = visitor;
    const lossy = { 'x-dead-letter-exchange': '', 'x-dead-letter-routing-key': 'overflow', 'x-max-length': 0 };
    await call('PUT', '/api/queues/%2F/lossy', { arguments: lossy });
    await call('POST', `${OWN}/queues/%2F/lossy/publish`, { payload: 'pushed out' });
    await visitor.open('/', /attention/);
    const concern = page.getByRole('listitem').filter({ hasText: 'a dead letter had no route' });
    await concern.getByRole('link', { name: 'Read them' }).click();
    await page.getByRole('button', { name: /pushed out/ }).click();
    await visitor.sees(/Came from\s*lossy/);

    await call('PUT', '/api/queues/%2F/overflow', {});
    await visitor.button('Redrive all').click();
    await visitor.confirm('Redrive');
    await visitor.sees('Moved 1 message.');
    assert.equal(await depthOf('overflow'), 1);
    await visitor.open('/undeliverables', 'Undeliverable');
    await visitor.sees('Nothing is undeliverable');
    await call('DELETE', '/api/queues/%2F/lossy');
    await call('DELETE', '/api/queues/%2F/overflow');
  },

  async 'reads the delayed messages of an exchange, and purges them'(visitor) {
    const { page } = visitor;
    await withAmqp(async (channel) => {
      await channel.assertExchange('reminders', 'x-delayed-message', { arguments: { 'x-delayed-type': 'fanout' } });
      for (let number = 1; number <= 30; number++) {
        channel.publish('reminders', '', Buffer.from(`reminder ${number}.`), { headers: { 'x-delay': 86_400_000 } });
      }
      await channel.waitForConfirms();
    });
    await visitor.open('/exchanges/%2F/reminders', 'reminders');
    await page.getByRole('link', { name: 'Delayed' }).click();
    await visitor.sees('reminder 25.');
    await visitor.button('Next').click();
    await page.getByRole('button', { name: /reminder 30\./ }).click();
    await visitor.sees(/Due\s*\d{4}-/);

    await visitor.button('Purge delayed').click();
    await visitor.sees('30 delayed messages', visitor.dialog);
    await visitor.confirm('Purge');
    await visitor.sees('Purged 30 delayed messages');
    assert.deepEqual(await call('GET', `${OWN}/delayed/%2F`), []);
    await call('DELETE', '/api/exchanges/%2F/reminders');
  },

  async 'gives up a damaged message, after which its queue goes on'(visitor) {
    await withAmqp(async (channel) => {
      await channel.assertQueue('scratched');
      channel.sendToQueue('scratched', Buffer.from('a message that will be damaged'));
      await channel.waitForConfirms();
      await damage('will be damaged');
      // These push it out of memory.
      for (let number = 0; number < 24; number++) {
        channel.sendToQueue('scratched', Buffer.alloc(1 << 20));
      }
      await channel.waitForConfirms();
    });
    await assert.rejects(call('POST', '/api/queues/%2F/scratched/get', { count: 1, ackmode: 'ack_requeue_true', encoding: 'auto' }), /damaged/);
    await visitor.open('/', /./);
    const problem = visitor.page.getByRole('listitem').filter({ hasText: "queue 'scratched'" });
    await problem.getByRole('button', { name: 'Give up' }).click();
    await visitor.sees(/This drops 1 message from queue 'scratched'/, visitor.dialog);
    await visitor.confirm('Give up');
    await visitor.sees('Dropped 1 message');
    await problem.waitFor({ state: 'detached' });
    assert.equal(await depthOf('scratched'), 24);
    const next = await withAmqp((channel) => channel.get('scratched', { noAck: true }));
    assert.equal(next && next.content.length, 1 << 20);
    await call('DELETE', '/api/queues/%2F/scratched');
  },

  async 'replays a group, and warns when its members differ'(visitor) {
    await call('PUT', `${OWN}/topics/%2F/stock`, {});
    for (const payload of ['a', 'b', 'c', 'd']) {
      await call('POST', `${OWN}/topics/%2F/stock/publish`, { payload });
    }
    const [first, second] = [new Member('purchasing', 'stock'), new Member('purchasing', 'stock')];
    await first.join('sold');
    await first.commit(4);
    await visitor.open('/groups', 'Groups');
    await visitor.page.getByRole('link', { name: 'purchasing', exact: true }).first().click();
    await visitor.button('Replay').click();
    await visitor.sees('delivered again to its 1 consumer', visitor.dialog);
    await visitor.confirm('Replay', { From: 'time' });
    await visitor.sees('4 messages will be delivered again');
    assert.equal(await first.offset(), 0);

    await second.join('restocked');
    await visitor.sees('Give every member the same topics and filters');
    await visitor.sees('member@restocked', visitor.page.getByRole('region', { name: 'Members' }));
    [first, second].forEach((member) => member.socket.end());
  },

  async 'publishes, and asks before it purges'(visitor) {
    await visitor.open('/queues/%2F/audit?tab=messages', 'audit');
    await visitor.button('Publish').click();
    await visitor.confirm('Publish', { Body: 'привет', Headers: 'colour' });
    await visitor.sees('Write "colour" as name = value', visitor.dialog);
    await visitor.confirm('Publish', { Headers: 'colour = red' });
    await visitor.sees('привет', visitor.page.getByRole('list', { name: 'Messages' }));
    await visitor.sees('4 messages wait');

    await visitor.button('Purge').click();
    await visitor.sees('This deletes 4 messages', visitor.dialog);
    await visitor.page.keyboard.press('Enter');
    await visitor.dialog.waitFor({ state: 'detached' });
    assert.equal(await depthOf('audit'), 4, 'the focus starts on Cancel');
    await visitor.button('Purge').click();
    await visitor.confirm('Purge');
    await visitor.sees('There are no messages here now');
    assert.equal(await depthOf('audit'), 0);
  },

  async 'shows where a routing key would go'(visitor) {
    await visitor.open('/flow', 'Flow');
    await visitor.page.getByRole('combobox', { name: 'Try a message to' }).selectOption('orders');
    await visitor.page.getByLabel('Routing key').fill('order.paid.us');
    await visitor.sees('It would reach 2 places');
    await visitor.page.getByLabel('Routing key').fill('order.placed.us');
    await visitor.sees('It would reach 1 place:');
    assert.deepEqual(await visitor.page.locator('.node:not(.dim) b').allInnerTexts(), ['orders', 'audit']);
    assert.equal(await depthOf('audit'), 0);
  },

  async 'makes a link, and says why it has stalled'(visitor) {
    await call('PUT', '/api/queues/%2F/full', { arguments: { 'x-max-length': 1, 'x-overflow': 'reject-publish' } });
    await visitor.open('/links', 'Links');
    await visitor.button('New link').click();
    await visitor.confirm('Create', { 'From a': 'queue', "The source's name": 'invoices', 'To a': 'queue', "The destination's name": 'full' });
    await visitor.sees('queue:invoices → queue:full');
    await visitor.sees(/is full/, visitor.page.locator('.callout'));
    await visitor.open('/flow', 'Flow');
    await visitor.sees('link stalled');
  },

  async 'makes a link for jobs, after refusing a plain one'(visitor) {
    await visitor.open('/links', 'Links');
    await visitor.button('New link').click();
    await visitor.confirm('Create', { 'From a': 'exchange', "The source's name": 'amq.direct', 'To a': 'list', "The destination's name": 'bull:mail:wait' });
    await visitor.sees('--as bullmq:NAME', visitor.dialog);
    await visitor.confirm('Create', { 'Each message becomes': 'bullmq', "The job's name": 'welcome' });
    await visitor.sees(/The BullMQ job\s*welcome/);
    await visitor.open('/links', 'Links');
    await visitor.sees('bullmq:welcome');
  },
};
