// Builds a backlog with BullMQ, and drains it. The suite full-disk fills the disk in between.
import assert from 'node:assert/strict';
import { setTimeout } from 'node:timers/promises';
import { Queue, Worker } from 'bullmq';
import { ADDRESS, drive } from './driver.js';

const COUNT = 1000;
const LOCK_MILLIS = 3000;
const [FLAKY, SLOW] = [1, 2];
const connection = { ...ADDRESS, maxRetriesPerRequest: null };
const queue = new Queue('backlog', { connection });

/** @param {number} number */
function jobOf(number) {
  const opts = { attempts: 2, priority: number % 5 ? 0 : 1, delay: number % 7 ? 0 : 1000, removeOnComplete: number % 10 > 0 };
  return { name: 'resize', data: { number, picture: 'x'.repeat(2000) }, opts };
}

async function build() {
  await queue.addBulk(Array.from({ length: COUNT }, (_, number) => jobOf(number)));
}

async function drain() {
  await assert.rejects(queue.add('resize', {}), /OOM/);
  const runs = new Array(COUNT).fill(0);
  const worker = new Worker(
    'backlog',
    async ({ data: { number } }) => {
      if (runs[number]++ === 0 && number === FLAKY) throw new Error('this attempt is meant to fail');
      // It outlasts its lock, which the worker must renew.
      if (number === SLOW) await setTimeout(LOCK_MILLIS + 500);
      return number;
    },
    { connection, concurrency: 8, lockDuration: LOCK_MILLIS },
  );
  /** @type {Set<string>} */
  const errors = new Set();
  worker.on('error', (error) => errors.add(error.message));
  const deadline = Date.now() + 60_000;
  while ((await queue.getJobCountByTypes('waiting', 'prioritized', 'delayed', 'active')) > 0) {
    assert.ok(Date.now() < deadline, `jobs are left: ${JSON.stringify(await queue.getJobCounts())}\n${[...errors].join('\n')}`);
    await setTimeout(50);
  }
  assert.ok(runs.every((count, number) => count >= (number === FLAKY ? 2 : 1)), 'a job did not run');
  assert.deepEqual(await queue.getJobCounts('completed', 'failed'), { completed: COUNT / 10, failed: 0 });
  await queue.clean(0, 0, 'completed');
  assert.equal(await queue.getCompletedCount(), 0);
  await worker.close();
  await queue.obliterate({ force: true });
  assert.equal(await queue.isPaused(), false);
}

await drive({ build, drain });
