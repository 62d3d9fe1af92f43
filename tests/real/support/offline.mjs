// Runs a program inside a network namespace, where one loopback port leads to a Unix socket.
import { spawn } from 'node:child_process';
import net from 'node:net';

const [socket, port, program, ...args] = process.argv.slice(2);
const bridge = net.createServer((inner) => {
  const outer = net.connect(socket);
  for (const end of [inner, outer]) end.on('error', () => [inner, outer].map((each) => each.destroy()));
  inner.pipe(outer).pipe(inner);
});
bridge.listen(Number(port), '127.0.0.1', () => {
  spawn(program, args, { stdio: 'inherit' }).on('exit', (code) => process.exit(code ?? 1));
});
