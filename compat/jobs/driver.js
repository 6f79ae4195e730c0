// What the JavaScript drivers share. See check.py for the arguments.
import process from 'node:process';

export const MAX_JOBS = 50_000;
/** @type {{host: string, port: number}} */
export const ADDRESS = process.argv[2].startsWith('{') ? JSON.parse(process.argv[2]) : { host: '127.0.0.1', port: Number(process.argv[2]) };

/** @param {number} number */
export function report(number) {
  process.stdout.write(`${number}\n`);
}

/** @param {Record<string, () => Promise<void>>} modes */
export async function drive(modes) {
  await modes[process.argv[3]]();
  process.exit(0);
}
