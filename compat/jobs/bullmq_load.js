// BullMQ's load for bench/run jobs. It answers each line of its input with a number; JobDriver.java lists the requests.
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import process from 'node:process';
import { createInterface } from 'node:readline';
import { setTimeout } from 'node:timers/promises';
import { Queue, Worker } from 'bullmq';

const NAME = 'load';
const BATCH = 1000;
const TEXT_BYTES = 1000;
const SAMPLES = 100;
const PATIENCE_MILLIS = 120_000;
const POOL = randomBytes(3 << 18).toString('base64');

/** @param {number} number */
function textOf(number) {
  const start = (number * 7919) % (POOL.length - TEXT_BYTES);
  return POOL.slice(start, start + TEXT_BYTES);
}

/** @param {Error} error */
function fail(error) {
  process.stderr.write(`BullMQ: ${error.message}\n`);
  process.exit(1);
}

class Load {
  /**
   * @param {number} port
   * @param {number} total
   * @param {number} concurrency
   */
  constructor(port, total, concurrency) {
    this.connection = { host: '127.0.0.1', port, maxRetriesPerRequest: null };
    this.queue = new Queue(NAME, { connection: this.connection }).on('error', fail);
    this.concurrency = concurrency;
    this.seen = new Uint8Array(total);
    this.finished = 0;
    /** @type {Worker | undefined} */
    this.worker = undefined;
  }

  /**
   * @param {number} first
   * @param {number} end
   * @param {number} delayEvery
   */
  async add(first, end, delayEvery) {
    for (let start = first; start < end; start += BATCH) {
      const jobs = [];
      for (let number = start; number < Math.min(end, start + BATCH); number++) {
        const opts = delayEvery > 0 && number % delayEvery === 0 ? { delay: 1 + ((number * 7919) % 997) } : {};
        jobs.push({ name: 'check', data: { number, text: textOf(number) }, opts });
      }
      await this.queue.addBulk(jobs);
    }
    return end;
  }

  async take() {
    this.worker ??= this.startWorker();
    const deadline = Date.now() + PATIENCE_MILLIS;
    while (this.finished + (await this.queue.getActiveCount()) === 0) {
      assert.ok(Date.now() < deadline, 'the worker got no job');
      await setTimeout(20);
    }
    return 1;
  }

  /** @param {number} count */
  async finish(count) {
    this.worker ??= this.startWorker();
    for (let before = -1, deadline = 0; this.finished < count; await setTimeout(5)) {
      if (this.finished > before) [before, deadline] = [this.finished, Date.now() + PATIENCE_MILLIS];
      assert.ok(Date.now() < deadline, `the worker stalled after ${this.finished} jobs`);
    }
    return this.finished;
  }

  async results() {
    for (let sample = 0; sample < SAMPLES; sample++) {
      const number = Math.floor((this.seen.length * sample) / SAMPLES);
      const job = await this.queue.getJob(String(number + 1));
      assert.deepEqual([job?.returnvalue, job?.data.text], [number, textOf(number)]);
    }
    return this.queue.getCompletedCount();
  }

  startWorker() {
    const worker = new Worker(
      NAME,
      async ({ data: { number, text } }) => {
        assert.ok(text === textOf(number), `job ${number} is damaged`);
        return number;
      },
      { connection: this.connection, concurrency: this.concurrency },
    );
    worker.on('completed', (_, number) => {
      this.finished += 1 - this.seen[number];
      this.seen[number] = 1;
    });
    return worker.on('failed', (_, error) => fail(error)).on('error', fail);
  }

  async close() {
    await this.worker?.close();
    await this.queue.close();
  }
}

/** @type {Load} */
let load;

/** @type {Record<string, (...numbers: number[]) => Promise<number>>} */
const requests = {
  async connect(port, total, concurrency) {
    load = new Load(port, total, concurrency);
    await load.queue.waitUntilReady();
    return 0;
  },
  add: (first, end, delayEvery) => load.add(first, end, delayEvery),
  take: () => load.take(),
  finish: (count) => load.finish(count),
  results: () => load.results(),
  disconnect: () => load.close().then(() => 0),
};

for await (const line of createInterface({ input: process.stdin })) {
  const [name, ...numbers] = line.split(' ');
  process.stdout.write(`${await requests[name](...numbers.map(Number)).catch(fail)}\n`);
}
process.exit(0);
