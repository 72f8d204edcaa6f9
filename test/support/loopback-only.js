// Preloaded into a command whose cloud library could otherwise go looking for an instance's metadata service.
import net from 'node:net';

const { connect } = net.Socket.prototype;
net.Socket.prototype.connect = function (...args) {
  const [first, second] = args.flat();
  const host = typeof first === 'object' ? first.host : second;
  if (host === '127.0.0.1') return connect.apply(this, args);
  process.stderr.write(`refused to connect to ${host}\n`);
  process.exit(70);
};
