// Makes topics and groups as mqadmin does, through the name server at ROCKETMQ_PORT. The gRPC protocol cannot.
import assert from 'node:assert/strict';
import { Buffer } from 'node:buffer';
import { randomUUID } from 'node:crypto';
import { connect } from 'node:net';
import process from 'node:process';
import { setTimeout } from 'node:timers/promises';

const NAME_SERVER = Number(process.env.ROCKETMQ_PORT);
const CREATE_TOPIC = 17;
const ROUTE = 105;
const CREATE_GROUP = 200;

/**
 * @param {number} port
 * @param {number} code
 * @param {Record<string, string>} extFields
 * @returns {Promise<{code: number, remark?: string, body: string}>}
 */
async function ask(port, code, extFields, body = '') {
  const header = JSON.stringify({ code, extFields, opaque: 1, flag: 0, language: 'JAVA', version: 513 });
  const frame = Buffer.concat([Buffer.alloc(8), Buffer.from(header + body)]);
  frame.writeInt32BE(frame.length - 4, 0);
  frame.writeInt32BE(header.length, 4);
  const socket = connect(port, '127.0.0.1');
  socket.write(frame);
  let answer = Buffer.alloc(0);
  for await (const chunk of socket) {
    answer = Buffer.concat([answer, chunk]);
    if (answer.length >= 8 && answer.length >= 4 + answer.readInt32BE(0)) {
      break;
    }
  }
  const end = 8 + answer.readInt32BE(4);
  return { ...JSON.parse(answer.toString('utf8', 8, end)), body: answer.toString('utf8', end) };
}

/**
 * @param {number} code
 * @param {Record<string, string>} fields
 */
async function tellBroker(code, fields, body = '') {
  // A route is not quite JSON.
  const port = /127\.0\.0\.1:(\d+)/.exec((await ask(NAME_SERVER, ROUTE, { topic: 'TBW102' })).body)?.[1];
  const answer = await ask(Number(port), code, fields, body);
  assert.equal(answer.code, 0, answer.remark);
}

/** @param {'NORMAL' | 'FIFO' | 'DELAY' | 'TRANSACTION'} type */
export async function newTopic(type) {
  const topic = `node-${randomUUID()}`;
  await tellBroker(CREATE_TOPIC, {
    topic,
    defaultTopic: 'TBW102',
    readQueueNums: '1',
    writeQueueNums: '1',
    perm: '6',
    topicFilterType: 'SINGLE_TAG',
    order: 'false',
    attributes: `+message.type=${type}`,
  });
  while ((await ask(NAME_SERVER, ROUTE, { topic })).code !== 0) {
    await setTimeout(100);
  }
  return topic;
}

/** Makes a group that retries after a second. */
export async function newGroup(consumeMessageOrderly = false) {
  const groupName = `node-${randomUUID()}`;
  const groupRetryPolicy = { type: 'CUSTOMIZED', customizedRetryPolicy: { next: [1000, 1000, 1000] } };
  await tellBroker(CREATE_GROUP, {}, JSON.stringify({ groupName, consumeMessageOrderly, groupRetryPolicy }));
  return groupName;
}
