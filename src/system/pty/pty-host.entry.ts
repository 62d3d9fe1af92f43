// Each pty has a process of its own. node-pty leaves its descriptor open across `exec`, so in Oxbow's process every
// later command, a sandboxed one too, could type into it. And here a flood of output cannot hold up the REPL.
import { messageOf } from '../../core/errors.ts';
import { PtyHost } from './host.ts';
import type { Reply, Request } from './pty.ts';

const host = new PtyHost({ columns: Number(process.argv[2]), rows: Number(process.argv[3]) });

async function answer({ id, method, argument }: Request): Promise<Reply> {
  try {
    return { id, result: await host[method](argument as never) };
  } catch (error) {
    return { id, failure: messageOf(error) };
  }
}

process.on('message', async (request: Request) => process.send?.(await answer(request), () => {}));
// `exit` would wait for node-pty's thread, which waits for the program. The pty closes with us, and hangs it up.
process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));
