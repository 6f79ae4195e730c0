// How to connect with each protocol, at the ports that this broker has open.
import { own } from '../core/api.js';
import { useGet } from '../core/poll.js';
import { PROTOCOLS } from '../core/protocols.js';
import { session } from '../core/session.js';
import { html } from '../core/ui.js';
import { Heading, Note, Pending, Protocol } from '../parts/bits.js';
import { attempt } from '../parts/toasts.js';

/** @import { Status } from '../core/types.js' */

/** @typedef {{address: string, clients: string, sample: string}} Recipe */

/**
 * A listener on every interface is reached by the name that reached the console.
 * @param {string | undefined} listener
 */
export const dialable = (listener) => listener?.replace(/^(0\.0\.0\.0|\[[0:]+\])(?=:\d+$)/, location.hostname);

/**
 * @param {string} protocol
 * @param {string} address
 * @param {Record<string, string>} listeners
 * @returns {Recipe}
 */
function recipeFor(protocol, address, listeners) {
  const user = session.value?.name ?? 'guest';
  const isOpen = session.value?.serves_anonymous ?? false;
  const login = isOpen && user === 'guest' ? 'guest:guest' : `${encodeURIComponent(user).replaceAll("'", '%27')}:PASSWORD`;
  const lookup = dialable(listeners['nsq-lookup']);
  const http = dialable(listeners['nsq-http']);
  /** @type {Record<string, Recipe>} */
  const recipes = {
    amqp: {
      address: `amqp://${login}@${address}`,
      clients: 'For any RabbitMQ client. With pika:',
      sample: `import pika\nurl = pika.URLParameters('amqp://${login}@${address}')\nchannel = pika.BlockingConnection(url).channel()\nchannel.queue_declare('hello', durable=True)\nchannel.basic_publish('', 'hello', 'Hello, Braid')`,
    },
    amqp10: {
      address: `amqp://${login}@${address}`,
      clients: 'For any AMQP 1.0 client, JMS too. With Qpid Proton:',
      sample: `from proton import Message\nfrom proton.utils import BlockingConnection\nconnection = BlockingConnection('amqp://${login}@${address}')\nsender = connection.create_sender('/queue/hello')\nsender.send(Message('Hello, Braid', durable=True))`,
    },
    redis: {
      address: `redis://${isOpen ? '' : `${login}@`}${address}`,
      clients: 'For Sidekiq, RQ, BullMQ, Celery or any Redis client. From a shell:',
      sample: `redis-cli -u 'redis://${isOpen ? '' : `${login}@`}${address}' \\\n  RPUSH hello 'Hello, Braid'`,
    },
    nsq: {
      address,
      clients: `For any NSQ client, as its nsqd${lookup ? `, or with ${lookup} as its nsqlookupd` : ''}. From a shell:`,
      sample: http
        ? `curl ${isOpen ? '' : `-u '${login}' `}-d 'Hello, Braid' \\\n  'http://${http}/pub?topic=hello'`
        : `echo 'Hello, Braid' | to_nsq -topic hello \\\n  -nsqd-tcp-address ${address}`,
    },
    rocketmq: {
      address,
      clients: `For RocketMQ's clients, as their name server${isOpen ? '' : ', with a user and its secret key'}. In Java:`,
      sample: `var producer = new DefaultMQProducer("greeter");\nproducer.setNamesrvAddr("${address}");\nproducer.start();\nproducer.send(new Message("hello", "Hello, Braid".getBytes()));`,
    },
  };
  return recipes[protocol] ?? { address, clients: 'For its own clients, at:', sample: address };
}

/** @param {{listeners: Record<string, string>}} props */
export function Recipes({ listeners }) {
  const card = (/** @type {typeof PROTOCOLS[0]} */ { id, label, colour, listener: port }) => {
    const listener = dialable(listeners[port]);
    const recipe = listener ? recipeFor(id, listener, listeners) : null;
    const copy = () => attempt(() => navigator.clipboard.writeText(recipe?.sample ?? '').then(() => 'Copied'));
    return html`
      <section class=${`card recipe ${colour}`} aria-label=${label}>
        <header>
          <h2><${Protocol} name=${id} /></h2>
          ${recipe && navigator.clipboard && html`<button class="small" onClick=${copy}>Copy the example</button>`}
        </header>
        ${recipe
          ? html`<code class="address">${recipe.address}</code><${Note}>${recipe.clients}<//><pre tabindex="0">${recipe.sample}</pre>`
          : html`<${Note}>Its plain port is off. Start the broker with <code>--${port}-port</code> to open it.<//>`}
      </section>
    `;
  };
  return html`<div class="columns">${PROTOCOLS.map(card)}</div>`;
}

export function ConnectPage() {
  /** @type {import('../core/poll.js').Polled<Status>} */
  const { data, error } = useGet(own('status'), {}, Infinity);
  return html`
    <${Heading} title="Connect a client" about="Use the client library that you already have. Only the address changes." />
    ${data ? html`<${Recipes} listeners=${data.listeners} />` : html`<${Pending} error=${error} />`}
  `;
}
