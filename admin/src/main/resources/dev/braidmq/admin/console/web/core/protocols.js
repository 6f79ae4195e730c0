// The protocols that the broker speaks. A protocol's id is also the name of its main listener.

/**
 * The broker fills this in from its descriptors as it serves the file.
 * @type {{id: string, label: string}[]}
 */
const DESCRIBED = [];

/** The colours of the plait's four strands. Each is that of the protocol with its name, and any other gets HTTP's. */
export const STRANDS = ['amqp', 'redis', 'nsq', 'rocketmq'];

const rank = (/** @type {string} */ id) => (STRANDS.includes(id) ? STRANDS.indexOf(id) : STRANDS.length);

/** All but the console's own HTTP, in the order of the strands. */
export const PROTOCOLS = DESCRIBED.filter(({ id }) => id !== 'http')
  .map(({ id, label }) => ({ id, label, colour: STRANDS.includes(id) ? id : 'http' }))
  .sort((one, other) => rank(one.id) - rank(other.id));

/** @param {string} name an id, or a label such as "AMQP 0-9-1" */
export const protocolOf = (name) =>
  PROTOCOLS.find(({ id }) => id === name) ??
  PROTOCOLS.find(({ label }) => name.startsWith(label)) ?? { id: 'http', label: name.toUpperCase(), colour: 'http' };
