// Publishes and consumes with nsqjs, against the ports in NSQ_PORT and NSQ_LOOKUP_PORT.
import assert from 'node:assert/strict';
import { Buffer } from 'node:buffer';
import console from 'node:console';
import { createHash, randomBytes, randomUUID } from 'node:crypto';
import { on, once } from 'node:events';
import process from 'node:process';
import { setTimeout } from 'node:timers/promises';
import nsq from 'nsqjs';

const HOST = '127.0.0.1';
const PORT = Number(process.env.NSQ_PORT);
const PATIENCE_MILLIS = 30_000;
const DIRECT = { nsqdTCPAddresses: [`${HOST}:${PORT}`] };

/** @typedef {{deflate?: boolean, snappy?: boolean}} Compression */
/** @typedef {(body: Buffer | Buffer[]) => Promise<void>} Publish */

/**
 * @param {string} topic
 * @param {Compression} compression
 * @returns {Promise<Publish>} sends one body with PUB, or several with MPUB
 */
async function publisher(topic, compression) {
  const writer = new nsq.Writer(HOST, PORT, compression);
  writer.connect();
  await once(writer, 'ready');
  return (body) =>
    new Promise((resolve, reject) => writer.publish(topic, body, (error) => (error ? reject(error) : resolve())));
}

/**
 * @param {string} topic
 * @param {nsq.ReaderConnectionConfigOptions} options
 * @returns {() => Promise<nsq.Message>} gives the next message, or throws the reader's error
 */
function consumer(topic, options) {
  const reader = new nsq.Reader(topic, 'c', { maxInFlight: 50, ...options });
  const messages = on(reader, 'message');
  reader.connect();
  return async () => (await messages.next()).value[0];
}

/** @param {Buffer} body */
function digest(body) {
  return createHash('sha256').update(body).digest('hex');
}

/**
 * Sends small bodies, and large ones that do and do not compress, and expects each back once.
 *
 * @param {string} topic
 * @param {Compression} compression
 * @param {nsq.ReaderConnectionConfigOptions} source where the reader finds the broker
 */
async function roundTrip(topic, compression, source) {
  const small = Array.from({ length: 500 }, (_, index) => Buffer.from(`message ${index}`));
  const large = [randomBytes(300_000), Buffer.from(randomBytes(20_000).toString('hex').repeat(20))];
  const publish = await publisher(topic, compression);
  await publish(small);
  for (const body of large) {
    await publish(body);
  }

  const next = consumer(topic, { ...source, ...compression });
  const received = [];
  while (received.length < small.length + large.length) {
    const message = await next();
    received.push(digest(message.body));
    message.finish();
  }
  assert.deepEqual(received.sort(), [...small, ...large].map(digest).sort());
}

/** @param {string} topic */
async function requeue(topic) {
  const publish = await publisher(topic, {});
  await publish(Buffer.from('again'));
  const next = consumer(topic, DIRECT);
  const first = await next();
  first.touch();
  first.requeue(100, false);

  const second = await next();
  assert.deepEqual([second.id, second.attempts, second.body.toString()], [first.id, 2, 'again']);
  second.finish();
}

/** @type {Record<string, (topic: string) => Promise<void>>} */
const CHECKS = {
  plain: (topic) => roundTrip(topic, {}, DIRECT),
  deflate: (topic) => roundTrip(topic, { deflate: true }, DIRECT),
  snappy: (topic) => roundTrip(topic, { snappy: true }, DIRECT),
  lookup: (topic) => roundTrip(topic, {}, { lookupdHTTPAddresses: [`${HOST}:${process.env.NSQ_LOOKUP_PORT}`] }),
  requeue,
};

let failed = 0;
for (const [name, check] of Object.entries(CHECKS)) {
  try {
    const tooLate = setTimeout(PATIENCE_MILLIS).then(() => assert.fail('timed out'));
    await Promise.race([check(`nsqjs-${randomUUID()}`), tooLate]);
    console.log(`PASS ${name}`);
  } catch (error) {
    failed++;
    console.log(`FAIL ${name}: ${error}`);
  }
}
console.log(`${Object.keys(CHECKS).length - failed} passed, ${failed} failed`);
process.exit(failed === 0 ? 0 : 1);
