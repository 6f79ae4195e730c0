// The broker under test, as its other clients reach it.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { open, readdir } from 'node:fs/promises';
import { connect } from 'node:net';
import { join } from 'node:path';
import amqplib from 'amqplib';

export const ORIGIN = `http://127.0.0.1:${process.env.HTTP_PORT}`;
export const OWN = '/api/braid/v1';

/**
 * Calls the HTTP API as guest, and expects success.
 * @param {string} method
 * @param {string} path
 * @param {object} [body]
 * @returns {Promise<any>}
 */
export async function call(method, path, body) {
  const response = await fetch(ORIGIN + path, { method, headers: { authorization: `Basic ${btoa('guest:guest')}` }, body: JSON.stringify(body) });
  const text = await response.text();
  assert.ok(response.ok, `${method} ${path}: ${text}`);
  return text && JSON.parse(text);
}

/** @param {string} queue */
export const depthOf = async (queue) => (await call('GET', `${OWN}/queues/%2F/${encodeURIComponent(queue)}`)).backlog;

/**
 * @template T
 * @param {(channel: amqplib.ConfirmChannel) => Promise<T>} work
 * @param {string} [name] what the connection calls itself
 */
export async function withAmqp(work, name = 'checks') {
  const connection = await amqplib.connect(`amqp://127.0.0.1:${process.env.AMQP_PORT}`, { clientProperties: { connection_name: name } });
  try {
    const channel = await connection.createConfirmChannel();
    const outcome = await work(channel);
    await channel.close();
    return outcome;
  } finally {
    await connection.close();
  }
}

/**
 * Changes one byte of a text in the broker's log.
 * @param {string} text
 */
export async function damage(text) {
  const folder = join(String(process.env.SCRATCH), 'data');
  for (const name of (await readdir(folder)).filter((each) => each.endsWith('.seg'))) {
    const file = await open(join(folder, name), 'r+');
    const position = (await file.readFile()).indexOf(text);
    if (position >= 0) {
      await file.write('?', position);
      return file.close();
    }
    await file.close();
  }
  assert.fail(`no segment holds ${text}`);
}

/** A member of a RocketMQ group, as far as joining it and keeping its offset in partition 0. */
export class Member {
  socket = connect(Number(process.env.ROCKETMQ_PORT), '127.0.0.1');
  received = Buffer.alloc(0);

  /**
   * @param {string} group
   * @param {string} topic
   */
  constructor(group, topic) {
    this.place = { consumerGroup: group, topic, queueId: '0' };
    this.socket.on('data', (bytes) => (this.received = Buffer.concat([this.received, bytes])));
  }

  /** @param {string} tag */
  async join(tag) {
    const subscriptionDataSet = [{ topic: this.place.topic, subString: tag, expressionType: 'TAG', subVersion: 1 }];
    const consumer = { groupName: this.place.consumerGroup, consumeType: 'CONSUME_PASSIVELY', messageModel: 'CLUSTERING', subscriptionDataSet };
    await this.request(34, {}, JSON.stringify({ clientID: `member@${tag}`, producerDataSet: [], consumerDataSet: [consumer] }));
  }

  /** @param {number} offset */
  async commit(offset) {
    await this.request(15, { ...this.place, commitOffset: String(offset) });
  }

  async offset() {
    return Number((await this.request(14, this.place)).offset);
  }

  /**
   * @param {number} code
   * @param {Record<string, string>} extFields
   * @returns {Promise<Record<string, string>>} the fields of the response, past any requests of the broker's own
   */
  async request(code, extFields, body = '') {
    const header = JSON.stringify({ code, language: 'JAVA', version: 0, opaque: 0, flag: 0, extFields });
    const frame = Buffer.from(`________${header}${body}`);
    frame.writeInt32BE(frame.length - 4);
    frame.writeInt32BE(header.length, 4);
    this.socket.write(frame);
    for (;;) {
      while (this.received.length < 4 || this.received.length < 4 + this.received.readInt32BE()) {
        await once(this.socket, 'data', { signal: AbortSignal.timeout(15_000) });
      }
      const answer = JSON.parse(this.received.toString('utf8', 8, 8 + this.received.readInt32BE(4)));
      this.received = this.received.subarray(4 + this.received.readInt32BE());
      if (answer.flag & 1) {
        assert.equal(answer.code, 0, answer.remark);
        return answer.extFields;
      }
    }
  }
}
