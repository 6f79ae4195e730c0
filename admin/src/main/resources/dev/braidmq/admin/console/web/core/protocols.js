// The protocols that the broker speaks. Each names its main listener, which may be another's.

/**
 * The broker fills this in from its descriptors as it serves the file.
 * @type {{id: string, label: string, connection: string, listener: string}[]}
 */
const DESCRIBED = [];

/** The colours of the plait's four strands. Each is that of the protocol with its name, one that shares a port has its own, and any other gets HTTP's. */
export const STRANDS = ['amqp', 'redis', 'nsq', 'rocketmq'];

const rank = (/** @type {string} */ id) => (STRANDS.includes(id) ? STRANDS.indexOf(id) : STRANDS.length);

/** All but the console's own HTTP, in the order of the strands. */
export const PROTOCOLS = DESCRIBED.filter(({ id }) => id !== 'http')
  .map((one) => ({ ...one, colour: STRANDS.includes(one.id) ? one.id : one.listener === one.id ? 'http' : 'third' }))
  .sort((one, other) => rank(one.listener) - rank(other.listener));

/** @param {string} name an id, or a label such as "AMQP 0-9-1" */
export const protocolOf = (name) =>
  PROTOCOLS.find(({ id, connection }) => id === name || connection === name) ??
  PROTOCOLS.find(({ label }) => name.startsWith(label)) ?? { id: 'http', label: name.toUpperCase(), colour: 'http' };
