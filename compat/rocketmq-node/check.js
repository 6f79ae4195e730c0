// Sends and receives with rocketmq-client-nodejs, at ROCKETMQ_GRPC_PORT. The checks run side by side.
import assert from 'node:assert/strict';
import { Buffer } from 'node:buffer';
import console from 'node:console';
import { randomBytes } from 'node:crypto';
import process from 'node:process';
import { setTimeout } from 'node:timers/promises';
import { ConsumeResult, Producer, PushConsumer, SimpleConsumer } from 'rocketmq-client-nodejs';
import { newGroup, newTopic } from './admin.js';

const PATIENCE_MILLIS = 120_000;
const INVISIBLE_MILLIS = 600_000;
const COMMIT = 1;

/** The defaults, which have no TLS, but for a timeout that a busy machine could exceed. */
const SETTINGS = { endpoints: `127.0.0.1:${process.env.ROCKETMQ_GRPC_PORT}`, namespace: '', requestTimeout: 60_000 };

/** @typedef {import('rocketmq-client-nodejs').MessageView} MessageView */

/**
 * @template {{startup(): Promise<void>}} Client
 * @param {Client} client
 */
async function started(client) {
  await client.startup();
  return client;
}

/** @param {'NORMAL' | 'FIFO' | 'DELAY' | 'TRANSACTION'} type */
async function setUp(type, tags = '*') {
  const topic = await newTopic(type);
  const checker = { check: async () => COMMIT };
  const producer = await started(new Producer({ ...SETTINGS, topic, checker }));
  const subscriptions = new Map([[topic, tags]]);
  const options = { ...SETTINGS, subscriptions, consumerGroup: await newGroup(type === 'FIFO') };
  return { topic, producer, options };
}

/** @param {SimpleConsumer} consumer */
async function next(consumer) {
  for (;;) {
    const [message] = await consumer.receive(1, INVISIBLE_MILLIS);
    if (message) {
      return message;
    }
  }
}

/** @param {() => boolean} condition */
async function until(condition) {
  while (!condition()) {
    await setTimeout(50);
  }
}

/** @type {Record<string, () => Promise<void>>} */
const CHECKS = {
  async 'a message with all its fields'() {
    const { topic, producer, options } = await setUp('NORMAL', 'paid');
    const body = randomBytes(300_000);
    const properties = new Map([['region', 'north']]);
    await producer.send({ topic, body: Buffer.from('filtered out'), tag: 'open' });
    const receipt = await producer.send({ topic, body, tag: 'paid', keys: ['order-1', 'customer-2'], properties });

    const consumer = await started(new SimpleConsumer(options));
    const got = await next(consumer);
    assert.deepEqual(
      [got.messageId, got.tag, [...got.keys].sort(), got.properties.get('region'), got.deliveryAttempt],
      [receipt.messageId, 'paid', ['customer-2', 'order-1'], 'north', 1],
    );
    assert.ok(body.equals(got.body) && !got.corrupted);
    await consumer.ack(got);
  },

  async 'a changed invisibility time'() {
    const { topic, producer, options } = await setUp('NORMAL');
    const receipt = await producer.send({ topic, body: Buffer.from('again') });
    const consumer = await started(new SimpleConsumer(options));
    await consumer.changeInvisibleDuration(await next(consumer), 1000);

    const again = await next(consumer);
    assert.deepEqual([again.messageId, again.deliveryAttempt], [receipt.messageId, 2]);
  },

  async 'a delayed and a recalled message'() {
    const { topic, producer, options } = await setUp('DELAY');
    const recalled = await producer.send({ topic, body: Buffer.from('recalled'), delay: INVISIBLE_MILLIS });
    assert.equal((await producer.recallMessage(topic, recalled.recallHandle)).messageId, recalled.messageId);
    const due = new Date(Date.now() + 4000);
    await producer.send({ topic, body: Buffer.from('later'), deliveryTimestamp: due });

    const got = await next(await started(new SimpleConsumer(options)));
    assert.equal(got.body.toString(), 'later');
    // RocketMQ rounds the time down to a second, and may take off one more.
    assert.ok(Date.now() >= due.getTime() - 2000);
  },

  async 'a transaction'() {
    const { topic, producer, options } = await setUp('TRANSACTION');
    const transaction = producer.beginTransaction();
    const receipt = await producer.send({ topic, body: Buffer.from('committed') }, transaction);
    await transaction.commit();

    assert.equal((await next(await started(new SimpleConsumer(options)))).messageId, receipt.messageId);
  },

  async 'a push consumer that fails once'() {
    const { topic, producer, options } = await setUp('NORMAL');
    /** @type {(number | undefined)[]} */
    const attempts = [];
    /** @param {MessageView} message */
    const consume = (message) =>
      attempts.push(message.deliveryAttempt) === 1 ? ConsumeResult.FAILURE : ConsumeResult.SUCCESS;
    await started(new PushConsumer({ ...options, messageListener: { consume } }));
    await producer.send({ topic, body: Buffer.from('x') });

    await until(() => attempts.length >= 2);
    assert.deepEqual(attempts, [1, 2]);
  },

  async 'a message group in order'() {
    const { topic, producer, options } = await setUp('FIFO');
    const bodies = Array.from({ length: 20 }, (_, index) => `${index}`);
    for (const body of bodies) {
      await producer.send({ topic, body: Buffer.from(body), messageGroup: 'order-1' });
    }

    const consumer = await started(new SimpleConsumer(options));
    for (const body of bodies) {
      const got = await next(consumer);
      assert.deepEqual([got.body.toString(), got.messageGroup], [body, 'order-1']);
      await consumer.ack(got);
    }
  },
};

const tooLate = setTimeout(PATIENCE_MILLIS).then(() => assert.fail('timed out'));
const outcomes = await Promise.allSettled(Object.values(CHECKS).map((check) => Promise.race([check(), tooLate])));
Object.keys(CHECKS).forEach((name, index) => {
  const outcome = outcomes[index];
  console.log(outcome.status === 'fulfilled' ? `PASS ${name}` : `FAIL ${name}: ${outcome.reason}`);
});
const failed = outcomes.filter((outcome) => outcome.status === 'rejected').length;
console.log(`${outcomes.length - failed} passed, ${failed} failed`);
process.exit(failed === 0 ? 0 : 1);
