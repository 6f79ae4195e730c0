// Sends and receives with rhea, against the ports in AMQP_PORT and HTTP_PORT.
import assert from 'node:assert/strict';
import { Buffer } from 'node:buffer';
import console from 'node:console';
import { randomBytes, randomUUID } from 'node:crypto';
import { on, once } from 'node:events';
import process from 'node:process';
import { setTimeout } from 'node:timers/promises';
import rhea from 'rhea';

const PATIENCE_MILLIS = 60_000;
const BROKER = { host: '127.0.0.1', port: Number(process.env.AMQP_PORT), username: 'guest', password: 'guest' };

/** @typedef {import('rhea').Connection} Connection */

/**
 * @param {import('rhea').Receiver} receiver
 * @returns {() => Promise<{message: import('rhea').Message, delivery: import('rhea').Delivery}>} gives the next
 */
function inbox(receiver) {
  const events = on(receiver, 'message');
  return async () => (await events.next()).value[0];
}

/**
 * Sends as credit allows, and resolves once every message is accepted.
 * @param {import('rhea').Sender} sender
 * @param {import('rhea').Message[]} messages
 */
async function send(sender, messages) {
  const accepted = on(sender, 'accepted');
  for (const message of messages) {
    while (!sender.sendable()) {
      await once(sender, 'sendable');
    }
    sender.send(message);
  }
  for (let count = 0; count < messages.length; count++) {
    await accepted.next();
  }
  await accepted.return?.();
}

/**
 * Declares a queue over HTTP, and returns its address. Rhea cannot give two links one name, as the management pair needs.
 * @param {string} type
 */
async function declare(type) {
  const name = `rhea-${randomUUID()}`;
  const response = await globalThis.fetch(`http://127.0.0.1:${process.env.HTTP_PORT}/api/queues/%2F/${name}`, {
    method: 'PUT',
    headers: { authorization: `Basic ${Buffer.from('guest:guest').toString('base64')}` },
    body: JSON.stringify({ durable: true, arguments: { 'x-queue-type': type } }),
  });
  assert.equal(response.status, 201);
  return `/queues/${name}`;
}

/** @param {Connection} connection */
async function manyInOrder(connection) {
  const address = await declare('quorum');
  const bodies = Array.from({ length: 5000 }, (_, number) => number);
  const next = inbox(connection.open_receiver(address));
  await send(connection.open_sender(address), bodies.map((body) => ({ body, durable: true })));
  for (const body of bodies) {
    assert.equal((await next()).message.body, body);
  }
}

/** @param {Connection} connection */
async function eachKindOfBody(connection) {
  const address = `rhea-${randomUUID()}`;
  const large = randomBytes(2_000_000);
  const object = { text: 'é', list: [1, true, null], bytes: Buffer.from([0, 255]) };
  const next = inbox(connection.open_receiver(address));
  await send(connection.open_sender(address), [
    { body: object, message_id: 'id', application_properties: { count: 3 } },
    { body: rhea.message.data_section(large) },
  ]);
  const { message } = await next();
  assert.deepEqual([message.body, message.message_id, message.application_properties], [object, 'id', { count: 3 }]);
  assert.ok(large.equals((await next()).message.body.content));
}

/** @param {Connection} connection */
async function modified(connection) {
  const address = await declare('quorum');
  await send(connection.open_sender(address), [{ body: 'm' }]);
  const next = inbox(connection.open_receiver({ source: address, autoaccept: false }));
  (await next()).delivery.modified({ delivery_failed: true, message_annotations: { 'x-opt-reason': 'busy' } });
  const { message } = await next();
  assert.deepEqual([message.delivery_count, message.message_annotations?.['x-opt-reason']], [1, 'busy']);
}

/** @param {Connection} connection */
async function drain(connection) {
  const address = await declare('classic');
  await send(connection.open_sender(address), [{ body: 'a' }, { body: 'b' }]);
  const receiver = connection.open_receiver({ source: address, credit_window: 0 });
  const next = inbox(receiver);
  await once(receiver, 'receiver_open');
  receiver.add_credit(10);
  receiver.drain_credit();
  await once(receiver, 'receiver_drained');
  assert.deepEqual([(await next()).message.body, (await next()).message.body], ['a', 'b']);
  assert.equal(receiver.has_credit(), false);
}

/** @param {Connection} connection */
async function streamOffset(connection) {
  const address = await declare('stream');
  await send(connection.open_sender(address), [{ body: 'a' }, { body: 'b' }]);
  const filter = { start: rhea.types.wrap_described(rhea.types.wrap_ulong(1), 'rabbitmq:stream-offset-spec') };
  const { message } = await inbox(connection.open_receiver({ source: { address, filter } }))();
  assert.deepEqual([message.body, message.message_annotations?.['x-stream-offset']], ['b', 1]);
}

/** @param {Connection} connection */
async function missingQueue(connection) {
  const [{ sender }] = await once(connection.open_sender(`/queues/rhea-${randomUUID()}`), 'sender_error');
  assert.equal(sender.error.condition, 'amqp:not-found');
}

const CHECKS = { manyInOrder, eachKindOfBody, modified, drain, streamOffset, missingQueue };

let failed = 0;
for (const [name, check] of Object.entries(CHECKS)) {
  try {
    const container = rhea.create_container();
    const broken = once(container, 'error').then(([error]) => assert.fail(error));
    const tooLate = setTimeout(PATIENCE_MILLIS).then(() => assert.fail('timed out'));
    await Promise.race([check(container.connect(BROKER)), broken, tooLate]);
    console.log(`PASS ${name}`);
  } catch (error) {
    failed++;
    console.log(`FAIL ${name}: ${error}`);
  }
}
console.log(`${Object.keys(CHECKS).length - failed} passed, ${failed} failed`);
process.exit(failed === 0 ? 0 : 1);
