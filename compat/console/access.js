// Logging in, administration, and who may do what.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { call, depthOf, ORIGIN, OWN } from './broker.js';
import { Visitor } from './visitor.js';

/** @import { AddressInfo } from 'node:net' */

/** @type {import('./visitor.js').Checks} */
export const arriving = {
  async 'logs in, and an empty broker says how to connect'(visitor) {
    await visitor.logIn('guest', 'wrong');
    await visitor.sees('The user name or the password is wrong.');
    await visitor.logIn('guest', 'guest');
    await visitor.sees('Ready for its first message');
    for (const protocol of ['AMQP', 'AMQP 1.0', 'Redis', 'NSQ', 'RocketMQ']) {
      const port = process.env[`${protocol.replace(' 1.0', '').toUpperCase()}_PORT`];
      await visitor.sees(`127.0.0.1:${port}`, visitor.page.getByRole('region', { name: protocol, exact: true }));
    }
    assert.equal(await visitor.page.evaluate(() => document.cookie), '');
  },
};

/** @type {import('./visitor.js').Checks} */
export const access = {
  async 'makes a vhost, a user, a grant and a policy'(visitor) {
    await visitor.open('/admin/vhosts', 'Vhosts');
    await visitor.button('New vhost').click();
    await visitor.confirm('Create', { Name: 'shop' });
    await visitor.page.getByRole('cell', { name: 'shop', exact: true }).waitFor();
    await visitor.open('/admin/users', 'Users');
    await visitor.button('New user').click();
    await visitor.confirm('Create', { Name: 'guest', Password: 'secret', 'Use of the console and the HTTP API': 'management' });
    await visitor.sees('There is already a user of that name', visitor.dialog);
    await visitor.confirm('Create', { Name: 'reader' });
    await visitor.page.getByRole('cell', { name: 'reader', exact: true }).waitFor();
    await visitor.open('/admin/permissions', 'Permissions');
    await visitor.button('Grant').click();
    await visitor.confirm('Grant', { User: 'reader', Vhost: 'shop', Configure: '', Write: '', Read: '^open' });
    await visitor.sees('^open');
    await visitor.open('/admin/policies', 'Policies');
    await visitor.button('New policy').click();
    await visitor.confirm('Create', { Name: 'keep', 'For names that match': '^audit$', Settings: 'max-length = many' });
    await visitor.sees(/max-length/, visitor.dialog.getByRole('alert'));
    await visitor.confirm('Create', { Settings: 'retention = 1h' });
    await visitor.sees('retention = 1h', visitor.page.getByRole('table'));
    assert.equal((await call('GET', `${OWN}/queues/%2F/audit`)).policy, 'keep');
  },

  async 'sets limits, a topic permission and an operator policy'(visitor) {
    await visitor.open('/admin/vhosts', 'Vhosts');
    await visitor.button('Edit the vhost “shop”').click();
    await visitor.confirm('Save', { 'Most queues': '50' });
    await visitor.sees('50 queues', visitor.page.getByRole('table'));
    await visitor.open('/admin/users', 'Users');
    await visitor.button('Edit the user “reader”').click();
    await visitor.confirm('Save', { 'Most channels': '20' });
    await visitor.sees('20 channels', visitor.page.getByRole('table'));
    await visitor.open('/admin/topic-permissions', 'Topic permissions');
    await visitor.button('New topic permission').click();
    await visitor.confirm('Create', { User: 'reader', Vhost: 'shop', 'Topic exchange': 'amq.topic', Write: '^{username}' });
    await visitor.sees('^{username}', visitor.page.getByRole('table'));
    await visitor.open('/admin/operator-policies', 'Operator policies');
    await visitor.button('New operator policy').click();
    await visitor.confirm('Create', { Vhost: 'shop', Name: 'cap', 'For names that match': '^capped', Settings: 'max-length = 9' });
    await visitor.sees('max-length = 9', visitor.page.getByRole('table'));
  },

  async 'imports definitions after a preview, and exports them'(visitor) {
    await visitor.open('/admin/definitions', 'Definitions');
    const queues = ['open', 'closed'].map((name) => ({ vhost: 'shop', name, durable: true }));
    await visitor.page.locator('input[type=file]').setInputFiles({ name: 'shop.json', mimeType: 'application/json', buffer: Buffer.from(JSON.stringify({ queues })) });
    await visitor.sees('It adds or replaces 2 things', visitor.dialog);
    assert.deepEqual(await call('GET', `${OWN}/queues/shop`), []);
    await visitor.confirm('Import');
    await visitor.sees('Imported 2 things');
    const [download] = await Promise.all([visitor.page.waitForEvent('download'), visitor.button('Save definitions.json').click()]);
    assert.match(await readFile(await download.path(), 'utf8'), /"name":"closed"/);
  },

  async 'shows a user with few rights only what they may see, until their password changes'({ page }) {
    const context = await (page.context().browser() ?? assert.fail()).newContext();
    const reader = await Visitor.arrive(context);
    await reader.logIn('reader', 'secret');
    await reader.sees('All is well');
    await reader.open('/queues', 'Queues');
    await reader.sees('2 queues');
    assert.deepEqual(await reader.page.locator('tbody a').allInnerTexts(), ['closed', 'open']);
    await reader.open('/queues/shop/open', 'open');
    assert.deepEqual(await reader.page.locator('.heading button').allInnerTexts(), ['Purge']);
    await reader.open('/queues/shop/closed', 'closed');
    assert.equal(await reader.page.getByRole('link', { name: 'Messages' }).count(), 0);
    await reader.open('/admin/users', 'Vhosts');
    await reader.page.goto(`${ORIGIN}/#/queues/%2F/audit`);
    await reader.sees('Not allowed');

    await call('PUT', '/api/users/reader', { password: 'another', tags: 'management' });
    await reader.sees('Your session has ended');
    await context.close();
    assert.deepEqual(reader.faults, []);
  },

  async 'lets no other site act, with the cookie or with remembered credentials'({ page }) {
    await call('POST', `${OWN}/queues/%2F/audit/publish`, { payload: 'keep me' });
    const purge = `${ORIGIN}${OWN}/queues/%2F/audit/purge`;
    // Another port of the same host is the hardest case: the browser counts it as the same site.
    const site = createServer((_, response) => response.setHeader('content-type', 'text/html').end(`<form method="post" action="${purge}"><button>`));
    await once(site.listen(0, '127.0.0.1'), 'listening');
    const other = await page.context().newPage();
    try {
      await other.goto(`${ORIGIN.replace('//', '//guest:guest@')}/api/whoami`);
      await other.goto(`http://127.0.0.1:${/** @type {AddressInfo} */ (site.address()).port}`);
      const withHeader = (/** @type {string} */ url) => fetch(url, { method: 'POST', credentials: 'include', headers: { 'x-braid-console': '1' } }).then(() => 'sent', () => 'stopped');
      assert.equal(await other.evaluate(withHeader, purge), 'stopped');
      const [answer] = await Promise.all([other.waitForResponse(purge), other.getByRole('button').click()]);
      // Chromium ignores a close that comes in the middle of a navigation.
      await other.waitForURL(purge);
      assert.equal(answer.status(), 403);
    } finally {
      await other.close();
      site.close();
    }
    assert.equal(await depthOf('audit'), 1);
  },
};
