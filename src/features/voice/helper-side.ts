import { messageOf } from '../../core/errors.ts';
import type { Failure } from './protocol.ts';

/** The inside of a `Helper`. The process ends with Oxbow, however that ends. */
export function serve<Request, Report extends object>(
  handle: (request: Request, send: (report: Report) => void) => Promise<void>,
): void {
  const send = (report: Report | Failure): void => void process.send?.(report, undefined, undefined, () => {});
  process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));
  process.on('message', (request: Request) => {
    handle(request, send).catch((error: unknown) => send({ failure: messageOf(error) }));
  });
}
