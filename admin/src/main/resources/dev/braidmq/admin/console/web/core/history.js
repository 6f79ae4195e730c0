// The last hour's figures. After the first answer, only the newest steps are asked for.
import { get, own } from './api.js';
import { encodeQuery } from './names.js';
import { usePoll } from './poll.js';
import { useRef } from './ui.js';

/** @import { Query } from './names.js' */
/** @import { History, Thing } from './types.js' */

const MAX_STEPS = 720;

/** The disk is measured apart from the rest, and its figure for a step may come late. */
const OVERLAP_STEPS = 2;

/** @param {History} history */
export const stepsIn = (history) => Object.values(history.columns)[0]?.length ?? 0;

/**
 * @param {string} path
 * @param {Query} [query]
 */
export function useHistory(path, query = {}) {
  const key = path + encodeQuery(query);
  const known = useRef(/** @type {{key: string, history: History} | null} */ (null));
  return usePoll(key, async () => {
    const old = known.current?.key === key ? known.current.history : null;
    const since = old ? old.start_ms + Math.max(0, stepsIn(old) - OVERLAP_STEPS) * old.step_ms : undefined;
    const fresh = await get(path, { ...query, since });
    const history = old && fresh.start_ms === since ? joined(old, fresh) : fresh;
    // An answer without the last steps that are known means that the broker's clock was set back, so start again.
    known.current = old && stepsIn(fresh) === 0 ? null : { key, history };
    return history;
  }).data;
}

/** @param {Thing} thing */
export const useHistoryOf = ({ vhost, kind, within, name }) => useHistory(own('history', vhost, kind), { within, name });

/**
 * @param {History} old
 * @param {History} fresh
 * @returns {History}
 */
function joined(old, fresh) {
  const kept = (fresh.start_ms - old.start_ms) / old.step_ms;
  const dropped = Math.max(0, kept + stepsIn(fresh) - MAX_STEPS);
  const columns = Object.entries(fresh.columns).map(([name, figures]) => [
    name,
    [...old.columns[name].slice(0, kept), ...figures].slice(dropped),
  ]);
  return { start_ms: old.start_ms + dropped * old.step_ms, step_ms: old.step_ms, columns: Object.fromEntries(columns) };
}
