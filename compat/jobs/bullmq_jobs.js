// Drives BullMQ.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import process from 'node:process';
import { setTimeout } from 'node:timers/promises';
import { FlowProducer, Queue, QueueEvents, Worker } from 'bullmq';
import { ADDRESS, MAX_JOBS, drive, report } from './driver.js';

const DELAY_MILLIS = 1000;
const connection = { ...ADDRESS, retryStrategy: () => 200, maxRetriesPerRequest: null };

async function basics() {
  const name = `jobs-${randomUUID()}`;
  /** @type {Record<string, number[]>} */
  const runs = { plain: [], flaky: [], delayed: [], parent: [], child: [], repeated: [] };
  const queue = new Queue(name, { connection });
  const events = new QueueEvents(name, { connection });
  await events.waitUntilReady();
  new Worker(
    name,
    async (job) => {
      runs[job.name].push(Date.now());
      if (job.name === 'flaky' && runs.flaky.length === 1) throw new Error('this attempt is meant to fail');
      return job.name === 'parent' ? Object.values(await job.getChildrenValues()) : job.data.n * 2;
    },
    { connection, limiter: { max: 3, duration: 100 } },
  );

  const start = Date.now();
  const children = [{ name: 'child', queueName: name, data: { n: 4 } }];
  const jobs = [
    await queue.add('plain', { n: 1 }, { priority: 1 }),
    await queue.add('flaky', { n: 2 }, { attempts: 2, backoff: { type: 'fixed', delay: 200 } }),
    await queue.add('delayed', { n: 3 }, { delay: DELAY_MILLIS }),
    (await new FlowProducer({ connection }).add({ name: 'parent', queueName: name, children })).job,
  ];
  assert.deepEqual(await Promise.all(jobs.map((job) => job.waitUntilFinished(events))), [2, 4, 6, [8]]);
  assert.deepEqual(Object.values(runs).map((times) => times.length), [1, 2, 1, 1, 1, 0]);
  assert.ok(runs.delayed[0] - start >= DELAY_MILLIS, 'the delayed job ran early');
  assert.equal((await queue.getJobCounts()).completed, 5);

  await queue.upsertJobScheduler('often', { every: 100, limit: 3 }, { name: 'repeated', data: { n: 0 } });
  while ((await queue.getCompletedCount()) < 8) await setTimeout(50);
  assert.equal((await queue.clean(0, 2, 'completed')).length, 2);
  await queue.obliterate({ force: true });
  assert.equal(await queue.getCompletedCount(), 0);
}

async function enqueue() {
  const queue = new Queue('numbers', { connection }).on('error', () => {});
  for (let number = 0; number < MAX_JOBS; number++) {
    await queue.add('report', number, { delay: number % 10 ? 0 : DELAY_MILLIS });
    report(number);
  }
}

async function work() {
  const options = { connection, concurrency: 8, lockDuration: 2000, stalledInterval: 1000, maxStalledCount: 10 };
  const worker = new Worker('numbers', async (job) => report(job.data), { ...options, autorun: false });
  await worker.on('error', () => {}).run();
}

/** An idle worker blocks for longer than the check waits, so only the marker can wake it in time. */
async function linked() {
  const echo = async (/** @type {import('bullmq').Job} */ job) => {
    assert.equal(job.name, 'echo');
    process.stdout.write(`job ${JSON.stringify(job.data)}\n`);
  };
  await new Worker('linked', echo, { connection, drainDelay: 600, autorun: false }).run();
}

await drive({ basics, enqueue, work, linked });
