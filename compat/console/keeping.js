// Everyday work on queues, topics, lists and connections.
import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { call, OWN, withAmqp } from './broker.js';

/** @type {import('./visitor.js').Checks} */
export const keeping = {
  async 'makes, binds, pauses and unbinds a queue'(visitor) {
    await visitor.open('/queues', 'Queues');
    await visitor.button('New queue').click();
    await visitor.confirm('Create', { Name: 'refunds', 'Milliseconds in which a message id is a repeat': '500', Arguments: 'x-max-length = 100' });
    await visitor.button('Add a binding').click();
    await visitor.confirm('Bind', { 'From the exchange': 'orders', 'Binding key': 'refund.#' });
    await visitor.button('Unbind').click();
    await visitor.sees('“refund.#”', visitor.dialog);
    await visitor.confirm('Unbind');
    await visitor.sees('Unbound');
    assert.equal((await call('GET', '/api/queues/%2F/refunds/bindings')).length, 1);
    await visitor.button('Pause').click();
    await visitor.confirm('Pause');
    await visitor.button('Resume').click();
    await visitor.sees('Resumed');
    const { paused, arguments: given } = await call('GET', `${OWN}/queues/%2F/refunds`);
    assert.deepEqual([paused, given], [false, { 'x-dedup-window': 500, 'x-max-length': 100 }]);
  },

  async 'deletes no stream that took the name of the queue that it was asked about'(visitor) {
    await call('PUT', '/api/queues/%2F/twin', {});
    await visitor.open('/queues/%2F/twin', 'twin');
    await visitor.button('Delete').click();
    await call('DELETE', '/api/queues/%2F/twin');
    await call('PUT', '/api/queues/%2F/twin', { type: 'stream' });
    await visitor.confirm('Delete');
    await visitor.sees(/but a topic has that name/, visitor.dialog.getByRole('alert'));
    await visitor.page.keyboard.press('Escape');
    await call('DELETE', `${OWN}/topics/%2F/twin`);
  },

  async 'pages through messages, and saves all of a large one'(visitor) {
    const large = Buffer.from('large '.repeat(50_000));
    await withAmqp(async (channel) => {
      for (let at = 0; at < 60; at++) {
        channel.sendToQueue('refunds', at === 59 ? large : Buffer.from(`refund ${at}.`));
      }
      await channel.waitForConfirms();
    });
    await visitor.open('/queues', 'Queues');
    await visitor.open('/queues/%2F/refunds?tab=messages', 'refunds');
    const firstIs = (/** @type {string} */ text) => visitor.sees(text, visitor.page.locator('.messages > li').first());
    await visitor.button('Next').click();
    await firstIs('refund 25.');
    await visitor.button('Last').click();
    await firstIs('refund 35.');
    await visitor.page.getByRole('button', { name: /large large/ }).click();
    await visitor.sees('The first 64 KiB of 293 KiB');
    const [download] = await Promise.all([visitor.page.waitForEvent('download'), visitor.button('Save').click()]);
    assert.ok(large.equals(await readFile(await download.path())));
  },

  async 'fills an empty list, adds a channel, and spreads and deletes a group'(visitor) {
    await visitor.open('/lists/%2F/3/jobs?tab=messages', 'jobs');
    await visitor.button('Publish').click();
    await visitor.confirm('Publish', { Body: 'first job' });
    await visitor.sees('first job', visitor.page.getByRole('list', { name: 'Messages' }));
    assert.equal((await call('GET', `${OWN}/lists/%2F/jobs?db=3`)).length, 1);

    await visitor.open('/topics/%2F/stock', 'stock');
    await visitor.button('Add a channel').click();
    await visitor.confirm('Add', { Name: 'search' });
    await visitor.page.getByRole('link', { name: 'search' }).waitFor();
    await visitor.page.getByRole('link', { name: 'purchasing' }).click();
    await visitor.button('Spread').click();
    await visitor.confirm('Spread', { Partitions: '8', 'Keep in order': 'none' });
    await visitor.sees('Spread 4 messages');
    assert.equal((await call('GET', `${OWN}/topics/%2F/stock`)).partitions, 8);
    await visitor.button('Delete').click();
    await visitor.confirm('Delete');
    await visitor.sees('Deleted group');
    assert.equal((await call('GET', `${OWN}/topics/%2F/stock`)).groups, 1);
  },

  async "finds a queue's consumer, and closes its connection"(visitor) {
    const consuming = withAmqp(async (channel) => {
      await channel.prefetch(7);
      await channel.consume('refunds', () => {});
      await visitor.open('/queues/%2F/refunds', 'refunds');
      await visitor.page.getByRole('link', { name: 'slowpoke' }).click();
      await visitor.button('Close').click();
      await visitor.sees('It holds 7 messages', visitor.dialog);
      await visitor.confirm('Close it');
      await visitor.sees('Closed the connection');
    }, 'slowpoke');
    await assert.rejects(consuming, { name: 'IllegalOperationError' });
    assert.equal((await call('GET', `${OWN}/queues/%2F/refunds`)).ready, 60);
  },
};
