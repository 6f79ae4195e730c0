// Export and import. An import is first tried without effect, to say what it would change.
import { api, send, sendForText } from '../core/api.js';
import { saveFile } from '../core/files.js';
import { count, plural, printable, sentence } from '../core/format.js';
import { useScope } from '../core/session.js';
import { html, useRef } from '../core/ui.js';
import { Card, Facts, Name, Note } from '../parts/bits.js';
import { ask } from '../parts/dialog.js';
import { attempt } from '../parts/toasts.js';

/** @typedef {{what: string, reason: string}} Remark */
/** @typedef {{changed: Record<string, number>, unchanged: number, skipped: Remark[], notes: Remark[]}} Outcome */

const MAX_REMARKS_SHOWN = 100;

/**
 * @param {string} lead
 * @param {Remark[]} all
 */
const remarks = (lead, all) => all.length > 0 && html`
  <p>${lead} ${count(all.length)}:</p>
  <ul class="skipped">${all.slice(0, MAX_REMARKS_SHOWN).map(({ what, reason }) => html`<li><b><${Name} text=${what} /></b> ${sentence(reason)}</li>`)}</ul>
`;

/** @param {Outcome} outcome */
const changesIn = (outcome) => Object.values(outcome.changed).reduce((sum, some) => sum + some, 0);

export function Definitions() {
  const scope = useScope();
  const path = api('definitions', ...scope);
  const where = scope.length > 0 ? `the vhost “${printable(scope[0])}”` : 'the whole broker';
  const picker = useRef(/** @type {HTMLInputElement | null} */ (null));
  const onChange = () => {
    const input = /** @type {HTMLInputElement} */ (picker.current);
    const file = input.files?.[0];
    input.value = '';
    return file && attempt(() => propose(path, where, file));
  };
  const save = () => attempt(async () => saveFile('definitions.json', await sendForText('GET', path)));
  return html`
    <div class="columns">
      <${Card} title="Export">
        <${Note}>
          Saves the exchanges, queues, topics, channels, groups, bindings, links and policies of ${where}.
          ${scope.length === 0 && ' The file also has its vhosts, its permissions and its users with their password hashes, so keep it private.'}
        <//>
        <${Note}><button onClick=${save}>Save definitions.json</button><//>
      <//>
      <${Card} title="Import">
        <${Note}>Adds what a file from Braid or RabbitMQ defines to ${where}, all of it or nothing. You see what would change first.<//>
        <${Note}><button onClick=${() => picker.current?.click()}>Choose a file</button><//>
        <input ref=${picker} hidden type="file" accept=".json,application/json" onChange=${onChange} />
      <//>
    </div>
  `;
}

/**
 * @param {string} path
 * @param {string} where
 * @param {File} file
 */
async function propose(path, where, file) {
  /** @type {Outcome} */
  const outcome = await send('POST', `${path}?dry_run=true`, file);
  const changed = Object.entries(outcome.changed).filter(([, some]) => some > 0);
  ask({
    title: `Import “${printable(file.name)}” into ${where}?`,
    about: html`
      <p>It adds or replaces <b>${plural(changesIn(outcome), 'thing')}</b>, and ${plural(outcome.unchanged, 'is', 'are')} already as it says.</p>
      <${Facts} items=${changed.map(([kind, some]) => [kind.replace('_', ' '), count(some)])} />
      ${outcome.changed.users > 0 && html`<p>A user who exists gets the file's password and tags.</p>`}
      ${remarks('Check', outcome.notes)}
      ${remarks('It skips', outcome.skipped)}
    `,
    verb: 'Import',
    run: async () => `Imported ${plural(changesIn(await send('POST', path, file)), 'thing')}`,
  });
}
