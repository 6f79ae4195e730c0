import { sentence } from '../core/format.js';
import { PROTOCOLS } from '../core/protocols.js';
import { farewell, logIn, wrongPort } from '../core/session.js';
import { useStore } from '../core/store.js';
import { html, useEffect, useRef, useState } from '../core/ui.js';
import { Protocol } from '../parts/bits.js';
import { Plait } from '../parts/plait.js';
import { reasonOf } from '../parts/toasts.js';

export function LoginPage() {
  const [failure, setFailure] = useState('');
  const [isBusy, setBusy] = useState(false);
  const name = useRef(/** @type {HTMLInputElement | null} */ (null));
  const notice = useStore(farewell);
  const refusal = useStore(wrongPort);
  useEffect(() => {
    document.title = 'Log in · Braid';
    name.current?.focus();
  }, []);
  const onSubmit = async (/** @type {Event} */ event) => {
    event.preventDefault();
    const form = new FormData(/** @type {HTMLFormElement} */ (event.currentTarget));
    setBusy(true);
    setFailure('');
    await logIn(String(form.get('username')), String(form.get('password'))).catch((error) => setFailure(sentence(reasonOf(error))));
    setBusy(false);
  };
  if (refusal) {
    return html`<main class="login"><form><h1>Braid</h1><p class="failure" role="alert">${sentence(refusal)}</p></form></main>`;
  }
  return html`
    <main class="login">
      <${Plait} height=${84} period=${460} thickness=${10} />
      <form method="post" onSubmit=${onSubmit}>
        <h1>Braid</h1>
        <p class="strands">${PROTOCOLS.map(({ id }) => html`<${Protocol} name=${id} />`)}</p>
        ${notice && html`<p class="about" role="status">${notice}</p>`}
        <label class="field">User<input ref=${name} name="username" required autocomplete="username" autocapitalize="none" /></label>
        <label class="field">Password<input name="password" type="password" required autocomplete="current-password" /></label>
        ${failure && html`<p class="failure" role="alert">${failure}</p>`}
        <button class="primary" aria-disabled=${isBusy}>Log in</button>
        <small>A new broker on loopback lets in <code>guest</code> with the password <code>guest</code>.</small>
      </form>
    </main>
  `;
}
