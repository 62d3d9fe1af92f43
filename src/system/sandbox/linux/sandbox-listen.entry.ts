// Runs in the sandbox's network for a moment, to listen on a port there and hand the socket to Oxbow.
import net from 'node:net';

async function handOver(host: string): Promise<void> {
  const server = net.createServer();
  await new Promise((resolve) => {
    server.on('error', resolve);
    server.listen(Number(process.argv[2]), host, () => process.send?.(host, server, resolve));
  });
  server.close();
}

void handOver('127.0.0.1')
  .then(() => handOver('::1'))
  .then(() => process.disconnect());
