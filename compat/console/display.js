// How things are shown: as text, in any number, in any window, and when the broker is away.
import assert from 'node:assert/strict';
import { call, withAmqp } from './broker.js';

const MARKUP = '<img src=x onerror=alert(1)><i id="planted">&amp;/?#%';
const MANY = 10_000;

/** @type {import('./visitor.js').Checks} */
export const display = {
  async 'keeps markup as text in a name, a header and a body'(visitor) {
    const { page } = visitor;
    const showsAsText = async (/** @type {string} */ selector) => {
      await visitor.sees(MARKUP, page.locator(selector));
      assert.equal(await page.locator('#planted, img[src=x]').count(), 0, page.url());
    };
    await withAmqp(async (channel) => {
      await channel.assertQueue(MARKUP, { arguments: { 'x-order-by': 'routing-key' } });
      await channel.bindQueue(MARKUP, 'orders', MARKUP);
      const element = { type: 'i', props: { id: 'planted' }, constructor: null };
      channel.sendToQueue(MARKUP, Buffer.from(MARKUP), { headers: { [MARKUP]: MARKUP, element, 'x-death': [{ queue: MARKUP, reason: MARKUP, count: element }] } });
      channel.sendToQueue(MARKUP, Buffer.from([0xff, 0x00, 0x41]));
      await channel.waitForConfirms();
      await visitor.open('/connections', 'Connections');
      await page.getByRole('link', { name: MARKUP }).click();
      await showsAsText('.facts');
    }, MARKUP);
    await visitor.open('/', /attention/);
    await visitor.open('/flow', 'Flow');
    await showsAsText('.node');
    await visitor.open('/queues', 'Queues');
    await page.getByRole('link', { name: MARKUP }).click();
    await showsAsText('h1');
    await showsAsText('td code');
    await page.getByRole('link', { name: 'Messages' }).click();
    await page.locator('.line > button').first().click();
    for (const selector of ['pre', 'dt', 'dd', '.deaths']) {
      await showsAsText(selector);
    }
    await page.getByRole('button', { name: 'ff 00 41' }).click();
    await visitor.sees(/0000 +ff 00 41 +··A/);
    await visitor.button('Delete').click();
    await showsAsText('dialog');
    await visitor.confirm('Delete');
    await showsAsText('.toast');
  },

  async 'is driven by the keyboard, in the dark and in a narrow window'(visitor) {
    const { page } = visitor;
    await page.setViewportSize({ width: 380, height: 800 });
    await page.emulateMedia({ colorScheme: 'dark' });
    await page.locator('html[data-theme=dark]').waitFor();
    await page.keyboard.press('Control+k');
    await page.getByRole('combobox', { name: 'Go to' }).waitFor();
    await page.keyboard.type('es.dead');
    await page.getByRole('option', { name: 'invoices.dead' }).waitFor();
    await page.keyboard.press('Enter');
    await page.getByRole('heading', { name: 'invoices.dead' }).waitFor();
    const pages = { '': /attention/, flow: 'Flow', topics: 'Topics', 'topics/%2F/stock': 'stock', lists: 'Lists', 'exchanges/%2F/orders': 'orders', connect: 'Connect' };
    for (const [address, heading] of Object.entries(pages)) {
      await visitor.open(`/${address}`, heading);
      await page.locator('.loading').first().waitFor({ state: 'detached' });
      assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), `#/${address} is wider than the window`);
    }
    await page.setViewportSize({ width: 1360, height: 900 });
  },

  async 'says when the broker is unreachable, and recovers'(visitor) {
    await visitor.open('/queues/%2F/audit', 'audit');
    await visitor.page.context().setOffline(true);
    await visitor.button('Pause').click();
    await visitor.confirm('Pause');
    await visitor.sees('may or may not have been done', visitor.dialog);
    await visitor.sees('The broker is not answering.');
    await visitor.page.context().setOffline(false);
    await visitor.page.keyboard.press('Escape');
    await visitor.page.locator('.outage').waitFor({ state: 'detached' });
  },

  async 'pages, sorts and searches 10,000 queues, and draws a readable map of them'(visitor) {
    const { page } = visitor;
    const names = Array.from({ length: MANY }, (_, at) => `tenant-${String(at).padStart(5, '0')}`);
    await call('PUT', '/api/vhosts/many');
    await call('POST', '/api/definitions/many', {
      queues: names.map((name) => ({ name })),
      bindings: names.map((name) => ({ source: 'amq.direct', destination: name, destination_type: 'queue', routing_key: name })),
    });
    await call('POST', '/api/exchanges/many/amq.direct/publish', { routing_key: 'tenant-04242', payload: 'a', properties: {} });
    await visitor.open('/queues', 'Queues');
    await page.getByLabel('Vhost shown').selectOption('many');
    const firstIs = (/** @type {string} */ name) => visitor.sees(name, page.locator('tbody tr').first());
    await firstIs('tenant-04242');
    await visitor.sees('1–50 of 10,000');
    await visitor.button('Queue').click();
    await firstIs('tenant-00000');
    await visitor.button('Next').click();
    await firstIs('tenant-00050');
    await page.keyboard.press('/');
    await page.keyboard.type('0999');
    await visitor.sees('11 of 10,000 queues');
    await page.reload();
    await firstIs('tenant-00999');

    await visitor.open('/flow', 'Flow');
    await visitor.sees('9,961 more');
    assert.equal(await page.locator('.node').count(), 40);
    await page.getByLabel('Routing key').fill('tenant-07777');
    await visitor.sees('tenant-07777', page.locator('.node:not(.dim)'));
  },

  async 'logs out for good'(visitor) {
    await visitor.button('Log out').click();
    await visitor.button('Log in').waitFor();
    await visitor.page.reload();
    await visitor.button('Log in').waitFor();
  },
};
